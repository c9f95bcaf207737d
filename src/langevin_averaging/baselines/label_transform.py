"""Label transformation and the generative exponent (Damian et al. 2024)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from .. import links, sphere
from ..helpers import checks
from ..helpers.threads import one_thread
from ..links.gaussian import hermite_basis
from ..method import JobInputs, Method, Options
from ..models.index_sums import IndexSums
from ..models.model import Model
from ..models.problem import require
from ..theory import bounds, parity

# Conditioning on a noiseless label is singular, so the label is blurred by at least this much.
_LEAST_NOISE = 0.05
_LEAST_STRENGTH = 1e-7


@dataclass(frozen=True)
class Transform:
    """ζ(y) = E[h_j(θ*·x) | y] on a grid of labels, by default at the least j where it is not 0."""

    exponent: int
    labels: np.ndarray
    values: np.ndarray
    strength: float  # E ζ²

    def __call__(self, y: np.ndarray) -> np.ndarray:
        return np.interp(y, self.labels, self.values)

    @property
    def informative(self) -> bool:
        return self.strength > _LEAST_STRENGTH


@one_thread()
def label_transform(problem: IndexSums, *, noise: float = 1.0) -> np.ndarray:
    """Replace y by ζ(y), and take the partial trace at the generative exponent.

    `noise` is the label noise's standard deviation, which the transformation must know.
    """
    require(problem, IndexSums, "label_transform")
    zeta = transform(problem.link, checks.non_negative("noise", noise, checks.MOST_NOISE))
    order = parity.moment_order(zeta.exponent)
    return sphere.leading_direction(problem.traced_hermite(zeta, zeta.exponent, order))


@one_thread()
def generative_exponent(link: links.Link | str, *, noise: float = 1.0) -> int:
    """Return the least j for which some function of y correlates with h_j(θ*·x)."""
    noise = checks.non_negative("noise", noise, checks.MOST_NOISE)
    return transform(links.get(link), noise).exponent


@lru_cache(maxsize=16)
def transform(link: links.Link, noise: float, order: int = 0) -> Transform:
    noise = max(noise, _LEAST_NOISE)
    t = np.linspace(-7.5, 7.5, 6001)
    clean, basis = link(t), hermite_basis(t, order or link.information_exponent)
    # Even steps near 0, where the noise sets the scale, and geometric ones in the tails.
    ends = np.arcsinh(np.array([clean.min() - 6 * noise, clean.max() + 6 * noise]) / noise)
    labels = noise * np.sinh(np.linspace(ends[0], ends[1], 601))
    zeta, density = np.empty((len(basis), len(labels))), np.empty(len(labels))
    for rows in checks.row_blocks(labels, len(t)):
        log_joint = -(t**2 + ((labels[rows, None] - clean) / noise) ** 2) / 2
        peak = log_joint.max(axis=1)
        moments = basis @ np.exp(log_joint - peak[:, None]).T
        zeta[:, rows], density[rows] = moments / moments[0], moments[0] * np.exp(peak)
    strengths: Any = np.trapezoid(zeta**2 * density, labels) / np.trapezoid(density, labels)
    found = np.flatnonzero(strengths[1:] > _LEAST_STRENGTH)
    exponent = order or (int(found[0]) + 1 if found.size else link.information_exponent)
    return Transform(exponent, labels, zeta[exponent], float(strengths[exponent]))


class KnowsLabelNoise(Method):
    """A method that is told the law of the labels, which is the link and the noise."""

    problem = IndexSums

    def needs_law(self, options: Options) -> bool:
        return True

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        return super().bind(given, {"noise": given.model.options["noise"]})


class LabelTransform(KnowsLabelNoise):
    name = "label_transform"
    function = staticmethod(label_transform)
    summary = "the partial trace on transformed labels"

    def sum_order(self, model: Model, options: Options) -> int:
        if not model.has_law():  # it is priced before it is refused
            return 2
        return parity.moment_order(generative_exponent(**model.sampler_arguments()))

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(generative_exponent(model.sampler_arguments()["link"]))
