"""What Algorithm 1's averages tend to as ε → 0 and T → ∞, in closed form. Beyond the paper."""

import math

import numpy as np

from .. import sphere
from ..models.problem import Problem, require
from ..models.single_index import SingleIndex
from ..threads import one_thread
from .traces import traced_tensor


@one_thread()
def stationary_limit(problem: Problem) -> np.ndarray:
    """Return the unit vector (d,) that the paper's estimator converges to on this data."""
    require(problem)
    return sphere.leading_direction(uniform_average(problem, order=2 - problem.k % 2))


def uniform_average(problem: Problem, order: int) -> np.ndarray:
    """Return E b(z) (d,) for order 1, or E[zbᵀ + bzᵀ] (d, d) for order 2, with z uniform."""
    d, k = problem.d, problem.k
    if isinstance(problem, SingleIndex):
        moment = problem.weighted_moment(problem.y * _radial_weights(problem, order), order)
    elif (k - order) % 2:
        return np.zeros((d,) * order)
    elif order == 1:
        ratio = math.prod(j / (d + j - 1) for j in range(1, k + 1, 2))
        moment = (d - 1) * ratio * traced_tensor(problem.tensor)
    else:
        ratio = math.prod(j / (d + j + 1) for j in range(1, k, 2))
        moment = 2 * k * ratio * traced_tensor(problem.tensor)
    return moment if order == 1 else moment - np.trace(moment) / d * np.eye(d)


def _radial_weights(problem: SingleIndex, order: int) -> np.ndarray:
    """Return each sample's weight in the average, a smooth function of its length alone."""
    d = problem.d
    u, weights = sphere.coordinate_quadrature(d)
    weights = weights * (1 - u**2) * (1 if order == 1 else 2 * u * d / (d - 1))

    def average(radii: np.ndarray) -> np.ndarray:
        return problem.link.derivative(np.multiply.outer(radii, u)) @ weights

    radii = problem.radii
    domain = [radii.min(), radii.max() + 1e-6]
    values = np.polynomial.Chebyshev.interpolate(average, 48, domain)(radii)
    return values if order == 1 else values / np.where(radii > 0, radii, 1)
