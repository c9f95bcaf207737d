"""Tensor power iteration, from random starts or from the partial trace."""

import numpy as np

from .. import checks, sphere
from ..models.problem import require
from ..models.tensor_pca import TensorPCA
from ..streams import stream
from ..threads import one_thread
from .traces import partial_trace


@one_thread()
def power_iteration(
    problem: TensorPCA, *, restarts: int = 10, iterations: int = 100, seed: int = 0
) -> np.ndarray:
    """Iterate u ← normalise(S(u, …, u, ·)) from uniform starts, and keep the lowest loss."""
    require(problem, TensorPCA)
    restarts = checks.whole("restarts", restarts)
    starts = sphere.uniform(stream(seed, "method", problem.d), restarts, problem.d)
    ends = _iterate(problem, starts, iterations)
    return ends[np.argmin(problem.loss(ends))]


@one_thread()
def homotopy(problem: TensorPCA, *, iterations: int = 100) -> np.ndarray:
    """Run power iteration from the partial trace (Anandkumar et al. 2017)."""
    require(problem, TensorPCA)
    return _iterate(problem, partial_trace(problem), iterations)


def _iterate(problem: TensorPCA, points: np.ndarray, iterations: int) -> np.ndarray:
    for _ in range(checks.whole("iterations", iterations)):
        images = problem.contract(points)
        if not images.any(axis=-1).all():
            raise ValueError("the data give no direction: the tensor maps an iterate to zero")
        before, points = points, sphere.normalise(images)
        if np.all(np.abs(np.sum(before * points, axis=-1)) > 1 - 1e-10):
            break
    return points
