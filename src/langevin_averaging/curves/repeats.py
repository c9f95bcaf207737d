"""Whether runs that were made elsewhere, by a worker or for an earlier study, are today's runs.

Code and its state cannot be compared, so one run of each curve is made again in this process.
"""

import math
from collections.abc import Iterable
from typing import Any

from ..helpers.workers import call_here
from .engine import Row


def is_telling(row: Row) -> bool:
    """Quite different methods may all fail, or all find the truth, so such a run tells little."""
    return 1e-6 < abs(row.get("overlap", math.nan)) < 1 - 1e-6


def best_to_repeat(rows: Iterable[Row]) -> Row:
    """Return a telling run at the least d, which is cheap, and there the nearest to a threshold."""
    rows = list(rows)
    if telling := list(filter(is_telling, rows)):
        return min(telling, key=lambda row: (row["d"], abs(row["overlap"] ** 2 - 0.5)))
    return min(rows, key=lambda row: (row["d"], "overlap" not in row))


def check_earlier(call: Any, row: Row) -> None:
    """Refuse an earlier study's run that does not come out as it did."""
    if difference := _difference(row, call_here(call)):
        raise ValueError(
            f"resume: {call} has changed its {difference}. The method or the model has changed, "
            "or draws random numbers without its seed. Leave out resume, or rename a changed method"
        )


def check_worker(call: Any, row: Row) -> None:
    """Refuse a worker's run that this process does not repeat.

    It takes two runs: the first would agree with a worker that has a copy of a global generator.
    """
    first, second = call_here(call), call_here(call)
    if difference := _difference(first, second):
        raise ValueError(
            f"workers: {call} was made twice, and changed its {difference}. The model or the "
            "method draws random numbers without its seed, as from a global generator. Each worker "
            "gets a copy of that, so different seeds would share their data. Draw from "
            "np.random.default_rng(seed) inside the function, or use workers=1"
        )
    if difference := _difference(first, row):
        raise ValueError(
            f"workers: in a worker, {call} changes its {difference}. A worker imports each module "
            "anew from its file, so it sees an edit that was not reloaded here, and misses a value "
            "that was set here. Reload the module, pass such a value as an argument, or use "
            "workers=1"
        )


def _difference(before: Row, now: Row) -> str | None:
    for column in dict.fromkeys(["overlap", *before, *now]):
        old, new = before.get(column), now.get(column)
        # The work is only a record of a run, and another release may count it otherwise.
        if column not in ("seconds", "gradients", "version") and not _same(old, new):
            return f"{column} from {old} to {new}"
    return None


def _same(old: Any, new: Any) -> bool:
    if isinstance(old, float) and isinstance(new, float):
        return math.isclose(old, new, abs_tol=1e-12) or (math.isnan(old) and math.isnan(new))
    return bool(old == new)
