"""A fitted slope in print, with no more digits than its interval supports."""

import math
from typing import Any

_MOST_DECIMALS = 2


def digits(fit: Any) -> tuple[str, str, str]:
    """Return a fit's `exponent`, `low` and `high`, with a question mark for an open end.

    They end at the first digit of the interval's half width, and at the units if it is open.
    """
    half_width = (fit.high - fit.low) / 2
    decimals = sum(half_width < 10**-place for place in range(_MOST_DECIMALS))
    slope, low, high = (
        "?" if math.isnan(value) else f"{value:z.{decimals}f}"
        for value in (fit.exponent, fit.low, fit.high)
    )
    return slope, low, high


def with_interval(fit: Any) -> str:
    """Return them as one word, which no line break parts."""
    return "{}\xa0[{},\xa0{}]".format(*digits(fit)).replace("-", "−")
