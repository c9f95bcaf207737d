"""A data set: its arrays if they are small, or else a recipe from which each job draws them."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CacheError
from ..models.model import MODELS, Model, Problems
from ..store.cells import Cell, parse_words
from ..store.paths import parse_sizes
from ..store.provenance import FIRST_RELEASE
from ..store.storage import load_arrays, load_parameters
from ..streams import checksum
from .origin import Origin


def main(
    origin: Origin, model: list[str], k: int, d: int, n: str, seed: int, store: str, output: str
) -> None:
    kind = MODELS[model[0]]
    options = parse_words(kind.keys, model[1:], {key.name: key.default for key in kind.keys})
    fields: dict[str, Any] = {"k": k, "d": d, **parse_sizes(n), **options}
    data = kind(**fields)
    stored = store == "arrays"
    writer = origin.writer(cell=Cell(data, (), (seed,)).to_record(), stored=stored)
    arrays = {"n": np.array(data.sizes, float), "checksum": checksum(seed, d)}
    if stored:
        arrays |= data.to_arrays(data.draw(seed))
    writer.arrays(output, arrays)


def open_data(path: Path) -> tuple[Model, int, Problems]:
    """Return a file's model, seed and problems. Nothing is read or drawn until one is needed."""
    arrays, parameters = load_arrays(path, only=["checksum"])
    cell = Cell.from_record(parameters["cell"])
    model, (seed,) = cell.model, cell.seeds
    require_same_draws(path, str(arrays["checksum"]) == checksum(seed, model.d))

    @cache
    def source() -> Problems:
        stored = parameters["stored"]
        return model.from_arrays(load_arrays(path)[0], seed) if stored else model.draw(seed)

    return model, seed, lru_cache(maxsize=1)(lambda n: source()(n))


def open_run(path: Path) -> tuple[Cell, str]:
    """Return a run's cell and the version that made it, if its seed still gives the same θ*."""
    record = load_parameters(path)
    cell = Cell.from_record(record["cell"])
    require_same_draws(path, record.get("draws") in (None, checksum(cell.seeds[0], cell.model.d)))
    return cell, record.get("provenance", FIRST_RELEASE)["version"]


def require_same_draws(path: Path, same: bool) -> None:
    if not same:
        raise CacheError(
            f"{path} comes from a NumPy that draws other numbers for its seed, and so another θ*. "
            "Install the NumPy that made it, or delete results/ to start again."
        )
