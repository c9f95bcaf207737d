"""What a config would cost, and how much of it is done."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from ..cost import GB, MB, Cost
from ..store import paths
from . import costs, machine
from .jobs import Job, Jobs
from .plan import Plan


def preview(plan: Plan) -> str:
    """Return a table with a row for each experiment, for the results in the working folder."""
    jobs = Jobs(plan)
    groups = {name: _experiment_files(plan, name) for name in plan.cells}
    if plan.config.claims:
        cost = costs.study_job(plan.config.claims.effort)
        groups["(claims)"] = dict.fromkeys(plan.study_files().values(), cost)
    # Experiments share files, so the total is not the sum of the rows.
    groups["total"] = {path: cost for files in groups.values() for path, cost in files.items()}
    fresh = _Freshness(jobs)
    rows = [["experiment", "jobs", "cached", "core time", "time left", "peak memory", "disk"]]
    for name, files in groups.items():
        left = [cost for path, cost in files.items() if not fresh(path)]
        rows.append(
            [
                name,
                f"{len(files):,}",
                f"{len(files) - len(left):,}",
                _duration(sum(cost.seconds for cost in files.values())),
                _duration(sum(cost.seconds for cost in left)),
                _size(max(cost.memory for cost in files.values())),
                _size(sum(cost.disk for cost in files.values())),
            ]
        )
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    lines += ["", "Times are for one core. Peak memory is that of the largest job."]
    if max(cost.memory for cost in groups["total"].values()) > machine.memory_gb() * GB:
        lines.append(f"That is more than this machine's {machine.memory_gb():.3g} GB.")
    return "\n".join(lines)


def _experiment_files(plan: Plan, name: str) -> dict[str, Cost]:
    outputs = [*plan.tables(name)[::2], paths.FIGURE.format(name=name, extension="pdf")]
    return plan.cached_files(name) | dict.fromkeys(outputs, plan.table_cost(name))


class _Freshness:
    """Tells whether a file exists, and is no older than its inputs and its code."""

    def __init__(self, jobs: Jobs) -> None:
        self._known: dict[str, bool] = {}
        ladder_table = paths.TABLE.replace("{table}", "(?:thresholds|exponents)")
        patterns: dict[str, Callable[..., Job]] = {
            paths.TRUTH: jobs.truth,
            paths.DATA: jobs.data,
            paths.RUN: jobs.run,
            paths.ESTIMATES: jobs.estimate,
            paths.METRICS: jobs.metrics,
            paths.STUDY: jobs.study,
            ladder_table: jobs.thresholds,
            paths.TABLE.replace("{table}", "(?:metrics|trajectories)"): jobs.tables,
            "figures/{experiment}.pdf": jobs.figure,
        }
        self._rules = [
            (re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>.+?)", pattern)), describe)
            for pattern, describe in patterns.items()
        ]

    def __call__(self, path: str) -> bool:
        if path not in self._known:
            self._known[path] = Path(path).exists() and self._is_current(path)
        return self._known[path]

    def _is_current(self, path: str) -> bool:
        for pattern, describe in self._rules:
            if match := pattern.fullmatch(path):
                job, made = describe(**match.groupdict()), os.path.getmtime(path)
                # Deleting data sets to free the disk does not undo the runs that were made on them.
                kept = [file for file in job.inputs if "/data/" not in file or Path(file).exists()]
                needed = [*kept, job.stamp]
                return all(self(file) and os.path.getmtime(file) <= made for file in needed)
        return True  # a stamp


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def _size(count: float) -> str:
    return f"{count / GB:,.1f} GB" if count >= GB else f"{max(count / MB, 1):.0f} MB"
