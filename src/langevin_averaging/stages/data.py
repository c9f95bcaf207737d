"""A data set: its arrays if they are small, or else a recipe from which each job draws them."""

import hashlib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CacheError
from ..models.model import MODELS, Model, Problems
from ..store.cells import Cell, parse_words
from ..store.paths import parse_sizes
from ..store.storage import load_arrays, load_parameters, save_arrays
from ..streams import stream
from .origin import Origin


def main(
    origin: Origin, model: list[str], k: int, d: int, n: str, seed: int, store: str, output: str
) -> None:
    kind = MODELS[model[0]]
    options = parse_words(kind.keys, model[1:], {key.name: key.default for key in kind.keys})
    fields: dict[str, Any] = {"k": k, "d": d, **parse_sizes(n), **options}
    data = kind(**fields)
    arrays = {"n": np.array(data.sizes, float), "checksum": _checksum(d, seed)}
    if stored := store == "arrays":
        arrays |= data.to_arrays(data.draw(seed))
    record = origin.record(cell=Cell(data, (), (seed,)).to_record(), stored=stored)
    save_arrays(output, arrays, record)


def open_data(path: Path) -> tuple[Model, int, Problems]:
    """Return a file's model, seed and problems. Nothing is read or drawn until one is needed."""
    parameters = load_parameters(path)
    cell = Cell.from_record(parameters["cell"])
    model, (seed,) = cell.model, cell.seeds

    @cache
    def source() -> Problems:
        arrays, _ = load_arrays(path)
        if parameters["stored"]:
            return model.from_arrays(arrays, seed)
        if str(arrays["checksum"]) != _checksum(model.d, seed):
            raise CacheError(
                f"{path} is a recipe that draws other numbers with this NumPy. Install the "
                "pinned environment, or delete the file to rebuild all that depends on it."
            )
        return model.draw(seed)

    return model, seed, lru_cache(maxsize=1)(lambda n: source()(n))


def _checksum(d: int, seed: int) -> str:
    """Hash the start of each random stream: that shows a changed generator at little cost."""
    starts = [
        stream(seed, purpose, d).standard_normal(4096, dtype=kind)
        for purpose in ("direction", "inputs", "noise")
        for kind in (np.float32, np.float64)
    ]
    # Half precision forgives a last digit that differs between two machines' maths libraries.
    return hashlib.sha256(np.concatenate(starts).astype(np.float16).tobytes()).hexdigest()
