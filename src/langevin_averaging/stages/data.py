"""A data set: its arrays, or a recipe from which each job draws them."""

from functools import cache, lru_cache
from pathlib import Path

import numpy as np

from ..errors import CacheError
from ..models.model import MODELS, Model, Problems
from ..store.cells import Cell
from ..store.paths import parse_sizes
from ..store.provenance import FIRST_RELEASE
from ..store.storage import load_arrays, load_parameters
from .origin import Origin


def main(
    origin: Origin, model: list[str], k: int, d: int, n: str, seed: int, store: str, output: str
) -> None:
    data, stored = parse_model(model, k, d, n), store == "arrays"
    writer = origin.writer(cell=Cell(data, (), (seed,)).to_record(), stored=stored)
    arrays = {"n": np.array(data.sizes, float), "checksum": data.checksum(seed)}
    if stored:
        arrays |= data.to_arrays(data.draw(seed))
    writer.arrays(output, arrays)


def parse_model(words: list[str], k: int, d: int, n: str) -> Model:
    return MODELS[words[0]].from_words(words[1:], k=k, d=d, **parse_sizes(n))


def open_data(path: Path) -> tuple[Model, int, Problems]:
    """Return a file's model, seed and problems. Nothing large is read until one is needed."""
    arrays, parameters = load_arrays(path, only=["checksum"])
    cell = Cell.from_record(parameters["cell"])
    model, (seed,) = cell.model, cell.seeds
    require_same_draws(path, model, str(arrays["checksum"]) == model.checksum(seed))

    @cache
    def source() -> Problems:
        stored = parameters["stored"]
        return model.from_arrays(load_arrays(path)[0], seed) if stored else model.draw(seed)

    return model, seed, lru_cache(maxsize=1)(lambda n: source()(n))


def open_run(path: Path, checksum: str | None = None) -> tuple[Cell, str]:
    """Return a run's cell and the version that made it, if its seed still gives the same θ*.

    A user's model is held against `checksum` alone, so that their function need not run again.
    """
    record = load_parameters(path)
    cell = Cell.from_record(record["cell"])
    checksum = cell.model.checksum(cell.seeds[0]) if cell.model.planted else checksum
    require_same_draws(path, cell.model, checksum in (None, record.get("draws", checksum)))
    return cell, record.get("provenance", FIRST_RELEASE)["version"]


def require_same_draws(path: Path, model: Model, same: bool) -> None:
    if not same:
        raise CacheError(model.other_draws(path))
