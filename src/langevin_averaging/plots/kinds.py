"""The kinds of figure, how to read each, and what each needs. Nothing here needs Matplotlib."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Self

from ..curves.naming import LEVEL
from ..helpers import checks

WIDTH, FONT_SIZE = 5.5, 8  # inches and points

_SEEDS = "Lines are medians over seeds, and their bands reach from the least seed to the greatest."
_MEANS = "Lines are means over seeds, and their bands one standard error."
_FLAGS = "left the equator, stuck, diverged or overspent"
_RINGS = f"A ring marks a point where a run {_FLAGS}."
_THRESHOLDS = (
    "Bars are 95% intervals, dotted where they run off the range that was tried, and an arrow "
    "points to a threshold outside it. At a line's end is its fitted slope, ± the distance to "
    f"the farther end of that slope's interval. {_RINGS}"
)
_HOLLOW = f"Markers are hollow on a curve most of whose runs {_FLAGS}."
_RATES = f"A rate η is large if it is not ≪ 1/√d, as the paper assumes. {_HOLLOW}"
_SMOOTH = "A thin dashed line is the root of the predicted mean of overlap²."
_LINES = "The thick line is the level, and thin ones predict it and the equator's edge."
DAGGER = "† marks what is beyond the paper."
KINDS = {
    "grid": (
        "Overlap with θ* at the end of each run, as a median over seeds. A filled marker is the "
        "estimate, and a hollow one the same run's last iterate. Bars and bands span the seeds. "
        f"{_RINGS}"
    ),
    "trajectories": (
        f"The time average's overlap with θ*, and one seed's iterate in jagged lines. {_SEEDS} "
        f"{_SMOOTH} {_RATES}"
    ),
    "parity": (
        "The overlap of the time average, beside that of the second moment's top eigenvector. "
        f"Jagged lines are one seed's iterate. {_SEEDS} {_SMOOTH} {_RATES}"
    ),
    "scaling": (
        "The threshold n*, where the mean of overlap² over seeds reaches the level, against d. "
        f"{_THRESHOLDS} Hollow marks are lazy data, and thin lines are predictions. The "
        "floor is where any method starts to succeed, as d grows."
    ),
    "overlap": f"Overlap² against n, for each method and setting. {_MEANS}",
    "collapse": f"Overlap² against n over the theory's power of d, or the fitted one. {_MEANS}",
    "methods": f"Overlap² against n for all methods, on the same data at one d. {_MEANS} {_RINGS}",
    "index": (
        "The label against the estimated index, on the rows that the first seed held out, for the "
        "three best estimates. Those that coincide are drawn once. p is that of a permutation "
        "test for any dependence between the two."
    ),
    "cost": (
        f"Overlap against the work so far, with that of any probe. {_SEEDS} {_SMOOTH} {_HOLLOW}"
    ),
    "heat": (
        f"The mean of overlap² over seeds, in a cell for each value of two keys. {_LINES} In a "
        f"hatched cell, most runs {_FLAGS}. Nothing ran where it is grey."
    ),
    "map": (
        f"The mean of overlap² over seeds, over ε and the time summed over chains. {_LINES} The "
        "dashed line is the theorem's T with constant 1. The proof needs ε well below the dotted "
        "one. At a hatched ε, most runs ended off the equator. Nothing ran where it is grey."
    ),
    "rates": (
        f"Overlap of the averaged estimator against the learning rate. {_SEEDS} A ring marks a "
        f"rate at which most runs {_FLAGS}."
    ),
    "error": (
        "The tangent of the angle to θ* against n, beside the paper's slope of −½. A run's "
        f"own noise sets a floor, which a longer T or a lower tolerance brings down. {_SEEDS}"
    ),
    "time": (
        "The time, summed over chains and times ε², at which Algorithm 1's mean overlap² over "
        "seeds reaches ½, against d. Each d has one n, and the times are read from the runs' "
        f"checkpoints. {_THRESHOLDS} Thin lines are predictions."
    ),
    "tuning": (
        "Each setting's score on the tuning seeds, against each key that has a list. The score is "
        "the threshold n*, or without a ladder the mean of overlap². Rings mark the picks, and "
        f"arrows point to thresholds outside the ladder. At a cross, a run {_FLAGS}."
    ),
}
# What a `scaling` figure comes with, in files of their own.
FORMATS = ("png", "svg", "pdf")  # the report shows the first that there is
LADDER_VIEWS = ("overlap", "collapse", "methods")
_MOST_OVER_TIME = 24  # settings


class Wording(NamedTuple):
    """The keys of an experiment that word its figures."""

    title: str = ""
    legend: Mapping[str, str] | None = None
    against: str | None = None
    per: float | str | None = None  # a power of d, which may be a formula in k
    axes: Sequence[str] = ()
    level: float = LEVEL

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        """Take them from the record of its metrics."""
        experiment = record.get("experiment", {})
        return cls(**{name: experiment[name] for name in cls._fields if name in experiment})


def check_page(width: float, font_size: float) -> None:
    for name, value, least in (("width", width, 2), ("font_size", font_size, 4)):
        if not least <= checks.positive(name, value) <= 50:
            raise ValueError(f"{name} must be from {least} to 50, not {value}")


def two_keys(axes: Any) -> list[str]:
    names = isinstance(axes, list | tuple) and all(isinstance(key, str) for key in axes)
    if not (names and len(axes) == len(set(axes)) == 2):
        raise ValueError("a heat figure needs two different keys, as in [n, eps]")
    return list(axes)


def check_axes(axes: Sequence[str], counts: Mapping[str, int]) -> None:
    """`counts` has the number of values that each numeric key takes."""
    for key in axes:
        if key not in counts:
            raise ValueError(f"{key!r} is no numeric key; {checks.suggestion(key, counts)}")
        if counts[key] < 2:
            raise ValueError(f"{key} needs two values or more")


class MethodSetting(NamedTuple):
    """One setting of a method on one data set. It is `timed` if it may have checkpoints."""

    method: str
    d: int
    ladder: bool
    file: bool
    timed: bool
    eps: Any
    tuned: bool


def choose(kind: str | None, settings: list[MethodSetting]) -> str:
    """Return the kind that suits an experiment, or else refuse one that it cannot give."""
    ladder, file = any(each.ladder for each in settings), any(each.file for each in settings)
    timed = [each for each in settings if each.timed and not each.ladder]
    if kind is None:
        few = len({each.d for each in settings}) == 1 and len(settings) <= _MOST_OVER_TIME
        over_time = few and all(each.method == "sgd" for each in settings)
        return "index" if file else "scaling" if ladder else "trajectories" if over_time else "grid"
    drifts = any(each.method == "langevin" and each.eps != 0 for each in timed)
    rungs = "a ladder of n, such as n: {from: 100, to: 1600, points: 5}"
    fits, need = {
        **dict.fromkeys(("grid", "heat"), (True, "")),
        "index": (file, "a data file"),
        "tuning": (any(each.tuned for each in settings), "an experiment with `tune`"),
        **dict.fromkeys(("map", "time"), (drifts, "langevin at a fixed n, with eps above 0")),
        "rates": (any(each.method == "sgd" for each in timed), "sgd at a fixed n"),
        **dict.fromkeys(("scaling", "error", *LADDER_VIEWS), (ladder, rungs)),
    }.get(kind, (bool(timed), "a dynamics at a fixed n"))
    if not fits:
        raise ValueError(f"{kind} needs {need}")
    return kind
