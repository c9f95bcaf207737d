"""What a config would cost, how much of it is done, and why the rest will run."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ...helpers.cost import GB, MB
from ..store import paths, records
from . import cluster, costs, freshness, machine
from .jobs import Job, Jobs
from .plan import Plan

_IN_BLOCKS = {"pilot", "block"}
_FAR_ABOVE = 1000
_MOST_REMARKS = 4  # for one experiment, whose grid may repeat one many times
_SLOW_STARTS = 30  # seconds
_MANY_JOBS = 1000  # Snakemake's scheduler wakes once in each span for every job that has ended


def preview(plan: Plan) -> str:
    """Return a table with a row for each experiment, for the results in the working folder."""
    judge = freshness.Freshness(Jobs.of_config(plan))
    targets: dict[str, Any] = {name: plan.figures(name) for name in plan.cells}
    if plan.study_files():
        targets["(claims)"] = plan.study_files().values()
    # Experiments share jobs, so the total is not the sum of the rows.
    targets["total"] = plan.targets()
    pending = judge.pending(targets["total"])
    rows = [["experiment", "jobs", "cached", "core time", "time left", "peak memory", "disk"]]
    for name, files in targets.items():
        jobs = judge.behind(files)
        left = [job for job in jobs if job in pending]
        peak = max(job.cost.memory for job in jobs)
        counts = [f"{count:,}" for count in (len(jobs), len(jobs) - len(left))]
        times = [_duration(sum(job.cost.seconds for job in part)) for part in (jobs, left)]
        rows.append([name, *counts, *times, _size(peak), _size(sum(job.cost.disk for job in jobs))])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])])
        for name, *cells in rows
    ]
    lines += ["", "Times are for one core. Peak memory is that of the largest job."]
    if peak > machine.memory_gb() * GB:
        lines.append(f"That is more than this machine's {machine.memory_gb():.3g} GB.")
    models = dict.fromkeys(cell.model for cells in plan.cells.values() for cell in cells)
    lines += dict.fromkeys(remark for model in models for remark in model.remarks())
    lines += [line for name in plan.names for line in _on_methods(name, plan)]
    lines += [
        f"In {name}, {len(missing):,} of the inputs are missing, such as {missing[0]}. "
        "A rule of yours must make them."
        for name in plan.names
        if (missing := plan.declared.missing(name))
    ]
    lines += [line for name in plan.names for line in _on_blocks(name, plan, judge)]
    if kept := len(judge.kept - pending.keys()):
        lines.append(f"keep_runs keeps {kept:,} simulations and data sets that other code made.")
    if len(pending) > _MANY_JOBS:
        lines.append("For this many jobs, give snakemake --max-jobs-per-timespan 6000/1m.")
    return "\n".join([*lines, *_reasons(pending, plan), *_route(pending, plan)])


def _on_methods(name: str, plan: Plan) -> Iterator[str]:
    remarks = dict.fromkeys(
        remark
        for cell in plan.cells[name]
        for call in cell.calls
        for remark in call.described.remarks(cell.model, call.arguments_at(cell.model.high))
    )
    yield from (f"In {name}, {remark}." for remark in list(remarks)[:_MOST_REMARKS])
    if len(remarks) > _MOST_REMARKS:
        yield f"In {name}, there are {len(remarks) - _MOST_REMARKS} more such remarks."


def _on_blocks(name: str, plan: Plan, judge: freshness.Freshness) -> Iterator[str]:
    cells = plan.cells[name]
    capped = [cell for cell in cells if cell.model.abilities.cost_follows_n]
    if caps := [cell.model.high for cell in capped if cell.search]:
        where = ", except on lazy tensors" if capped != cells else ""
        yield (
            f"In {name}, n: auto stops at n = {max(caps):,} or below{where}, and is priced at its "
            "cap. limits.auto_n, auto_memory_gb and auto_seconds set that."
        )
    yield from _short_searches(name, plan)
    if not any(cell.block or cell.model.is_file for cell in cells):
        jobs = judge.behind([paths.cell_file(paths.METRICS, cell) for cell in cells])
        apart = sum(job.cost.seconds for job in jobs)
        together = sum(costs.block_job(cell, plan.run_cost(cell)).seconds for cell in cells)
        if apart > max(3 * together, _SLOW_STARTS):
            size = max(len(cell.seeds) for cell in cells)
            yield f"In {name}, starting jobs takes most of the time: try seeds_per_job: {size}."


def _short_searches(name: str, plan: Plan) -> Iterator[str]:
    """Name each search that would end below its method's predicted threshold."""
    for cell in dict.fromkeys(replace(cell, seeds=()) for cell in plan.cells[name] if cell.search):
        model, (call,) = cell.model, cell.calls
        method = call.described
        options = method.defaults() | dict(call.options)
        # A prediction takes a moment, so it is not made for a cap far above the theory's rate.
        if model.high > _FAR_ABOVE * model.d ** method.exponent(model):
            continue
        # No limit would mend a search that is predicted never to succeed.
        if model.high < (predicted := method.threshold(model, options)) < math.inf:
            remedy = "Raise limits.auto_seconds."
            if model.high > plan.config.limits.auto_n / 2:
                remedy = "Raise limits.auto_n."
            elif model.abilities.holds_data:
                what = "" if method.sum_order(model, options) else ", under `limit`,"
                remedy = f"With `lazy: true`{what} the data take no memory."
            yield (
                f"In {name}, the search for {call.method} at k = {model.k}, d = {model.d:,} stops "
                f"at n = {model.high:,}, below its predicted threshold of {predicted:,.0f}. "
                f"{remedy}"
            )


def _reasons(pending: dict[Job, str], plan: Plan) -> list[str]:
    rules: dict[str, Counter[str]] = defaultdict(Counter)
    for job, reason in pending.items():
        if reason != freshness.MISSING:
            rules[reason][job.stage] += 1
    lines = ["", "Finished jobs that will run again:"] if rules else []
    for reason, counts in sorted(rules.items(), key=lambda item: item[0] == freshness.FOLLOWS):
        listed = ", ".join(f"{count:,} {rule}" for rule, count in sorted(counts.items()))
        lines.append(f"  {reason}: {listed}")
    changed = rules[freshness.PACKAGE_CHANGED]
    if plan.config.storage.keep_runs:
        if changed.keys() & _IN_BLOCKS:
            lines.append("Pilots and blocks only score their stored runs again, which is quicker.")
    elif changed.keys() & _IN_BLOCKS or any(map(records.is_simulation, changed)):
        lines.append("To use the stored simulations as they are, set storage: {keep_runs: true}.")
    return lines


def _route(pending: dict[Job, str], plan: Plan) -> list[str]:
    if not pending:
        return []
    split = cluster.split(pending, plan)
    route = (
        "the profile: snakemake --profile profiles/slurm"
        if split.suits_profile()
        else "one allocation: sbatch profiles/slurm/allocation.sh"
    )
    work = _duration(sum(split.submitted))
    starting = _duration(len(split.submitted) * cluster.START_SECONDS)
    return [
        "",
        f"On a cluster, take {route}",
        f"The profile submits {len(split.submitted):,} jobs ({work}, and {starting} to start them),"
        f" and runs {len(split.kept):,} on the login node ({_duration(sum(split.kept))}).",
    ]


def _duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def _size(count: float) -> str:
    return f"{count / GB:,.1f} GB" if count >= GB else f"{max(count / MB, 1):.0f} MB"
