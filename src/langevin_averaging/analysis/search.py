"""Find the rungs of a ladder from a few pilot seeds, with no prediction of its threshold."""

import math
from collections.abc import Callable, Sequence

PILOT_SEEDS, _SEARCHING_SEEDS = 8, 4  # all check the ladder's ends, which every seed runs anyway
MOST_N, MOST_GB = 10**8, 2  # the default caps on a search
_REACH = 2  # doublings to each side of the pilot's crossing
_MOST_RUNGS_ADDED, _CLEAR_ODDS = 2, 3  # at an end whose odds of overlap² are nearer the level's

# Gives the overlap² at some n and seed. It is asked more than once for some, so it should cache.
Square = Callable[[int, int], float]


def first_size(d: int) -> int:
    return 2 ** math.ceil(math.log2(d))


def ladder(
    curves: Sequence[Square], seeds: Sequence[int], level: float, d: int, least: int, most: int
) -> list[int]:
    """Return rungs a factor of 2 apart, from `least` to `most`, around each curve's crossing.

    They start at a power of √2, so that searches which end near each other share their rungs.
    """
    lowest, highest = math.ceil(math.log2(least)), math.floor(math.log2(most))
    start = min(max(round(math.log2(first_size(d))), lowest), highest)
    seeds, ends = seeds[:PILOT_SEEDS], (lowest, start, highest)
    middles = [
        round(2 * _crossing(square, seeds[:_SEARCHING_SEEDS], level, ends)) / 2 for square in curves
    ]
    top, bottom = min(max(middles) + _REACH, highest), max(min(middles) - _REACH, lowest)

    def rungs(bottom: float) -> list[int]:
        return [round(2**bottom) * 2**step for step in range(math.floor(top - bottom) + 1)]

    def means(n: int) -> list[float]:
        return [sum(square(n, seed) for seed in seeds) / len(seeds) for square in curves]

    # A curve that rises slowly needs more rungs, or other seeds may not cross on them.
    low, high = (level / (level + (1 - level) * odds) for odds in (_CLEAR_ODDS, 1 / _CLEAR_ODDS))
    for _ in range(_MOST_RUNGS_ADDED):
        if bottom - 1 >= lowest and max(means(rungs(bottom)[0])) > low:
            bottom -= 1
    for _ in range(_MOST_RUNGS_ADDED):
        if top + 1 <= highest and min(means(rungs(bottom)[-1])) < high:
            top += 1
    return rungs(bottom)


def _crossing(square: Square, seeds: Sequence[int], level: float, ends: Sequence[int]) -> float:
    """Return log₂ of the n at which the seeds' mean reaches the level, or the nearer end."""
    lowest, step, highest = ends

    def mean(step: int) -> float:
        return sum(square(2**step, seed) for seed in seeds) / len(seeds)

    # Far below the threshold one run says enough. The seeds take turns, since one may never pass.
    while step < highest and square(2**step, seeds[step % len(seeds)]) < level:
        step += 1
    while step < highest and mean(step) < level:
        step += 1
    if mean(step) < level:
        return step
    while step > lowest and mean(step - 1) >= level:
        step -= 1
    return step - (mean(step) - level) / (mean(step) - mean(step - 1)) if step > lowest else step
