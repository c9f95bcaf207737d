"""Compare a cell's estimates with θ*. This is the only stage that reads it."""

import json
import math
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import json as pa_json

from ..analysis import metrics
from ..dynamics.run import Run
from ..estimators import agreement
from ..pipeline import paths
from ..pipeline.cells import Cell
from ..pipeline.storage import load_arrays, save_table
from .run_files import load_runs

_INTEGERS = ("call", "k", "d", "n", "seed", "samples", "chains", "steps", "batch_size", "step")
_FLOATS = (
    "noise",
    "eps",
    "T",
    "dt",
    "lr",
    "time",
    "overlap",
    "iterate_rms",
    "agreement",
    "seconds",
)
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("model", "link", "estimator", "status")),
        *((name, pa.int64()) for name in _INTEGERS),
        *((name, pa.float64()) for name in _FLOATS),
        *((name, pa.bool_()) for name in ("step_too_large", "final")),
    ]
)

Row = dict[str, Any]


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    data = cell.data
    estimates, _ = load_arrays(paths.cell_file(paths.ESTIMATES, cell))
    truths = load_arrays(paths.cell_file(paths.TRUTH, cell))[0]["theta_star"]
    common = {"model": data.model, "link": data.link, "noise": data.noise, "k": data.k, "d": data.d}
    rows = []
    for seed, theta_star, path in zip(cell.seeds, truths, paths.run_files(cell), strict=True):
        facts = _facts(cell, path, theta_star)
        for i in np.flatnonzero(estimates["seed"] == seed):
            rung, call = int(estimates["rung"][i]), int(estimates["call"][i])
            row: Row = common | {"seed": seed, "call": call, "n": data.sizes[rung]}
            row |= {"samples": data.sizes[rung]} | facts[rung][call][estimates["checkpoint"][i]]
            row["samples"] += int(estimates["held_out"][i])
            row["estimator"] = str(estimates["estimator"][i])
            overlap = metrics.overlap(estimates["direction"][i], theta_star, data.k)
            row |= {"overlap": overlap} if math.isfinite(overlap) else {"status": "diverged"}
            rows.append(row)
    save_table(output, _as_table(rows), spec)


def _as_table(rows: list[Row]) -> pa.Table:
    """Convert by way of JSON: `Table.from_pylist` imports pandas, which would double the job."""
    lines = "\n".join(map(json.dumps, rows)).encode()
    layout = pa_json.ParseOptions(explicit_schema=SCHEMA, unexpected_field_behavior="ignore")
    return pa_json.read_json(pa.BufferReader(lines), pa_json.ReadOptions(False), layout)


def _facts(cell: Cell, path: str, theta_star: np.ndarray) -> list[list[list[Row]]]:
    """Return the columns that no estimator changes, by rung, call and checkpoint."""
    if cell.stage == "direct":
        return [
            [[{"status": "ok", "seconds": float(seconds), "final": True}] for seconds in rung]
            for rung in load_arrays(path)[0]["seconds"]
        ]
    return [[_checkpoints(cell, run, seconds, theta_star)] for run, seconds in load_runs(path)]


def _checkpoints(cell: Cell, run: Run, seconds: float, theta_star: np.ndarray) -> list[Row]:
    settings = run.parameters
    whole_run = settings | {
        "steps": int(run.steps[-1]),
        "status": metrics.status(run, theta_star),
        "seconds": seconds,
    }
    del whole_run["seed"]
    rows = []
    for step, second_moment in zip(map(int, run.steps), run.second_moments, strict=True):
        row = whole_run | {"step": step, "final": step == whole_run["steps"]}
        if "dt" in settings:
            row["time"] = step * settings["dt"]
        if ("sampling", "fresh") in cell.calls[0].options:
            row["samples"] = step * settings["batch_size"]
        if np.isfinite(second_moment).all():
            row["iterate_rms"] = metrics.iterate_rms(second_moment, theta_star)
        rows.append(row)
    if not run.diverged:
        rows[-1]["agreement"] = agreement(run, k=cell.data.k)
    return rows
