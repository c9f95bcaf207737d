"""Extract every estimator from a cell's runs, at every checkpoint. θ* is not read here."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from ...curves.engine import Estimate
from ..store import run_files
from ..store.cells import Cell
from . import steps
from .data import require_same_truth
from .writer import Writer

# The file has an array for each of these and for each field of `Estimate`, with an entry for each.
_PLACE = ("seed", "rung", "call")


def estimate(writer: Writer, cell: Cell, runs: list[Path]) -> None:
    entries = []
    for seed, path in zip(cell.seeds, runs, strict=True):
        if cell.model.planted:  # the held-out samples are drawn here
            require_same_truth(path, cell.model, cell.model.checksum(seed))
        rungs = zip(cell.model.sizes, run_files.load(path).values(), strict=True)
        problems = steps.drawn_when_needed(cell.model, seed)
        for rung, (n, outcomes) in enumerate(rungs):
            for call, outcome in enumerate(outcomes):
                found = steps.estimate(cell, outcome, problems, n, seed)
                entries += [(seed, rung, call, *each) for each in found]
    writer.arrays(dict(zip(_PLACE + Estimate._fields, zip(*entries, strict=True), strict=True)))


def by_place(arrays: Mapping[str, np.ndarray]) -> dict[tuple[int, ...], list[Estimate]]:
    """Return the estimates in a file, for each seed, rung and call."""
    found = defaultdict(list)
    for entry in range(len(arrays["seed"])):
        place = tuple(int(arrays[name][entry]) for name in _PLACE)
        found[place].append(Estimate(*(arrays[name][entry] for name in Estimate._fields)))
    return found
