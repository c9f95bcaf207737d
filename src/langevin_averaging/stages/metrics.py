"""Compare a cell's estimates with θ*. This is the only stage that reads it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from ..analysis import metrics as scores
from ..analysis.link_fit import fit_link, held_out_r2
from ..analysis.signal import signal_test
from ..dynamics.run import Run
from ..errors import NoDirectionError
from ..estimators import agreement
from ..sphere import hidden_direction
from ..store import records
from ..store.cells import Cell
from ..store.run_files import holds_runs, load_runs
from ..store.storage import load_arrays
from . import columns
from .data import answers_of, open_run, require_same_draws
from .estimate import Estimate
from .origin import Origin

Row = dict[str, Any]


def metrics(origin: Origin, estimates: Path, runs: list[Path], truth: Path, output: str) -> None:
    arrays, parameters = load_arrays(estimates)
    cell, answers = Cell.from_record(parameters["cell"]), load_arrays(truth)[0]
    model, rows, writer = cell.model, [], origin.writer(cell=cell.to_record())
    writer.about["estimates"] = records.lineage(parameters)
    described = {"k": model.k, "d": model.d, **columns.of_model(model)}
    for place, (seed, path) in enumerate(zip(cell.seeds, runs, strict=True)):
        answer = answers_of(answers, place)
        truths = answer.get("theta_star", [None] * len(model.sizes))
        if model.planted:
            require_same_draws(truth, model, np.allclose(truths, hidden_direction(model.d, seed)))
            truths = [truths] * len(model.sizes)
        version, facts = open_run(path, answer.get("checksum"))[1], _facts(cell, path, truths)
        for i in np.flatnonzero(arrays["seed"] == seed):
            entry = Estimate(*(arrays[name][i] for name in Estimate._fields))
            row: Row = facts[entry.rung][entry.call][entry.checkpoint] | described
            row |= {"seed": seed, "call": entry.call, "n": model.sizes[entry.rung]}
            row |= {"samples": row["samples"] + int(entry.held_out), "estimator": entry.estimator}
            if "X" in answer:
                row["samples"] = min(row["samples"], int(answer["samples"]))
                row["dropped_rows"] = int(answer["dropped_rows"])
            if not np.isfinite(entry.direction).all():
                row["status"] = "diverged"
            elif truths[entry.rung] is not None:
                row["overlap"] = scores.overlap(entry.direction, truths[entry.rung], model.k)
                row["least_overlap"] = scores.least_overlap(entry.direction, truths[entry.rung])
            elif "X" in answer and row["final"]:
                row |= _on_held_out_rows(entry.direction, answer, seed)
            rows.append(row | {"version": version})
    more = described | ({"p_value": 0.0, "r2": 0.0, "dropped_rows": 0} if "X" in answers else {})
    writer.table(output, pa.Table.from_pylist(rows, columns.schema(more)))


def _on_held_out_rows(direction: np.ndarray, answer: dict[str, Any], seed: int) -> Row:
    X, y = answer["X"], answer["y"]
    row = {"p_value": signal_test(direction, X, y, seed=seed, groups=answer["groups"])}
    if direction.ndim == 1:
        link = fit_link(answer["X_fit"] @ direction, answer["y_fit"])
        row["r2"] = held_out_r2(X @ direction, y, link)
    return row


def _facts(cell: Cell, path: Path, truths: Any) -> list[list[list[Row]]]:
    """Return the columns that no estimator changes, by rung, call and checkpoint."""
    if holds_runs(path):
        rungs = zip(cell.model.sizes, load_runs(path), truths, strict=True)
        return [[_checkpoints(cell, n, run, seconds, truth)] for n, (run, seconds), truth in rungs]
    arrays = load_arrays(path)[0]
    flags = arrays.get("not_converged", np.full(arrays["seconds"].shape, None)).tolist()
    return [
        [
            [{"status": "ok", "seconds": time, "samples": n, "final": True, "not_converged": flag}]
            for time, flag in zip(*rung, strict=True)
        ]
        for n, *rung in zip(cell.model.sizes, arrays["seconds"], flags, strict=True)
    ]


def _checkpoints(
    cell: Cell, n: int, run: Run, seconds: float, theta_star: np.ndarray | None
) -> list[Row]:
    whole_run = {name: run.parameters.get(name) for name in columns.RUN_SETTINGS}
    whole_run |= {"steps": int(run.steps[-1]), "seconds": seconds}
    whole_run["status"] = scores.status(run, theta_star)
    rows = []
    for step, second_moment in zip(map(int, run.steps), run.second_moments, strict=True):
        row = whole_run | {"step": step, "final": step == whole_run["steps"], "samples": n}
        if dt := whole_run["dt"]:
            row["time"] = step * dt
        if cell.dynamics:
            row["samples"] = cell.dynamics.samples(n, step, cell.calls[0].arguments)
        if theta_star is not None and np.isfinite(second_moment).all():
            row["iterate_rms"] = scores.iterate_rms(second_moment, theta_star)
        rows.append(row)
    if not run.diverged and np.isfinite(run.diagnostics["second_contrast"]).all():
        with suppress(NoDirectionError):
            rows[-1]["agreement"] = agreement(run, k=cell.model.k, rank=cell.rank)
    return rows
