"""Partial trace: contract the order-k statistic down to a vector or a matrix."""

from typing import Protocol, runtime_checkable

import numpy as np

from .. import sphere
from ..helpers.threads import one_thread
from ..method import Method, Options
from ..models.model import Model
from ..models.problem import KnowsTrace, order, require
from ..theory import bounds, parity, prediction


@runtime_checkable
class Traceable(Protocol):
    def traced(self, order: int) -> np.ndarray:
        """Return the order-k statistic, traced down to `order` axes."""


@one_thread()
def partial_trace(problem: Traceable | KnowsTrace) -> np.ndarray:
    """Return the traced vector's direction (odd k) or the traced matrix's top eigenvector."""
    require(problem, Traceable | KnowsTrace, "partial_trace")
    if isinstance(problem, KnowsTrace):
        return problem.traced_direction()
    k = order(problem, "for its parity")
    return sphere.leading_direction(problem.traced(parity.moment_order(k)))


class PartialTrace(Method):
    name = "partial_trace"
    function = staticmethod(partial_trace)
    summary = "the tensor or Hermite moment, summed over pairs of equal indices"
    problem = Traceable | KnowsTrace

    def queries(self, model: Model, options: Options) -> float:
        return 0

    def sum_order(self, model: Model, options: Options) -> int:
        return parity.moment_order(model.k)

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(model.k)

    def threshold(self, model: Model, options: Options) -> float:
        return prediction.of_model(model, traced=True)
