"""Data sets, and the truths that only the metrics read."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ...helpers.errors import CacheError
from ...models.model import Model, Problems
from ...sphere import hidden_direction
from ..store.cells import Cell
from ..store.storage import load_arrays, load_parameters
from .writer import Writer


def data(writer: Writer, cell: Cell, stored: bool) -> None:
    """Write a data set's arrays if it is `stored`, or else a recipe from which each job draws."""
    model, (seed,) = cell.model, cell.seeds
    arrays = {"n": np.array(model.sizes, float), "checksum": model.checksum(seed)}
    if stored:
        arrays |= model.to_arrays(model.draw(seed))
    writer.record["stored"] = stored
    writer.arrays(arrays)


def truth(writer: Writer, d: int, seeds: list[int]) -> None:
    """Write θ* for each seed."""
    writer.arrays({"seed": seeds, "theta_star": [hidden_direction(d, seed) for seed in seeds]})


def own_truth(writer: Writer, cell: Cell) -> None:
    """Write the truth of a user's model, or a data file's held-out rows."""
    model: Any = cell.model
    answers = [model.answers(seed) for seed in cell.seeds]
    stacked = {name: _padded([answer[name] for answer in answers]) for name in answers[0]}
    writer.arrays({"seed": cell.seeds, **stacked})


def _padded(arrays: list[Any]) -> list[Any]:
    """Fill up with rows of NaN, since seeds may hold out groups of different sizes."""
    if len({np.shape(array) for array in arrays}) == 1:
        return arrays
    most = max(map(len, arrays))
    return [np.concatenate([a, np.full((most - len(a), *a.shape[1:]), np.nan)]) for a in arrays]


def answers_of(arrays: dict[str, np.ndarray], place: int) -> dict[str, Any]:
    """Return one seed's part of a truth's file, without the padding."""
    answer = {name: values[place] for name, values in arrays.items()}
    sides = ("y", "X", "groups"), ("y_fit", "X_fit", "counts_fit")
    for label, *others in sides if "y" in answer else ():
        there = np.isfinite(answer[label])
        answer |= {name: answer[name][there] for name in (label, *others) if name in answer}
    return answer


def open_data(path: Path, model: Model, seed: int) -> Problems:
    """Return the problems of a data set's file. Nothing large is read until one is needed."""
    arrays, record = load_arrays(path, only=["checksum"])
    require_same_draws(path, model, str(arrays["checksum"]) == model.checksum(seed))

    @cache
    def data_set() -> Problems:
        if record["stored"]:
            return model.from_arrays(load_arrays(path)[0], seed)
        return model.draw(seed)

    return lru_cache(maxsize=1)(lambda n: data_set()(n))


def require_same_truth(run: Path, model: Model, checksum: str) -> None:
    """Refuse a run that was made when its seed gave another θ*."""
    require_same_draws(run, model, load_parameters(run).get("draws", checksum) == checksum)


def require_same_draws(path: Path, model: Model, same: bool) -> None:
    if not same and model.uses_plain_seed:
        raise CacheError(
            f"{model.shown_name()} gives another truth now than it gave for {path}: draw all its "
            "random numbers from np.random.default_rng(seed)"
        )
    if not same:
        raise CacheError(
            f"{path} comes from a NumPy that draws other numbers for its seed, and so another θ*. "
            "Install the NumPy that made it, or delete results/ to start again."
        )
