"""A user's data file as a model."""

import json
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from .. import fingerprint, streams
from ..errors import CacheError, ConfigError, MethodError
from ..models.model import Problems
from ..models.single_index import LINK, LinkedModel, SingleIndex
from ..models.whitening import standardise
from . import data_file
from .files import FOLDERS


@dataclass(frozen=True, kw_only=True)
class FileModel(LinkedModel):
    """A table. The seed holds a quarter of its rows out, and the others are standardised.

    Attributes:
        source: the file, as the config names it.
        target: the label's column.
        read: the reader's options, as JSON.
        digest: of the file's bytes, so that a changed file makes its results stale.
    """

    name = "file"
    keys = (LINK,)
    planted = False

    source: str
    target: str = ""
    read: str = "{}"
    digest: str = ""

    def folders(self) -> list[str]:
        reading = f"+{self.read}" if self.read != "{}" else ""
        return [f"{self.source}+link={self.link}+label={self.target}{reading}"]

    def shown_name(self) -> str:
        return f"file:{self.source}"

    def draw(self, seed: int) -> Problems:
        data = self._split(seed)[0]
        problem = SingleIndex(data.X, data.y, self.sigma, check=False)
        return lambda n: problem

    def answers(self, seed: int) -> dict[str, Any]:
        """Return the held-out rows that estimates are judged on, which no method is given."""
        data, X, y = self._split(seed)
        white = {"X": data.transform(X, y)[0], "y": y.to_numpy(float), "columns": data.columns}
        return white | {"to_original": data.to_original(np.eye(self.d)), "label": self.target}

    def _split(self, seed: int) -> tuple[Any, Any, Any]:
        """Return the standardised training rows, and the others as they are."""
        path = _find(self.source)
        if fingerprint.of_file(path) != self.digest:
            raise CacheError(f"{path} has changed since this job was planned: run snakemake again")
        X, y = _table(path, self.digest, self.target, self.read)
        order = streams.stream(seed, "held_out", self.d).permutation(len(y))
        used, held_out = np.sort(order[: self.high]), np.sort(order[self.high :])
        try:
            return standardise(X.iloc[used], y.iloc[used]), X.iloc[held_out], y.iloc[held_out]
        except ValueError as error:
            raise MethodError(
                f"{self.source}, in the rows that seed {seed} uses: {error}"
            ) from None


def sizes_of(source: str, target: str, read: str) -> dict[str, Any]:
    """Return the fields of a `FileModel` that its file decides."""
    digest = fingerprint.of_file(path := _find(source))
    rows, d = _shape(path, digest, target, read)
    return {"d": d, "low": rows - rows // 4, "high": rows - rows // 4, "digest": digest}


def _find(name: str) -> Path:
    for folder in FOLDERS:
        if (path := folder / Path(name).expanduser()).is_file():
            return path
    raise ConfigError(f"there is no file {name!r} beside the config or in the working folder")


@lru_cache(maxsize=1)
def _table(path: Path, digest: str, label: str, read: str) -> tuple[Any, Any]:
    return data_file.read_table(path, label, json.loads(read))


@cache
def _shape(path: Path, digest: str, label: str, read: str) -> tuple[int, int]:
    """Read the file before any job, so that a fault in it costs nothing."""
    X, y = _table.__wrapped__(path, digest, label, read)
    standardise(X, y)
    if len(X) < 8 or len(X) - len(X) // 4 <= X.shape[1]:
        raise ValueError(f"{path.name} has too few rows, {len(X)}, to hold a quarter of them out")
    return X.shape
