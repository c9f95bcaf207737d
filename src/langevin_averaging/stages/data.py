"""A data set: its arrays if they are small, or else a recipe from which each job draws them."""

import hashlib
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from ..models.problem import Problem
from ..models.sampler import Sampler
from ..models.single_index import SingleIndex, single_index
from ..models.tensor_pca import TensorPCA, draw_noise, plant
from ..pipeline import paths
from ..pipeline.cells import Cell, Data
from ..pipeline.errors import CacheError
from ..pipeline.storage import load_arrays, save_arrays
from ..sphere import hidden_direction
from ..streams import stream

# Gives the problem with the first n samples.
Problems = Callable[[int], Problem]


def main(spec: dict[str, Any], output: str) -> None:
    cell = Cell.from_json(spec["cell"])
    data, (seed,) = cell.data, cell.seeds
    arrays: dict[str, Any] = {"n": np.array(data.sizes, float), "checksum": _checksum(data, seed)}
    if spec["stored"]:
        problems: Callable[[int], Any] = _draw(data, seed)
        if data.link is None:
            arrays["tensors"] = [problems(n).tensor for n in data.sizes]
        else:
            arrays |= {"X": problems(data.high).X, "y": problems(data.high).y}
    save_arrays(output, arrays, spec)


def open_problems(cell: Cell) -> Problems:
    """Return a run job's problems. Nothing is read or drawn until one is asked for."""
    data, (seed,), (path,) = cell.data, cell.seeds, paths.data_files(cell)

    @cache
    def source() -> Problems:
        arrays, _ = load_arrays(path)
        if "X" in arrays:
            return _prefixes(SingleIndex(arrays["X"], arrays["y"], data.link_function()))
        if "tensors" in arrays:
            stored = dict(zip(data.sizes, arrays["tensors"], strict=True))
            # A warm start takes half of a rung, which is not stored.
            return lambda n: TensorPCA(stored[n]) if n in stored else _draw(data, seed)(n)
        if str(arrays["checksum"]) != _checksum(data, seed):
            raise CacheError(
                f"{path} is a recipe that draws other numbers with this NumPy. Install the "
                "pinned environment, or delete the file to rebuild all that depends on it."
            )
        return _draw(data, seed)

    return lru_cache(maxsize=1)(lambda n: source()(n))


def sampler(data: Data, seed: int) -> Sampler:
    if data.noise is None:
        return Sampler(data.d, k=data.k, seed=seed)
    return Sampler(data.d, link=data.link_function(), noise=data.noise, seed=seed)


def _draw(data: Data, seed: int) -> Problems:
    if data.noise is not None:
        return _prefixes(single_index(data.d, data.high, data.link_function(), seed, data.noise)[0])
    noise = draw_noise(data.d, data.k, stream(seed, "noise", data.d))
    return lambda n: plant(hidden_direction(data.d, seed), noise, n)


def _prefixes(whole: SingleIndex) -> Problems:
    return lambda n: whole if n == whole.n else SingleIndex(whole.X[:n], whole.y[:n], whole.link)


def _checksum(data: Data, seed: int) -> str:
    """Hash the start of each random stream: that shows a changed generator at little cost."""
    starts = [
        stream(seed, purpose, data.d).standard_normal(4096, dtype=kind)
        for purpose in ("direction", "inputs", "noise")
        for kind in (np.float32, np.float64)
    ]
    # Half precision forgives a last digit that differs between two machines' maths libraries.
    return hashlib.sha256(np.concatenate(starts).astype(np.float16).tobytes()).hexdigest()
