"""A fitted slope in print, with no more digits than its interval supports."""

from collections.abc import Callable
from typing import Any

import numpy as np

_MOST_DECIMALS = 2


def digits(fit: Any) -> tuple[str, str, str]:
    """Return a fit's `exponent`, `low` and `high`, with a question mark for an open end.

    The ends are rounded outwards, so the printed interval holds the computed one.
    """
    low, high = _rounded(fit.low, fit, np.floor), _rounded(fit.high, fit, np.ceil)
    return _rounded(fit.exponent, fit), low, high


def with_interval(fit: Any) -> str:
    """Return them as one word, which no line break parts."""
    return "{}\xa0[{},\xa0{}]".format(*digits(fit)).replace("-", "−")


def with_margin(fit: Any) -> str:
    """Return the slope ± the distance to its interval's farther end, which takes less room."""
    margin = np.maximum(fit.high - fit.exponent, fit.exponent - fit.low)
    return f"{_rounded(fit.exponent, fit)}±{_rounded(margin, fit, np.ceil)}".replace("-", "−")


def _rounded(value: float, fit: Any, to_whole: Callable[[float], float] = np.round) -> str:
    """End at the first digit of the interval's half width, and at the units if it is open."""
    half_width = (fit.high - fit.low) / 2
    decimals = sum(half_width < 10**-place for place in range(_MOST_DECIMALS))
    units = to_whole(round(value * 10**decimals, 6))  # the last bits of a float must not tip it
    return "?" if np.isnan(value) else f"{units / 10**decimals:z.{decimals}f}"
