"""The outcomes that other ladders have stored for a data set, a method and a seed.

A rung does not depend on its ladder, since a smaller n is a prefix of a larger.
"""

import glob
import os
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

from ...curves.engine import Outcome
from ...dynamics.run import Run
from ...helpers.errors import CacheError
from ..own.watch import WATCH
from ..store import paths, records, run_files
from ..store.cells import Cell
from ..store.records import Record
from ..store.storage import load_parameters
from .writer import Writer


class Rung(NamedTuple):
    """The outcome of each of a cell's calls at one n, with the record of the file that has it."""

    outcomes: list[Outcome]
    record: Record


class StoredRungs:
    """Finds the rungs of a cell with one seed, as `writer` would write them.

    With `keep_runs`, those of other code will do too.
    """

    def __init__(self, cell: Cell, writer: Writer, keep_runs: bool = False) -> None:
        self._cell, self._writer, self._keep_runs = cell, writer, keep_runs
        self._ranges = {} if os.environ.get(records.FORCED) else _other_ladders(cell)
        self._rungs_in = cache(self._read)

    def at(self, n: int) -> Rung | None:
        """Return a rung that today's code made, or else the newest that is kept."""
        kept = None
        for path, (low, high) in self._ranges.items():
            if low <= n <= high and (rung := self._rungs_in(path).get(n)):
                if rung.record["code"] == self._writer.code:
                    return rung
                kept = kept or rung
        return kept

    def _read(self, path: Path) -> dict[int, Rung]:
        WATCH.ignore(path)
        try:
            record = load_parameters(path)
            rungs = run_files.load(path) if self._is_usable(record) else {}
        except (FileNotFoundError, CacheError):  # it is being made again, or is damaged
            return {}
        ladder = self._cell.model.is_ladder
        lacks_checkpoints = Cell.from_record(record["cell"]).model.is_ladder and not ladder
        return {
            n: Rung(run_files.as_stored(outcomes, end_only=ladder), record)
            for n, outcomes in rungs.items()
            if not (lacks_checkpoints and isinstance(outcomes[0].found, Run))
        }

    def _is_usable(self, record: Record) -> bool:
        cell, other = self._cell, Cell.from_record(record["cell"])
        sizes = {name: getattr(cell.model, name) for name in ("low", "high", "points")}
        kept = self._keep_runs and records.can_be_kept(record)
        return (
            (record["code"] == self._writer.code or kept)
            and replace(other, model=replace(other.model, **sizes)) == cell
            and record["cell"].keys() == cell.to_record().keys()
            and self._writer.has_same_files(record)
            and record.get("draws") == other.model.checksum(cell.seeds[0])
        )


def _other_ladders(cell: Cell) -> dict[Path, tuple[int, int]]:
    """Return the files whose paths differ from the cell's in n alone, with their ranges of n.

    The newest comes first.
    """
    found = []
    own = f"/n={paths.data_wildcards(cell.model)['n']}/"
    for pattern in (paths.RUN, paths.BLOCK_RUN):
        before, _, after = paths.cell_file(pattern, cell).partition(own)
        for path in glob.glob(f"{glob.escape(before)}/n=*/{glob.escape(after)}"):
            sizes = paths.parse_sizes(path.removeprefix(f"{before}/n=").partition("/")[0])
            with suppress(FileNotFoundError):
                found.append((os.path.getmtime(path), Path(path), sizes["low"], sizes["high"]))
    return {path: (low, high) for _, path, low, high in sorted(found, reverse=True)}
