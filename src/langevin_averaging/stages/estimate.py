"""Extract every estimator from a cell's runs, at every checkpoint. θ* is not read here."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..analysis.metrics import as_direction
from ..dynamics.run import at_checkpoints
from ..errors import MethodError, NoDirectionError
from ..estimators import ESTIMATORS, applicable
from ..own import functions
from ..store.cells import Cell
from ..store.run_files import holds_runs, load_runs
from ..store.storage import load_arrays
from .data import open_run
from .origin import Origin


class Estimate(NamedTuple):
    """One entry of the file. Each field is an array there."""

    seed: int
    call: int
    held_out: int
    rung: int
    checkpoint: int
    estimator: str
    direction: np.ndarray


def estimate(
    origin: Origin, runs: list[Path], output: str, rank: int = 1, estimators: Sequence[str] = ()
) -> None:
    cells = [open_run(path)[0] for path in runs]
    seeds = tuple(cell.seeds[0] for cell in cells)
    cell = replace(cells[0], seeds=seeds, rank=rank, estimators=tuple(estimators))
    writer = origin.writer(cell=cell.to_record())
    entries = [
        entry
        for path, seed in zip(runs, seeds, strict=True)
        for entry in (_from_runs if holds_runs(path) else _from_directions)(path, cell, seed)
    ]
    for entry in entries:
        if (found := len(np.atleast_2d(entry.direction))) != rank:
            name = cell.calls[0].function if entry.estimator == "direct" else entry.estimator
            raise MethodError(
                f"{name} gave {found} direction(s), and the experiment's rank is {rank}"
            )
    writer.arrays(output, dict(zip(Estimate._fields, zip(*entries, strict=True), strict=True)))


def _from_directions(path: Path, cell: Cell, seed: int) -> Iterator[Estimate]:
    for rung, directions in enumerate(load_arrays(path)[0]["directions"]):
        for call, direction in enumerate(directions):
            yield Estimate(seed, call, 0, rung, 0, "direct", direction)


def _from_runs(path: Path, cell: Cell, seed: int) -> Iterator[Estimate]:
    """Yield NaN from where a run diverged, and where an estimator finds no direction."""
    model, rank = cell.model, cell.rank
    nothing = np.full((rank, model.d) if rank > 1 else model.d, np.nan)
    for rung, ((run, _), n) in enumerate(zip(load_runs(path), model.sizes, strict=True)):
        size = model.held_out_size(n)
        held_out = model.held_out(n, seed) if size else None
        for name in applicable(run.drift_means is not None, size > 0, rank):
            estimator = ESTIMATORS[name]
            used = size if estimator.needs_held_out else 0
            for checkpoint in range(len(run.steps)):
                so_far, direction = at_checkpoints(run, slice(checkpoint + 1)), nothing
                if np.isfinite(so_far.second_moment).all():
                    with suppress(NoDirectionError):
                        direction = (
                            estimator.subspace(so_far, rank)
                            if estimator.subspace and rank > 1
                            else estimator.function(so_far, model.k, held_out)
                        )
                yield Estimate(seed, 0, used, rung, checkpoint, name, direction)
        for name in cell.estimators:  # a user's sees the whole run, once
            own = functions.estimator(name, model.k, rank)
            direction = nothing if run.diverged else as_direction(own(run), name, model.d)
            yield Estimate(seed, 0, 0, rung, len(run.steps) - 1, name, direction)
