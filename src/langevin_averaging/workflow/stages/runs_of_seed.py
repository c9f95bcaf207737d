"""The runs that a block or a pilot needs on one seed, and their file in `block_runs`."""

from dataclasses import replace

from ...models.model import Problems
from ..store import paths, run_files
from ..store.cells import Cell
from ..store.records import Record
from . import steps
from .progress import Progress
from .stored_rungs import Rung, StoredRungs
from .writer import Writer


class RunsOfSeed:
    """Takes each run from a file if one has it, and else makes it.

    Args:
        cell: that of the one seed.
        job: the job's writer, which is only read here. The runs have a writer of their own.
        rungs: about how many there will be, for the reports of progress.
    """

    def __init__(
        self,
        cell: Cell,
        job: Writer,
        declared: list[str],
        rungs: int,
        save_seconds: float,
        keep_runs: bool,
    ) -> None:
        self._cell, (self._seed,) = cell, cell.seeds
        # Their file is named after their range of n, so until the end this name stands in for it.
        name, parameters = f"{job.outputs[0]}.seed={self._seed}", {"cell": cell.to_record()}
        self._writer = Writer(cell.run_stage, parameters, [name], (), job.planned, declared)
        self._writer.about["draws"] = cell.model.checksum(self._seed)
        self._stored = StoredRungs(cell, self._writer, keep_runs)
        self._progress = Progress(self._writer, rungs, save_seconds)
        self._taken_from: list[Record] = []

    def at(self, n: int, problems: Problems) -> Rung:
        made = self._progress.finished
        if n not in made:
            if rung := self._stored.at(n):
                self._taken_from.append(rung.record)
                return rung
            self._progress.finish(n, steps.run(self._cell, problems, n, self._seed, self._progress))
        return Rung(made[n], self._writer.record | self._writer.about)

    def store(self) -> list[Record]:
        """Write the runs that were made here. Return the records of all files that gave a run."""
        written = []
        if made := dict(sorted(self._progress.finished.items())):
            cell = replace(self._cell, model=self._cell.model.spanning(list(made)))
            path = paths.cell_file(paths.BLOCK_RUN, cell)
            written = [self._writer.arrays(run_files.to_arrays(made), path, cell=cell.to_record())]
        self._progress.discard()
        return self._taken_from + written
