"""A user's data file as a model."""

import json
import warnings
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ...helpers.errors import CacheError, ConfigError
from ...measured import held_out
from ...measured.repeats import clusters
from ...measured.whitening import standardise
from ...models.model import Problems
from ...models.single_index import LINK, LinkedModel, SingleIndex
from ..store import fingerprint
from .files import FOLDERS


@dataclass(frozen=True, kw_only=True)
class FileModel(LinkedModel):
    """A table. The seed holds a quarter of its rows out, and the others are standardised.

    Repeats and groups stay on one side, so a few more rows may be held out than `high` leaves.

    Attributes:
        source: the file, as the config names it.
        target: the label's column.
        read: the reader's options, as JSON.
        roles: the keys for its columns, such as `ignore` and `groups`, as JSON, if any is given.
        clustered: the number of clusters, if some rows must stay together. Runs on another split
            are so not kept.
        digest: of the file's bytes, so that a changed file makes its results stale.
    """

    name = "file"
    keys = (LINK,)
    planted = False
    is_file = True

    source: str
    target: str = ""
    read: str = "{}"
    roles: str | None = None
    clustered: int | None = None
    digest: str = ""

    def folders(self) -> list[str]:
        reading = "".join(
            f"+{text}" for text in (self.read, self.roles) if text not in ("{}", None)
        )
        return [f"{self.source}+link={self.link}+label={self.target}{reading}"]

    def shown_name(self) -> str:
        return f"file:{self.source}"

    def remarks(self) -> list[str]:
        rows, d, _, notes = _summary(*self._file())
        read = f"{self.source} has {rows:,} rows and {d} features."
        return [*super().remarks(), read, *(f"Warning: {note}." for note in notes)]

    def draw(self, seed: int) -> Problems:
        table, together = _table(*self._file())
        data = held_out.split(table.X.to_numpy(), table.y.to_numpy(), together, seed).data
        problem = SingleIndex(data.X, data.y, self.sigma, check=False)
        return lambda n: problem

    def truth(self, n: int, seed: int) -> None:
        return None

    def answers(self, seed: int) -> dict[str, Any]:
        """Return the held-out rows that estimates are judged on, which no method is given."""
        table, together = _table(*self._file())
        for note in _notes(self.source, table):
            warnings.warn(note, stacklevel=1)
        rows = held_out.rows_to_score_on(table.X.to_numpy(), table.y.to_numpy(), together, seed)
        names = {"columns": list(table.X.columns), "label": table.y.name}
        return rows | names | {"dropped_rows": table.dropped}

    def _file(self) -> tuple[Path, str, str, str, str | None]:
        if fingerprint.of_file(path := _find(self.source)) != self.digest:
            raise CacheError(f"{path} has changed since this job was planned: run snakemake again")
        return path, self.digest, self.target, self.read, self.roles


class _Summary(NamedTuple):
    rows: int
    d: int
    clustered: int | None
    notes: list[str]


def sizes_of(source: str, target: str, read: str, roles: str | None = None) -> dict[str, Any]:
    """Return the fields of a `FileModel` that its file decides."""
    digest = fingerprint.of_file(path := _find(source))
    rows, d, clustered, _ = _summary(path, digest, target, read, roles)
    used = held_out.most_used(rows)
    return {"d": d, "low": used, "high": used, "clustered": clustered, "digest": digest}


def _find(name: str) -> Path:
    for folder in FOLDERS:
        if (path := folder / Path(name).expanduser()).is_file():
            return path
    raise ConfigError(f"there is no file {name!r} beside the config or in the working folder")


@lru_cache(maxsize=1)
def _table(path: Path, digest: str, label: str, read: str, roles: str | None) -> tuple[Any, Any]:
    """Return the table, and a number for each row that those share which must stay together."""
    from ...measured.data_file import Roles, read_table  # pandas is slow to import

    table = read_table(path, label, json.loads(read), Roles(**json.loads(roles or "{}")))
    return table, clusters(table.X.to_numpy(), table.groups)


@cache
def _summary(path: Path, *reading: Any) -> _Summary:
    """Read the file before any job, so that a fault in it costs nothing."""
    table, together = _table.__wrapped__(path, *reading)
    (rows, d), largest = standardise(table.X, table.y).X.shape, np.bincount(together).max()
    if rows < 8 or held_out.most_used(rows) <= d:
        raise ValueError(f"{path.name} has too few rows, {rows}, to hold a quarter of them out")
    if d < 2:
        raise ValueError(f"{path.name} has one feature, so there is no direction to find")
    if 2 * largest > rows:
        raise ValueError(
            f"{largest:,} of the {rows:,} rows of {path.name} are one group, or have equal "
            "inputs, so that a quarter cannot be held out"
        )
    return _Summary(
        rows, d, int(together.max()) + 1 if largest > 1 else None, _notes(path.name, table)
    )


def _notes(name: str, table: Any) -> list[str]:
    from ...measured.columns import row_counters

    total = len(table.y) + table.dropped
    dropped = f"{table.dropped:,} of the {total:,} rows of {name} lack a value, and are left out"
    return ([dropped] if table.dropped else []) + [
        f"the column {column!r} of {name} seems to number the rows: list it under `ignore`"
        for column in row_counters(table.X)
    ]
