"""What `la.scaling` and the workflow must decide alike, to give the same numbers.

These are a run's estimator, rank and samples, how far and how fast a search goes, and the seeds
that tune.
"""

from collections.abc import Callable, Collection
from itertools import count, islice

import numpy as np

from ..dynamics.run import Run
from ..helpers.cost import GB
from ..helpers.errors import MethodError
from ..models import lazy_tensor
from ..models.abilities import Abilities
from . import search

MOST_SEEDS = 10**6
USUAL_ESTIMATOR = "average"


def estimator(abilities: Abilities, keeps_second_moment: bool) -> str:
    """Return what a run counts by, unless the user has chosen.

    In a few steps the average shows nothing, and for even k it needs the second moment.
    """
    return USUAL_ESTIMATOR if abilities.many_queries or keeps_second_moment else "last"


def require_rank(name: str, directions: np.ndarray, rank: int, is_asked: bool) -> None:
    """Refuse fewer directions than `rank`, or more if it is asked for and not just the truth's."""
    found = len(np.atleast_2d(directions))
    if found < rank or (is_asked and found > rank):
        source = "the experiment's rank is" if is_asked else "the model's truth has"
        raise MethodError(f"{name} gave {found} direction(s), and {source} {rank}")


def samples(found: Run | np.ndarray, step: int, n: int, fresh: bool) -> int:
    """Return the samples used up to a step: n, unless each step of a run drew a `fresh` batch."""
    batch_size = found.parameters.get("batch_size") if isinstance(found, Run) else None
    return step * batch_size if fresh and batch_size else n


def leaps(abilities: Abilities, needs_data: bool) -> bool:
    """Tell whether a search may overshoot far, since a run costs the same at any n."""
    return needs_data and not abilities.cost_follows_n


def cap(
    abilities: Abilities,
    needs_data: bool,
    bytes_at: Callable[[int], float],
    seconds_at: Callable[[int], float],
    most_n: int = search.MOST_N,
    most_gb: float = search.MOST_GB,
    most_seconds: float = search.MOST_SECONDS,
) -> int:
    """Return the n at which a search stops.

    Stored data are bounded by their memory, and lazy data by the time of one run. A method that
    needs no data set has neither bound.
    """
    if leaps(abilities, needs_data):
        return lazy_tensor.MOST_N
    if needs_data and not abilities.holds_data:
        return search.cap(seconds_at, most_n, most_seconds)
    return search.cap(lambda n: bytes_at(n) if needs_data else 0, most_n, most_gb * GB)


def tuning_seeds(tune: int, used: Collection[int]) -> list[int]:
    """Return the seeds on which `tune` picks. No count of seeds reaches them, so they stay put."""
    return list(islice((seed for seed in count(MOST_SEEDS) if seed not in used), tune))
