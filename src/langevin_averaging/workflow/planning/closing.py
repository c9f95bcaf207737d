"""The warnings at the end of a run."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ..store import paths
from ..store.storage import load_table
from .freshness import Freshness
from .jobs import Jobs


def warnings(jobs: Jobs) -> list[str]:
    """Name what a reader of the current tables must know, such as a censored threshold."""
    plan = jobs.plan
    if not plan.names:
        return []
    from ...plots import findings  # pandas is slow to import

    # A phase diagram is meant to show where a method has no threshold.
    curves = [name for name in plan.ladders if plan.figure_kind(name) != "heat"]
    tables: dict[str, Callable[[Any], list[str]]] = {
        paths.table(name, "metrics"): findings.of_flagged for name in plan.names
    }
    tables |= {paths.table(name, "thresholds"): findings.of_thresholds for name in curves}
    tables |= {paths.table(name, "tuning"): findings.of_edges for name in plan.scans}
    judge = Freshness(jobs)
    current = [file for file in tables if Path(file).exists() and not judge.pending([file])]
    return [line for file in current for line in tables[file](load_table(file).to_pandas())]
