"""Fresh samples from a planted model, for methods that may not see θ*."""

import math
from collections.abc import Callable
from typing import Any, cast

import numpy as np

from .. import links, sphere
from ..helpers import checks
from ..helpers.streams import stream
from .index_sums import draw
from .law import Law
from .single_index import SingleIndex
from .tensor_pca import TensorPCA, draw_noise, plant


class Sampler:
    """A source of new samples with the θ* of `single_index` or `tensor_pca` at this d and seed.

    Give `link` for the single-index model, or `k` for tensor PCA. The samples are independent of
    the generated data set. `kind` is the class of the problems that it draws.
    """

    def __init__(
        self,
        d: int,
        *,
        link: links.Link | str | Callable[..., Any] | None = None,
        k: int | None = None,
        noise: float = 1.0,
        seed: int = 0,
    ) -> None:
        law = Law.checked(d, k, link, noise)
        self.d, self.k, self.link, self.noise = law.d, law.k, cast(links.Link, law.link), law.noise
        self.kind: type = TensorPCA if link is None else SingleIndex
        self._seed = seed
        self._theta_star = sphere.hidden_direction(self.d, seed)

    def draw(self, n: int, rng: np.random.Generator | None = None) -> SingleIndex | TensorPCA:
        """Return a problem made of n new samples. Without `rng`, it is the held-out set."""
        n = checks.whole("n", n)
        rng = rng or stream(self._seed, "held_out", self.d)
        if self.kind is TensorPCA:
            noise = draw_noise(self.d, self.k, rng)
            return plant(self._theta_star, noise, checks.positive("n", n))
        n = checks.count("n", n)
        X, y = draw(self._theta_star, n, self.link, self.noise, rng, rng)
        return SingleIndex(X, y, self.link, check=False)

    def theory_start(self, rng: np.random.Generator) -> np.ndarray:
        """Return a point with overlap exactly d^(-1/2), as the theory of online SGD assumes."""
        return self._with_overlap(self.d**-0.5, rng)

    def follow_overlap(
        self, start: np.ndarray, evolve: Callable[[float], float], rng: np.random.Generator
    ) -> np.ndarray:
        """Return the end point of a rotation-invariant process, given its effect on the overlap.

        `evolve` stands in for a loop over fresh samples and draws the overlap from that loop's
        exact law. The part of the end point orthogonal to θ* is drawn uniformly.
        """
        return self._with_overlap(evolve(float(start @ self._theta_star)), rng)

    def _with_overlap(self, overlap: float, rng: np.random.Generator) -> np.ndarray:
        rest = sphere.normalise(sphere.project(self._theta_star, rng.standard_normal(self.d)))
        return overlap * self._theta_star + math.sqrt(max(1 - overlap**2, 0.0)) * rest


def require_sampler(sampler: Any, kind: Any = object) -> None:
    if not isinstance(sampler, Sampler):
        raise ValueError(f"sampler must be a Sampler, not a {type(sampler).__name__}")
    if sampler.draw != Sampler.draw.__get__(sampler):
        raise ValueError(
            "sampler overrides draw, which this method would ignore: it follows the model's own law"
        )
    if not issubclass(sampler.kind, kind):
        raise ValueError(f"sampler must draw a {kind.__name__}, not a {sampler.kind.__name__}")
