"""The theorems' bounds with constant 1, and the exponents of d in the samples that methods need."""

import math

from .parity import moment_order


def least_time(k: int, d: int, eps: float) -> float:
    """Return the T that Theorem 2 (odd k) or Theorem 3 (even k) asks for."""
    return d ** (k + moment_order(k) - 1) / eps**2


def eps_scale(k: int, d: int) -> float:
    """Return x, where Theorem 2 or 3 needs ε = o(x)."""
    return d ** (-(k + moment_order(k) - 4) / 2)


def is_proved(k: int, d: int, eps: float, T: float) -> bool:
    """Place one chain against both bounds, reading ε = o(x) as ε ≤ x/2."""
    return eps <= eps_scale(k, d) / 2 and least_time(k, d, eps) <= T


def rate_scale(d: int) -> float:
    """Return x, where §5.2 assumes η ≪ x."""
    return d**-0.5


def is_small_rate(lr: float, d: int) -> bool:
    """Read η ≪ x as η ≤ x/4."""
    return lr <= rate_scale(d) / 4


def averaging_exponent(k: int) -> float:
    """Return the exponent of Theorem 1, which the partial trace shares."""
    return math.ceil(k / 2)


def optimal_exponent(k: int) -> float:
    """Return the exponent of Corollary 1, and of the best methods known."""
    return max(1, k / 2)


def local_exponent(k: int) -> float:
    """Return the exponent of a search which follows the gradient from a random start."""
    return max(1, k - 1)
