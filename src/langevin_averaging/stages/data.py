"""Data sets, and the truths that only the metrics read."""

from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import CacheError
from ..models.model import Model, Problems
from ..sphere import hidden_direction
from ..store.cells import Cell, parse_model
from ..store.paths import parse_seeds, parse_sizes
from ..store.provenance import FIRST_RELEASE
from ..store.storage import load_arrays, load_parameters
from .origin import Origin


def data(
    origin: Origin, model: list[str], k: int, d: int, n: str, seed: int, store: str, output: str
) -> None:
    """Write a data set's arrays, or a recipe from which each job draws them."""
    source, stored = parse_model(model, k=k, d=d, **parse_sizes(n)), store == "arrays"
    writer = origin.writer(cell=Cell(source, (), (seed,)).to_record(), stored=stored)
    arrays = {"n": np.array(source.sizes, float), "checksum": source.checksum(seed)}
    if stored:
        arrays |= source.to_arrays(source.draw(seed))
    writer.arrays(output, arrays)


def truth(origin: Origin, d: int, seeds: list[str], output: str) -> None:
    """Write θ* for each seed."""
    listed = parse_seeds(seeds)
    arrays = {"seed": listed, "theta_star": [hidden_direction(d, seed) for seed in listed]}
    origin.writer(d=d, seeds=listed).arrays(output, arrays)


def own_truth(
    origin: Origin, model: list[str], k: int, d: int, n: str, seeds: list[str], output: str
) -> None:
    """Write the truth of a user's model, or a data file's held-out rows."""
    own: Any = parse_model(model, k=k, d=d, **parse_sizes(n))
    listed = parse_seeds(seeds)
    writer = origin.writer(cell=Cell(own, (), listed).to_record())
    answers = [own.answers(seed) for seed in listed]
    stacked = {name: _padded([answer[name] for answer in answers]) for name in answers[0]}
    writer.arrays(output, {"seed": listed, **stacked})


def _padded(arrays: list[Any]) -> list[Any]:
    """Fill up with rows of NaN, since seeds may hold out groups of different sizes."""
    if len({np.shape(array) for array in arrays}) == 1:
        return arrays
    most = max(map(len, arrays))
    return [np.concatenate([a, np.full((most - len(a), *a.shape[1:]), np.nan)]) for a in arrays]


def answers_of(arrays: dict[str, np.ndarray], place: int) -> dict[str, Any]:
    """Return one seed's part of a truth's file, without the padding."""
    answer = {name: values[place] for name, values in arrays.items()}
    for label, *others in (("y", "X", "groups"), ("y_fit", "X_fit")) if "y" in answer else ():
        there = np.isfinite(answer[label])
        answer |= {name: answer[name][there] for name in (label, *others)}
    return answer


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
