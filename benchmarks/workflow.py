"""Time the default workflow on two cores and on one: python -m benchmarks.workflow [FOLDER].

It also holds each job's declared memory and estimated time against what the job's log says.
"""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from langevin_averaging.pipeline import paths
from langevin_averaging.pipeline.plan import Plan

ROOT = Path(__file__).resolve().parents[1]
_LARGE_JOB_MB = 1000


def run(folder, cores):
    """Return the wall seconds, the processor seconds, and the part of those spent on imports."""
    before, started = _children_seconds(), time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-m", "snakemake", "--cores", str(cores), "-d", str(folder)],
        cwd=ROOT,
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        check=True,
    )
    imports = sum(map(int, re.findall(r"import time: +(\d+) \|", done.stderr))) / 1e6
    return time.perf_counter() - started, _children_seconds() - before, imports


def _children_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def logged_jobs(folder):
    """Return what each job's log says, beside the preview's estimates where it has them."""
    plan = Plan.from_files([ROOT / "config.yaml"])
    costs = {
        folder / paths.log(file): cost
        for name in plan.cells
        for file, cost in plan.cached_files(name).items()
    }
    rows = []
    for log in (folder / "results/logs").rglob("*.log"):
        if lines := log.read_text().splitlines():
            row = {key: float(value) for key, value in re.findall(r"(\w+)=([\d.]+)", lines[-1])}
            if cost := costs.get(log):
                row |= {"estimate": cost.seconds, "declared_mb": cost.declared_mb}
            rows.append(row | {"stage": json.loads(lines[0])["stage"]})
    return pd.DataFrame(rows)


def summary(folder, two, one):
    jobs = logged_jobs(folder / "2")
    scheduling = two[1] - jobs["cpu_seconds"].sum()
    share = jobs["peak_mb"] / jobs["declared_mb"]
    large = share[jobs["peak_mb"] > _LARGE_JOB_MB]
    estimated = jobs.dropna(subset="estimate")
    numbers = [pd.read_parquet(folder / cores / paths.ALL_METRICS) for cores in "12"]
    same = numbers[0].drop(columns="seconds").equals(numbers[1].drop(columns="seconds"))
    rows = {
        "Jobs": f"{len(jobs):,}",
        "Time on 2 cores": f"{two[0] / 60:.1f} min",
        "Time on 1 core": f"{one[0] / 60:.1f} min",
        "Speed-up (target: 1.7×)": f"{one[0] / two[0]:.2f}×",
        "The same numbers on both": "yes" if same else "no",
        "Start-up, as a share of processor time (target: under 25%)": (
            f"{(two[2] + scheduling) / two[1]:.0%}: imports {two[2] / two[1]:.0%}, "
            f"Snakemake and shells {scheduling / two[1]:.0%}"
        ),
        "Estimated over measured time": (
            f"{estimated['estimate'].sum() / estimated['cpu_seconds'].sum():.2f}"
        ),
        "Largest job's peak memory": f"{jobs['peak_mb'].max() / 1000:.1f} GB",
        "Peak over declared memory, worst job": f"{share.max():.2f}",
        "Peak over declared memory, least among jobs above 1 GB": f"{large.min():.2f}",
        "Disk": f"{sum(f.stat().st_size for f in (folder / '2').rglob('*')) / 1e9:.2f} GB",
    }
    return pd.DataFrame(rows.items(), columns=["The default workflow", "Measured"])


def main(folder):
    if any((folder / cores).exists() for cores in "12"):
        sys.exit(f"{folder} holds an earlier run, which would not be run again: name a new folder")
    table = summary(folder, run(folder / "2", cores=2), run(folder / "1", cores=1))
    print(table.to_string(index=False))
    table.to_csv(ROOT / "docs/data/benchmark_workflow.csv", index=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch).resolve())
