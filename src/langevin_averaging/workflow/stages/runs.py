"""Run a cell's methods on one data set, at each n."""

from pathlib import Path

from ..store import run_files
from ..store.cells import Cell
from . import steps
from .data import open_data
from .progress import Progress
from .stored_rungs import StoredRungs
from .writer import Writer


def run(writer: Writer, cell: Cell, data: Path, save_seconds: float) -> None:
    model, (seed,) = cell.model, cell.seeds
    problems = open_data(data, model, seed)
    writer.about["draws"] = model.checksum(seed)
    progress = Progress(writer, len(model.sizes), save_seconds)
    stored = StoredRungs(cell, writer)
    for n in model.sizes:
        if n in progress.finished:
            continue
        if rung := stored.at(n):
            writer.follow_from(rung.record)
            progress.finish(n, rung.outcomes)
        else:
            progress.finish(n, steps.run(cell, problems, n, seed, progress))
    writer.arrays(run_files.to_arrays(progress.finished))
    progress.discard()
