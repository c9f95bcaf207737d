"""Partial trace: contract the order-k statistic down to a vector or a matrix."""

from itertools import combinations

import numpy as np

from .. import sphere
from ..models.problem import Problem, require
from ..models.single_index import SingleIndex
from ..threads import one_thread


@one_thread()
def partial_trace(problem: Problem) -> np.ndarray:
    """Return the traced vector's direction (odd k) or the traced matrix's top eigenvector."""
    require(problem)
    if isinstance(problem, SingleIndex):
        sign = np.sign(problem.link.hermite_coefficients[problem.k])
        return sphere.leading_direction(traced_hermite(problem, sign * problem.y, problem.k))
    return sphere.leading_direction(traced_tensor(problem.tensor))


def traced_tensor(tensor: np.ndarray) -> np.ndarray:
    """Trace the symmetrised tensor down to (d,) or (d, d), without forming it."""
    while tensor.ndim > 2:
        pairs = list(combinations(range(tensor.ndim), 2))
        traces = [np.trace(tensor, axis1=i, axis2=j, dtype=np.float64) for i, j in pairs]
        tensor = np.mean(traces, axis=0)
    return (tensor + tensor.T).astype(np.float64) / 2


def traced_hermite(problem: SingleIndex, labels: np.ndarray, k: int) -> np.ndarray:
    """Return the partial trace of mean(label · He_k(x)), up to a factor and a multiple of I.

    Tracing the Hermite tensor j times leaves x or xxᵀ times a Laguerre polynomial in ‖x‖²/2.
    """
    order = 2 - k % 2
    alpha, half_square = problem.d / 2 + order - 1, problem.radii**2 / 2
    before, radial = np.zeros(problem.n), np.ones(problem.n)
    for j in range((k - order) // 2):
        following = (half_square - 2 * j - 1 - alpha) * radial - (j + alpha) * before
        before, radial = radial, following / (j + 1)
    return problem.weighted_moment(labels * radial, order)
