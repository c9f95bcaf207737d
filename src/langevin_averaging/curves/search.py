"""Find the rungs of a ladder from a few pilot seeds, with no prediction of its threshold.

There are three steps. `_rough_crossing` doubles n until a curve passes the level. `_around` lays
rungs a factor of 2 apart around that point. `_refined` adds rungs where the curve jumps.
A `power` is log₂ n.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from .crossing import crossing, leeway

PILOT_SEEDS = 8
MOST_N, MOST_GB, MOST_SECONDS = 10**8, 2, 60  # the default caps on a search
LEAST_CAP = 32
_ROUGH_SEEDS = 4  # the first step's runs may be of no use later, so it takes fewer
_REACH, _MOST_REACH_ADDED = 2, 2  # doublings to each side of the rough crossing
_LEAP = 3  # doublings
_CLEAR_ODDS = 3  # an end of the ladder is clear of the level if their odds differ by this factor
_SMALL_LEEWAY = 0.05  # in log n: a threshold that the rungs fix to 5% needs no more of them

# Gives a curve's overlap² at some n for each of some seeds, whose runs can be made side by side.
# It should cache, since it is asked again.
Squares = Callable[[int, Sequence[int]], list[float]]


def first_size(d: int) -> int:
    return 2 ** math.ceil(math.log2(d))


def cap(cost: Callable[[int], float], most_n: int, most_cost: float) -> int:
    """Return the greatest power of 2 up to `most_n` whose cost is at most `most_cost`.

    A cost that does not shrink with n, as a tensor's memory does not, sets no cap.
    """
    n = 2 ** int(math.log2(most_n))
    while n > LEAST_CAP and cost(n) > max(most_cost, cost(n // 2)):
        n //= 2
    return n


def ladder(
    curves: Sequence[Squares],
    seeds: Sequence[int],
    level: float,
    d: int,
    least: int,
    most: int,
    *,
    leaps: bool = False,
) -> list[int]:
    """Return rungs from `least` to `most` that lie around each curve's crossing of the level.

    With `leaps` it may overshoot far on its way there, which suits a run whose cost ignores n.
    """
    seeds = seeds[:PILOT_SEEDS]
    powers = range(math.ceil(math.log2(least)), math.floor(math.log2(most)) + 1)
    start = int(np.clip(math.log2(first_size(d)), powers[0], powers[-1]))
    stride = _LEAP if leaps else 1
    middles = [
        _rough_crossing(curve, seeds[:_ROUGH_SEEDS], level, start, powers, stride)
        for curve in curves
    ]
    rungs = _around(middles, curves, seeds, level, powers)
    for curve in curves:
        rungs = _refined(rungs, curve, seeds, level)
    return rungs


def clearly_above(level: float) -> float:
    """Return the mean of overlap² from which on a curve has left the level behind."""
    return level / (level + (1 - level) / _CLEAR_ODDS)


def _mean(curve: Squares, n: int, seeds: Sequence[int]) -> float:
    return sum(curve(n, seeds)) / len(seeds)


def _rough_crossing(
    curve: Squares, seeds: Sequence[int], level: float, power: int, powers: range, stride: int
) -> float:
    """Return the power at which the seeds' mean reaches the level, or else an end of `powers`."""

    def mean(power: int) -> float:
        return _mean(curve, 2**power, seeds)

    # Far below the threshold one run says enough. The seeds take turns, since one may never pass.
    while power < powers[-1] and _mean(curve, 2**power, [seeds[power % len(seeds)]]) < level:
        power = min(power + stride, powers[-1])
    while power < powers[-1] and mean(power) < level:
        power += 1
    if mean(power) < level:
        return power
    while power > powers[0] and mean(power - 1) >= level:
        power -= 1
    if power == powers[0]:
        return power
    return power - (mean(power) - level) / (mean(power) - mean(power - 1))


def _around(
    middles: list[float],
    curves: Sequence[Squares],
    seeds: Sequence[int],
    level: float,
    powers: range,
) -> list[int]:
    """Return rungs a factor of 2 apart that reach past all the `middles`, which are powers."""
    # Rounded to half powers, searches that end near each other share their rungs.
    halves = [round(2 * middle) / 2 for middle in middles]
    bottom, top = max(min(halves) - _REACH, powers[0]), min(max(halves) + _REACH, powers[-1])

    def rungs() -> list[int]:
        return [round(2**bottom) * 2**step for step in range(math.floor(top - bottom) + 1)]

    def means(n: int) -> list[float]:
        return [_mean(curve, n, seeds) for curve in curves]

    # A curve that rises slowly needs a longer ladder, or other seeds may not cross on it.
    clearly_below = level / (level + (1 - level) * _CLEAR_ODDS)
    for _ in range(_MOST_REACH_ADDED):
        if bottom - 1 >= powers[0] and max(means(rungs()[0])) > clearly_below:
            bottom -= 1
    for _ in range(_MOST_REACH_ADDED):
        if top + 1 <= powers[-1] and min(means(rungs()[-1])) < clearly_above(level):
            top += 1
    return rungs()


def _refined(rungs: list[int], curve: Squares, seeds: Sequence[int], level: float) -> list[int]:
    """Halve the gap at the crossing for as long as the rungs leave more doubt than the seeds do."""
    while len(seeds) > 1:  # one seed gives no interval
        sizes = np.array(rungs, float)
        squares = np.column_stack([curve(n, seeds) for n in rungs])
        means = squares.mean(axis=0)
        from_rungs = np.ptp(leeway(sizes, means, level))
        if from_rungs <= _SMALL_LEEWAY:
            break
        margin = 2 * squares.std(axis=0, ddof=1) / math.sqrt(len(seeds))
        early, late = crossing(sizes, np.array([means + margin, means - margin]), level)
        upper = int(np.argmax(means >= level))
        between = round(math.sqrt(rungs[upper - 1] * rungs[upper]))
        if late >= early * math.exp(from_rungs) or between in rungs:
            break
        rungs = sorted([*rungs, between])
    return rungs
