"""What Algorithm 1's averages tend to as ε → 0 and T → ∞, in closed form. Beyond the paper."""

from typing import Protocol, runtime_checkable

import numpy as np

from .. import sphere
from ..helpers import checks
from ..helpers.threads import one_thread
from ..method import Method, Options
from ..models.model import Model
from ..models.problem import KnowsTrace, order, require
from ..theory import bounds, parity, prediction


@runtime_checkable
class Averageable(Protocol):
    def uniform_average(self, order: int) -> np.ndarray:
        """Return E b(z) (d,) for order 1, or E[zbᵀ + bzᵀ] (d, d) for order 2, with z uniform."""


@one_thread()
def stationary_limit(problem: Averageable | KnowsTrace, *, rank: int = 1) -> np.ndarray:
    """Return the unit vector (d,) that the paper's estimator converges to on this data.

    For `rank` above 1, return the eigenvectors (rank, d) of the order-2 statistic that lie
    farthest from the bulk, for any k.
    """
    require(problem, Averageable | KnowsTrace, "stationary_limit")
    if isinstance(problem, KnowsTrace):
        if checks.whole("rank", rank) > 1:
            raise ValueError("rank must be 1 for a lazy tensor, whose limit is one direction")
        return problem.traced_direction()
    if checks.whole("rank", rank) > 1:
        return sphere.outlying_subspace(problem.uniform_average(2), rank)
    k = order(problem, "for its parity")
    return sphere.leading_direction(problem.uniform_average(parity.moment_order(k)))


class Limit(Method):
    name = "limit"
    function = staticmethod(stationary_limit)
    summary = "the closed form that Algorithm 1 converges to"
    problem = Averageable | KnowsTrace

    def queries(self, model: Model, options: Options) -> float:
        return 0

    def sum_order(self, model: Model, options: Options) -> int:
        return 2 if options.get("rank", 1) > 1 else parity.moment_order(model.k)

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(model.k)

    def threshold(self, model: Model, options: Options) -> float:
        return prediction.of_model(model)
