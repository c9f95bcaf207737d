"""Compare a cell's estimates with θ*. This is the only stage that reads it."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..analysis import metrics
from ..dynamics.run import Run
from ..estimators import agreement
from ..sphere import hidden_direction
from ..store.cells import Cell
from ..store.run_files import load_runs
from ..store.storage import load_arrays
from .data import open_run, require_same_draws
from .estimate import Estimate
from .origin import Origin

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
        ("version", pa.string()),
    ]
)

Row = dict[str, Any]


def main(origin: Origin, estimates: Path, runs: list[Path], truth: Path, output: str) -> None:
    arrays, parameters = load_arrays(estimates)
    cell, truths = Cell.from_record(parameters["cell"]), load_arrays(truth)[0]["theta_star"]
    model, rows, writer = cell.model, [], origin.writer(cell=cell.to_record())
    for seed, theta_star, path in zip(cell.seeds, truths, runs, strict=True):
        require_same_draws(truth, np.allclose(theta_star, hidden_direction(model.d, seed)))
        version, facts = open_run(path)[1], _facts(cell, path, theta_star)
        for i in np.flatnonzero(arrays["seed"] == seed):
            entry = Estimate(*(arrays[name][i] for name in Estimate._fields))
            row: Row = {"model": model.name, "k": model.k, "d": model.d, **model.options}
            row |= {
                "seed": seed,
                "call": entry.call,
                "n": model.sizes[entry.rung],
                "version": version,
            }
            row |= facts[entry.rung][entry.call][entry.checkpoint]
            row |= {"samples": row["samples"] + int(entry.held_out), "estimator": entry.estimator}
            overlap = metrics.overlap(entry.direction, theta_star, model.k)
            row |= {"overlap": overlap} if math.isfinite(overlap) else {"status": "diverged"}
            rows.append(row)
    own = {name: [value] for name, value in model.options.items() if name not in SCHEMA.names}
    table = pa.Table.from_pylist(rows, pa.unify_schemas([SCHEMA, pa.table(own).schema]))
    writer.table(output, table)


def _facts(cell: Cell, path: Path, theta_star: np.ndarray) -> list[list[list[Row]]]:
    """Return the columns that no estimator changes, by rung, call and checkpoint."""
    if cell.dynamics:
        rungs = zip(cell.model.sizes, load_runs(path), strict=True)
        return [[_checkpoints(cell, n, run, seconds, theta_star)] for n, (run, seconds) in rungs]
    return [
        [[{"status": "ok", "seconds": seconds, "samples": n, "final": True}] for seconds in rung]
        for n, rung in zip(cell.model.sizes, load_arrays(path)[0]["seconds"], strict=True)
    ]


def _checkpoints(cell: Cell, n: int, run: Run, seconds: float, theta_star: np.ndarray) -> list[Row]:
    assert cell.dynamics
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
        row["samples"] = cell.dynamics.samples(n, step, cell.calls[0].arguments)
        if np.isfinite(second_moment).all():
            row["iterate_rms"] = metrics.iterate_rms(second_moment, theta_star)
        rows.append(row)
    if not run.diverged:
        rows[-1]["agreement"] = agreement(run, k=cell.model.k)
    return rows
