"""What can be done with a problem. Code asks this, and not for the problem's class."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Abilities:
    """A class of problems states these as its attribute `abilities`, unless it has them all.

    Attributes:
        holds_data: whether its data set exists in memory. The tables call any other `lazy`.
        has_drift: whether it has a drift, and any rows behind it. If not, it gives only sums.
        many_queries: whether its drift can be had at any number of points. If each takes memory,
            a run must know their number beforehand, and is too short for an average. It then
            counts by its last iterate.
        second_moment: whether a d × d array is affordable, and so is kept by a run.
        unchanged_by_use: whether it is the same after a method has had it. Only then can a killed
            run resume, or several methods share a job.
        cost_follows_n: whether more samples cost more. If not, a search leaps, and has no cap.
    """

    holds_data: bool = True
    has_drift: bool = True
    many_queries: bool = True
    second_moment: bool = True
    unchanged_by_use: bool = True
    cost_follows_n: bool = True


def abilities_of(problem: Any) -> Abilities:
    """Return those of a problem, or of a class of problems."""
    stated = getattr(problem if isinstance(problem, type) else type(problem), "abilities", None)
    return stated if isinstance(stated, Abilities) else Abilities()
