"""What `la.scaling` and the workflow must decide alike, to give the same numbers."""

from collections.abc import Collection
from itertools import count, islice

MOST_SEEDS = 10**6


def tuning_seeds(tune: int, used: Collection[int]) -> list[int]:
    """Return the seeds on which `tune` picks. No count of seeds reaches them, so they stay put."""
    return list(islice((seed for seed in count(MOST_SEEDS) if seed not in used), tune))
