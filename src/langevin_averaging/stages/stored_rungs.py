"""The results that other ladders have stored for a run's data set, method and seed.

A rung does not depend on its ladder, since a smaller n is a prefix of a larger.
"""

import glob
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ..dynamics.run import HISTORY
from ..errors import CacheError
from ..own import files
from ..store import paths
from ..store.cells import Cell
from ..store.records import FORCED
from ..store.storage import load_arrays, load_parameters
from .origin import Writer


def stored_rungs(writer: Writer) -> dict[int, dict[str, Any]]:
    """Return the arrays at each n of the writer's run that a current file already holds."""
    cell = Cell.from_record(writer.record["cell"])
    found: dict[int, dict[str, Any]] = {}
    for path in () if os.environ.get(FORCED) else _other_ladders(cell):
        files.WATCH.ignore(path)
        with suppress(FileNotFoundError, CacheError):  # it is being made again, or is damaged
            record = load_parameters(path)
            other = Cell.from_record(record["cell"]).model
            wanted = set(other.sizes) & set(cell.model.sizes) - found.keys()
            if not (wanted and _is_current(record, writer, cell)):
                continue
            arrays = load_arrays(path)[0]
            if other.is_ladder and not cell.model.is_ladder and "means" in arrays:
                continue  # it has no checkpoints
            del arrays["n"]
            for name in arrays.keys() & HISTORY if cell.model.is_ladder else ():
                arrays[name] = arrays[name][:, -1:]
            for n in wanted:
                found[n] = {name: array[other.sizes.index(n)] for name, array in arrays.items()}
            writer.inherited.append(record.get("own_files", {}))
    return found


def _other_ladders(cell: Cell) -> list[Path]:
    """Return the newest first, and none whose range of n misses the cell's."""
    found = []
    for pattern in (paths.RUN, paths.BLOCK_RUN):
        own = f"/n={paths.data_wildcards(cell.model)['n']}/"
        before, _, after = paths.seed_files(pattern, cell)[0].partition(own)
        for path in glob.glob(f"{glob.escape(before)}/n=*/{glob.escape(after)}"):
            sizes = paths.parse_sizes(path[len(before) + 3 : -len(after) - 1])
            if sizes["low"] <= cell.model.high and cell.model.low <= sizes["high"]:
                with suppress(FileNotFoundError):
                    found.append((os.path.getmtime(path), Path(path)))
    return [path for _, path in sorted(found, reverse=True)]


def _is_current(record: dict[str, Any], writer: Writer, cell: Cell) -> bool:
    other = Cell.from_record(record["cell"])
    sizes = {name: getattr(cell.model, name) for name in ("low", "high", "points")}
    return (
        record["code"] == writer.record["code"]
        and replace(other, model=replace(other.model, **sizes)) == cell
        and files.unchanged(record.get("own_files", {}))
        and record["draws"] == other.model.checksum(cell.seeds[0])
    )
