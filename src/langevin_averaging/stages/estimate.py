"""Extract every estimator from a cell's runs, at every checkpoint. θ* is not read here."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np

from ..dynamics.run import Run
from ..estimators import ESTIMATORS, estimate_at, lowest_loss
from ..models.problem import Problem
from ..pipeline import paths
from ..pipeline.cells import Cell
from ..pipeline.storage import load_arrays, save_arrays
from .data import sampler
from .run_files import load_runs

_MOST_HELD_OUT = 50_000  # plenty to tell two directions apart

Row = dict[str, Any]


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    columns = defaultdict(list)
    for seed, path in zip(cell.seeds, paths.run_files(cell), strict=True):
        for row in _direct(path) if cell.stage == "direct" else _dynamics(path, cell, seed):
            for name, value in ({"seed": seed, "call": 0, "held_out": 0} | row).items():
                columns[name].append(value)
    save_arrays(output, columns, spec)


def _direct(path: str) -> Iterator[Row]:
    for rung, directions in enumerate(load_arrays(path)[0]["directions"]):
        for call, direction in enumerate(directions):
            place = {"rung": rung, "call": call, "checkpoint": 0}
            yield place | {"estimator": "direct", "direction": direction}


def _dynamics(path: str, cell: Cell, seed: int) -> Iterator[Row]:
    data = cell.data
    for rung, (run, _) in enumerate(load_runs(path)):
        held_out = math.ceil(data.sizes[rung] / 4)
        held_out = held_out if data.link is None else min(held_out, _MOST_HELD_OUT)
        found = _directions(run, data.k, sampler(data, seed).draw(held_out))
        for estimator, directions in found.items():
            for checkpoint, direction in enumerate(directions):
                yield {
                    "rung": rung,
                    "checkpoint": checkpoint,
                    "estimator": estimator,
                    "held_out": held_out if estimator == "auto" else 0,
                    "direction": direction,
                }


def _directions(run: Run, k: int, held_out: Problem) -> dict[str, np.ndarray]:
    """Return (checkpoints, d) for each estimator, with NaN from where the run diverged."""
    names = [name for name in ESTIMATORS if name != "drift_average" or run.drift_means is not None]
    found = {name: np.full(run.means.shape, np.nan) for name in names}
    finite = np.flatnonzero(np.isfinite(run.second_moments).all(axis=(1, 2)))
    for name in set(names) - {"average", "auto"}:
        for checkpoint in finite:
            found[name][checkpoint] = estimate_at(run, int(checkpoint), name, k)
    found["average"] = found["first_order" if k % 2 else "second_order"]
    if finite.size:
        candidates = np.stack([found["first_order"], found["second_order"]], axis=1)
        found["auto"][finite] = lowest_loss(candidates[finite], held_out)
    return found
