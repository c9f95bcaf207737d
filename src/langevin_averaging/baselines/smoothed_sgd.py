"""Online SGD on a smoothed loss (Damian, Nichani, Ge and Lee 2023)."""

from typing import Any

import numpy as np
import scipy

from ..helpers import checks
from ..helpers.cost import Cost
from ..helpers.keys import NON_NEGATIVE_OR_AUTO, POSITIVE_OR_AUTO, Key
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..method import Method, Options
from ..models.index_sums import IndexSums
from ..models.model import Model
from ..models.sampler import Sampler, require_sampler
from ..models.single_index import SingleIndex
from ..theory import bounds
from .online_sgd import START, descend, finishing_rate, starting_point


@one_thread()
def smoothed_sgd(
    sampler: Sampler,
    *,
    n: int,
    lr: float | None = None,
    smoothing: float | None = None,
    start: Any = "theory",
    seed: int = 0,
) -> np.ndarray:
    """Spend half of n fresh samples on the smoothed loss, and half on the plain at a falling rate.

    The smoothed loss is the average over (θ + λz)/√(1 + λ²), with z ⊥ θ uniform.

    Args:
        lr: the first stage's rate, by default 0.1·d^(-k/2)·(1 + λ²)^(k-1), as the theory scales it.
        smoothing: λ, by default d^(1/4).
        start: as for `online_sgd`.
    """
    require_sampler(sampler, SingleIndex)
    d, k, n = sampler.d, sampler.k, checks.count("n", n)
    most = 1e150 ** (1 / max(k - 1, 1))  # keeps the default rate within floats
    smoothing = d**0.25 if smoothing is None else checks.non_negative("smoothing", smoothing, most)
    default_lr = 0.1 * d ** -max(k / 2, 1) * (1 + smoothing**2) ** (k - 1)
    lr = default_lr if lr is None else checks.positive("lr", lr)
    polynomial = sampler.link.polynomial
    rule = smoothing_rule(d, 24 if polynomial is None else len(polynomial) // 2 + 1)
    rng = stream(seed, "fresh", d)
    theta = starting_point(sampler, start, rng)
    theta = descend(sampler, theta, n - n // 2, lr, rng, (smoothing, *rule))
    left, rate = n // 2, finishing_rate(sampler, n // 2)
    while left:  # halving the rate after each unit of time makes it fall as 1/t
        steps = min(left, round(1 / rate))
        theta = descend(sampler, theta, steps, rate, rng)
        left, rate = left - steps, rate / 2
    return theta


def smoothing_rule(d: int, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss–Jacobi nodes and weights for one coordinate of a unit vector in d − 1."""
    if d == 2:
        return np.array([-1.0, 1.0]), np.array([0.5, 0.5])
    u, weights = scipy.special.roots_jacobi(nodes, (d - 4) / 2, (d - 4) / 2)
    return u, weights / weights.sum()


class SmoothedSgd(Method):
    name = "smoothed_sgd"
    function = staticmethod(smoothed_sgd)
    summary = "online SGD on a smoothed loss"
    keys = (
        Key("lr", POSITIVE_OR_AUTO, "the learning rate"),
        START,
        Key("smoothing", NON_NEGATIVE_OR_AUTO, "λ; `auto` is d^(1/4)"),
    )
    problem = IndexSums
    compiled = True

    def exponent(self, model: Model) -> float:
        return bounds.optimal_exponent(model.k)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        return Cost(n * 1.2e-7)
