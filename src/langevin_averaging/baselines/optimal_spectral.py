"""Optimal spectral weights (Mondelli and Montanari 2018; Luo, Alghamdi and Lu 2019)."""

import math

import numpy as np

from .. import links, sphere
from ..helpers import checks
from ..helpers.threads import one_thread
from ..method import Options
from ..models.index_sums import IndexSums
from ..models.model import Model
from ..models.problem import require
from ..theory import parity
from .label_transform import KnowsLabelNoise, Transform, transform

_FLOOR = 0.01  # the least E[t² | y] to divide by: with little noise it comes close to 0


@one_thread()
def optimal_spectral(problem: IndexSums, *, noise: float = 1.0) -> np.ndarray:
    """Return the top eigenvector of mean((1 − 1/E[t² | y]) xxᵀ), where t = θ*·x.

    `noise` is the label noise's standard deviation. For odd k the loss picks the sign.
    """
    require(problem, IndexSums, "optimal_spectral")
    zeta = _second_order(problem.link, checks.non_negative("noise", noise, checks.MOST_NOISE))

    def of_label(y: np.ndarray) -> np.ndarray:
        return 1 - 1 / np.maximum(1 + math.sqrt(2) * zeta(y), _FLOOR)

    top = sphere.leading_direction(problem.moment(2, of_label))
    if not parity.is_signed(problem.k):
        return top
    signs = np.array([top, -top])
    return signs[np.argmin(problem.loss(signs))]


def _second_order(link: links.Link, noise: float) -> Transform:
    zeta = transform(link, noise, order=2)
    if not zeta.informative:
        raise ValueError(
            f"link {link.name} at noise {noise:g} has labels that say nothing of (θ*·x)², which "
            "optimal_spectral needs: use label_transform"
        )
    return zeta


class OptimalSpectral(KnowsLabelNoise):
    name = "optimal_spectral"
    function = staticmethod(optimal_spectral)
    summary = "the top eigenvector under the best weights, for a generative exponent up to 2"

    def require(self, model: Model, options: Options) -> None:
        _second_order(**model.sampler_arguments())

    def sum_order(self, model: Model, options: Options) -> int:
        return 2

    def exponent(self, model: Model) -> float:
        return 1
