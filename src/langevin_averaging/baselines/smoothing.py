"""Online SGD on a smoothed loss (Damian, Nichani, Ge and Lee 2023)."""

from typing import Any

import numpy as np

from .. import checks
from ..models.problem import require
from ..models.sampler import Sampler
from ..streams import stream
from ..threads import one_thread
from .online import descend, finishing_rate, starting_point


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
    require(sampler, Sampler, name="sampler")
    if sampler.link is None:
        raise ValueError("sampler must be of a single-index model for smoothed_sgd")
    d, k, n = sampler.d, sampler.k, checks.whole("n", n)
    smoothing = d**0.25 if smoothing is None else checks.non_negative("smoothing", smoothing)
    default_lr = 0.1 * d ** -max(k / 2, 1) * (1 + smoothing**2) ** (k - 1)
    lr = default_lr if lr is None else checks.positive("lr", lr)
    polynomial = sampler.link.polynomial
    rule = smoothing_rule(d, 24 if polynomial is None else len(polynomial) // 2 + 1)
    rng = stream(seed, "fresh", d)
    theta = starting_point(sampler, start, rng)
    theta = descend(sampler, theta, n - n // 2, lr, rng, (smoothing, *rule))
    left, rate = n // 2, finishing_rate(d, k)
    while left:  # halving the rate after each unit of time makes it fall as 1/t
        steps = min(left, round(1 / rate))
        theta = descend(sampler, theta, steps, rate, rng)
        left, rate = left - steps, rate / 2
    return theta


def smoothing_rule(d: int, nodes: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Gauss–Jacobi nodes and weights for one coordinate of a unit vector in d − 1.

    They come from the Jacobi matrix (Golub and Welsch 1969). SciPy has them too, but importing it
    takes longer than a typical run.
    """
    if d == 2:
        return np.array([-1.0, 1.0]), np.array([0.5, 0.5])
    j = np.arange(2, nodes)
    recurrence = [1 / (d - 1), *(j * (j + d - 4) / ((2 * j + d - 4) ** 2 - 1))][: nodes - 1]
    u, vectors = np.linalg.eigh(np.diag(np.sqrt(recurrence), -1))
    return u, vectors[0] ** 2
