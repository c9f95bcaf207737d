"""Unbiased estimates of the drift, each from a batch of its terms that all the chains share.

With one of them, a step of Algorithm 1 is stochastic gradient Langevin dynamics (Welling and Teh
2011). Terms are drawn with replacement, so the estimate's variance goes as 1/batch.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import sphere
from ..helpers import checks, work
from ..kernels.arrays import in_blocks
from ..models import monomials
from ..models.problem import Drift, Problem, offers, plain_drift, tangent_drift
from ..models.rows import has_own_rows, require_rows, row_drift
from ..models.single_index import SingleIndex, break_even
from ..models.tensor_pca import TensorPCA, monomial_weights


@dataclass(frozen=True)
class SampledDrift:
    """A drift that draws a batch from `rng` at each call. So does a sampled `Field`."""

    estimate: Drift
    rng: np.random.Generator

    def __call__(self, theta: np.ndarray) -> np.ndarray:
        return self.estimate(theta)


class Terms:
    """The terms of a user's drift, which the problem's own `sampled_drift` draws."""

    unit = 1  # the terms that are drawn together

    def __init__(self, problem: Any, compiled: bool) -> None:
        self.problem, self.compiled = problem, compiled

    def rounded(self, batch_size: int) -> int:
        return self.unit * math.ceil(batch_size / self.unit)

    def gradients(self, batch_size: int) -> float:
        """Return the work of a batch at one point."""
        return batch_size

    def break_even(self, evaluations: float) -> float:
        """Return the batch that costs as much as the exact drift, over so many evaluations."""
        return getattr(self.problem, "n", None) or math.inf

    def sampled(self, batch_size: int, rng: np.random.Generator) -> Any:
        def estimate(theta: np.ndarray) -> Any:
            return self.problem.sampled_drift(theta, rng, batch_size)

        return SampledDrift(tangent_drift("problem.sampled_drift", estimate, batch_size), rng)

    def check(self, batch_size: int, rng: np.random.Generator) -> None:
        """Refuse an estimate whose mean is clearly not the drift, as that of a wrong sign is."""
        repeats = 256
        theta = sphere.uniform(rng, 8, self.problem.d)
        with work.uncounted():
            exact, drift = plain_drift(self.problem)(theta), self.sampled(batch_size, rng)
            found = np.array([drift(theta) for _ in range(repeats)])
        allowed = 30 * found.var(axis=0).sum() / len(found) + 1e-4 * np.sum(exact**2)
        if np.sum((found.mean(axis=0) - exact) ** 2) > allowed:
            raise ValueError(
                "problem.sampled_drift does not average to problem.drift: check its sign and its "
                "scale, and draw each batch from the rng that it is given"
            )


class OwnRows(Terms):
    """The rows of a user's problem, drawn uniformly."""

    def sampled(self, batch_size: int, rng: np.random.Generator) -> Any:
        def estimate(theta: np.ndarray) -> np.ndarray:
            return row_drift(self.problem, rng.integers(self.problem.n, size=batch_size))(theta)

        return SampledDrift(estimate, rng)

    def check(self, batch_size: int, rng: np.random.Generator) -> None:
        require_rows(self.problem, "batch_size")


class _BuiltIn(Terms, ABC):
    """Terms that are drawn in groups of `unit`, by `edges`: the groups' cumulative chances."""

    edges: np.ndarray

    @abstractmethod
    def batch_drift(self, drawn: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
        """Return the estimate from these groups, in NumPy."""

    def sampled(self, batch_size: int, rng: np.random.Generator) -> Any:
        checks.fits(f"batch_size = {batch_size}", 12 * batch_size * self.problem.d)
        draws = batch_size // self.unit
        if self.compiled:
            return self._field.sampled(self.edges, draws, rng)

        def estimate(theta: np.ndarray) -> np.ndarray:
            drawn = np.searchsorted(self.edges, rng.random(draws), side="right")
            drift = self.batch_drift(drawn)
            return tangent_drift("the sampled drift", drift, self.gradients(batch_size))(theta)

        return SampledDrift(estimate, rng)

    def check(self, batch_size: int, rng: np.random.Generator) -> None:
        """The tests hold these against the exact drift."""

    @cached_property
    def _field(self) -> Any:
        from ..kernels.field import compiled_field  # Numba is loaded only when it is needed

        return compiled_field(self.problem, 0)  # with no evaluations to come, it packs no samples


class Rows(_BuiltIn):
    """Samples, drawn in proportion to |y| and labelled sign(y)·mean|y|.

    With uniform draws a step's size would depend on y. That transforms the labels, which carries
    a signal that equation (1) does not have.
    """

    def __init__(self, problem: SingleIndex, compiled: bool) -> None:
        super().__init__(problem, compiled)
        sums = np.cumsum(np.abs(problem.y), dtype=np.float64)
        self.mean_label = sums[-1] / problem.n
        self.edges = sums / sums[-1] if sums[-1] else np.ones(problem.n)

    def break_even(self, evaluations: float) -> float:
        return break_even(self.problem.d, self.problem.n, self.problem.link, evaluations)

    def batch_drift(self, drawn: np.ndarray) -> Drift:
        labels = np.sign(self.problem.y[drawn]) * self.mean_label
        return SingleIndex(self.problem.X[drawn], labels, self.problem.link, check=False).drift


class Blocks(_BuiltIn):
    """A tensor's monomials of degree k − 1, drawn uniformly in the blocks that the kernel walks."""

    def __init__(self, problem: TensorPCA, compiled: bool) -> None:
        super().__init__(problem, compiled)
        self.rows = in_blocks(monomials.indices(problem.d, problem.k - 1))
        blocks, self.unit = self.rows.shape[:2]
        self.edges = np.arange(1, blocks + 1) / blocks

    def gradients(self, batch_size: int) -> float:
        return batch_size / self.unit / len(self.rows)

    def break_even(self, evaluations: float) -> float:
        return (len(self.rows) - 1) * self.unit  # any more is rounded up to all the blocks

    def batch_drift(self, drawn: np.ndarray) -> Drift:
        rows, weights = np.concatenate(self.rows[drawn]), np.concatenate(self._weights[drawn])
        return lambda theta: theta[:, rows].prod(axis=2) @ weights * (len(self.rows) / len(drawn))

    @cached_property
    def _weights(self) -> np.ndarray:
        return in_blocks(monomial_weights(self.problem)[1])


def can_sample(problem: Problem) -> bool:
    return hasattr(problem, "sampled_drift") or has_own_rows(problem) or offers(problem)


def require(problem: Problem) -> None:
    if not can_sample(problem):
        raise ValueError(
            "batch_size needs a built-in problem with its own drift, one with n and "
            "row_drift(theta, rows), or one with sampled_drift(theta, rng, batch_size)"
        )


def terms_of(problem: Any, compiled: bool) -> Terms:
    require(problem)
    if hasattr(problem, "sampled_drift"):
        return Terms(problem, compiled)
    if has_own_rows(problem):
        return OwnRows(problem, compiled)
    return (Rows if isinstance(problem, SingleIndex) else Blocks)(problem, compiled)
