"""Cases of Algorithm 1 that can be solved exactly."""

import math

from scipy import special


def von_mises_fisher_mean(d: int, eps: float) -> float:
    """Return E θ·μ at stationarity for the order-1 tensor μ, a unit vector."""
    return float(special.ive(d / 2, 2 * eps) / special.ive(d / 2 - 1, 2 * eps))


def watson_second_moment(d: int, eps: float) -> float:
    """Return E (θ·μ)² at stationarity for the order-2 tensor μμᵀ."""
    # Kummer's transformation removes a factor exp(2ε) from both sides, which would overflow.
    a = (d - 1) / 2
    return float(special.hyp1f1(a, d / 2 + 1, -2 * eps) / (d * special.hyp1f1(a, d / 2, -2 * eps)))


def brownian_average_error(d: int, T: float, order: int) -> float:
    """Return the mean square error of one chain's average of θ (order 1) or θθᵀ (2) at ε = 0."""
    variance, rate = (1.0, (d - 1) / 2) if order == 1 else (1 - 1 / d, d)
    return 2 * variance * (rate * T + math.expm1(-rate * T)) / (rate * T) ** 2
