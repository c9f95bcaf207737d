"""Cases of Algorithm 1 that can be solved exactly."""

import math
from typing import Any

import numpy as np
import scipy


def von_mises_fisher_mean(d: int, eps: float) -> float:
    """Return E θ·μ at stationarity for the order-1 tensor μ, a unit vector."""
    # I_{d/2}(2ε) / I_{d/2−1}(2ε)
    j = _series_indices(eps)
    log_terms = scipy.special.xlogy(2 * j, eps) - scipy.special.gammaln(j + 1)
    log_terms -= scipy.special.gammaln(j + d / 2)
    return float(scipy.special.softmax(log_terms) @ (eps / (j + d / 2)))


def watson_second_moment(d: int, eps: float) -> float:
    """Return E (θ·μ)² at stationarity for the order-2 tensor μμᵀ."""
    # ₁F₁(3/2; d/2 + 1; 2ε) / (d ₁F₁(1/2; d/2; 2ε))
    j = _series_indices(2 * eps)
    log_terms = scipy.special.xlogy(j, 2 * eps) - scipy.special.gammaln(j + 1)
    log_terms += scipy.special.gammaln(j + 1 / 2) - scipy.special.gammaln(j + d / 2)
    return float(scipy.special.softmax(log_terms) @ ((j + 1 / 2) / (j + d / 2)))


def brownian_average_error(d: int, T: float, order: int) -> float:
    """Return the mean square error of one chain's average of θ (order 1) or θθᵀ (2) at ε = 0."""
    return (1 if order == 1 else 1 - 1 / d) * float(brownian_share(d, T, order))


def relaxation_rate(d: int, order: int) -> float:
    """Return the rate at which a Brownian motion forgets θ (order 1) or θθᵀ (2)."""
    return (d - 1) / 2 if order == 1 else d


def brownian_share(d: int, T: Any, order: int, dt: float = 0) -> Any:
    """Return the variance of a Brownian time average over that of a single point.

    Steps of dt add the variance of T/dt independent points. That is exact for large d and T.
    """
    rate = relaxation_rate(d, order)
    share = 2 * (1 - scipy.special.exprel(-rate * T)) / (rate * T)
    return np.minimum(share * (1 + rate * dt / 2), 1)


def _series_indices(peak: float) -> np.ndarray:
    """Return the indices that matter in a power series whose terms fall from `peak` on.

    The ratios above are summed from their series, in logarithms, because the special functions
    themselves underflow at large d.
    """
    return np.arange(peak + 12 * math.sqrt(peak) + 40)
