"""Extract every estimator from a cell's runs, at every checkpoint. θ* is not read here."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from .. import estimators
from ..dynamics.run import at_checkpoints
from ..errors import NoDirectionError
from ..models.model import Model
from ..store.run_files import load_runs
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


def main(origin: Origin, runs: list[Path], output: str) -> None:
    cells = [open_run(path)[0] for path in runs]
    whole = replace(cells[0], seeds=tuple(cell.seeds[0] for cell in cells))
    writer = origin.writer(cell=whole.to_record())
    entries = [
        entry
        for path, cell in zip(runs, cells, strict=True)
        for entry in (_from_runs if cell.dynamics else _from_directions)(
            path, cell.model, *cell.seeds
        )
    ]
    columns = dict(zip(Estimate._fields, zip(*entries, strict=True), strict=True))
    writer.arrays(output, columns)


def _from_directions(path: Path, model: Model, seed: int) -> Iterator[Estimate]:
    for rung, directions in enumerate(load_arrays(path)[0]["directions"]):
        for call, direction in enumerate(directions):
            yield Estimate(seed, call, 0, rung, 0, "direct", direction)


def _from_runs(path: Path, model: Model, seed: int) -> Iterator[Estimate]:
    """Yield NaN from where a run diverged, and where an estimator finds no direction."""
    for rung, ((run, _), n) in enumerate(zip(load_runs(path), model.sizes, strict=True)):
        size = model.held_out_size(n)
        held_out = model.held_out(n, seed) if size else None
        for name in estimators.applicable(run.drift_means is not None, size > 0):
            estimator = estimators.ESTIMATORS[name]
            used = size if estimator.needs_held_out else 0
            for checkpoint in range(len(run.steps)):
                so_far = at_checkpoints(run, slice(checkpoint + 1))
                direction = np.full(model.d, np.nan)
                if np.isfinite(so_far.second_moment).all():
                    with suppress(NoDirectionError):
                        direction = estimator.function(so_far, model.k, held_out)
                yield Estimate(seed, 0, used, rung, checkpoint, name, direction)
