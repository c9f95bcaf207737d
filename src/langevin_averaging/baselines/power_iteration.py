"""Tensor power iteration from random starts."""

import numpy as np

from .. import checks, sphere
from ..cost import Cost
from ..errors import NoDirectionError
from ..keys import (
    COUNT,
    Key,
)
from ..method import Method, Options
from ..models.model import Model
from ..models.problem import require
from ..models.tensor_pca import TensorPCA
from ..streams import stream
from ..theory import bounds
from ..threads import one_thread

ITERATIONS = Key("iterations", COUNT, "the most iterations")


@one_thread()
def power_iteration(
    problem: TensorPCA, *, restarts: int = 10, iterations: int = 100, seed: int = 0
) -> np.ndarray:
    """Iterate u ← normalise(S(u, …, u, ·)) from uniform starts, and keep the lowest loss."""
    require(problem, TensorPCA, "power_iteration")
    restarts = checks.count("restarts", restarts)
    checks.fits(f"restarts = {restarts}", 24 * restarts * problem.d)
    starts = sphere.uniform(stream(seed, "method", problem.d), restarts, problem.d)
    ends = iterate(problem, starts, iterations)
    return ends[np.argmin(problem.loss(ends))]


def iterate(problem: TensorPCA, points: np.ndarray, iterations: int) -> np.ndarray:
    for _ in range(checks.count("iterations", iterations)):
        images = problem.contract(points)
        if not images.any(axis=-1).all():
            raise NoDirectionError("the data give no direction: the tensor maps an iterate to zero")
        before, points = points, sphere.normalise(images)
        if np.all(np.abs(np.sum(before * points, axis=-1)) > 1 - 1e-10):
            break
    return points


def contraction_cost(model: Model, n: int, passes: float) -> Cost:
    """Return the cost of symmetrising the tensor, and contracting it with so many vectors."""
    return Cost(passes * (4e-5 + model.entries(n) * 2e-10) + model.entries(n) * model.k * 4e-9)


class PowerIteration(Method):
    name = "power_iteration"
    function = staticmethod(power_iteration)
    summary = "from random starts"
    keys = (ITERATIONS, Key("restarts", COUNT, "uniform starts; the lowest loss is kept"))
    problem = TensorPCA

    def exponent(self, model: Model) -> float:
        return bounds.local_exponent(model.k)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        return contraction_cost(model, n, options["iterations"] * (1 + options["restarts"] / 5))
