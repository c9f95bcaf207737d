"""The files that experiments declare under `inputs`, for each job that calls a user's function."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from ...helpers.errors import KeyedError
from ..own import files, sources
from ..store import paths
from ..store.cells import Call, Cell

_Reader = tuple[str, tuple[Call, ...], tuple[str, ...]]  # a model, its calls and own estimators


class Declared:
    """Experiments share jobs, so a job gets the `inputs` of each experiment that asks for it.

    Args:
        inputs: those of each experiment, with {d} and {seed} still in them.
        cells: those of each experiment.
    """

    def __init__(self, inputs: Mapping[str, list[str]], cells: Mapping[str, list[Cell]]) -> None:
        self._inputs, self._cells = inputs, cells
        self._places: dict[_Reader, dict[str, set[tuple[int, int]]]] = defaultdict(dict)
        for name in cells:
            for cell in cells[name]:
                places = {(cell.model.d, seed) for seed in cell.seeds}
                run, data = replace(cell, estimators=()), Cell(cell.model, (), cell.seeds)
                for each in (cell, run, data):
                    if each.functions or each.estimators:
                        self._places[_reader(each)].setdefault(name, set()).update(places)

    def of(self, cell: Cell) -> list[str]:
        """Return the names of the files that the user's functions in a cell may read."""
        # A path that is asked for by hand may have a setting, a d or a seed of no experiment.
        of_model = self._places.get(_reader(Cell(cell.model, (), ())), {})
        experiments, d = self._places.get(_reader(cell), of_model), cell.model.d
        names = set()
        for seed in cell.seeds:
            asking = [name for name in experiments if (d, seed) in experiments[name]]
            for name in asking or experiments:
                names |= {filled(text, d, seed) for text in self._inputs[name]}
        return sorted(names)

    def missing(self, experiment: str) -> list[str]:
        """Return those of an experiment's files that a user's rule has yet to make."""
        names = {
            filled(text, cell.model.d, seed)
            for text in self._inputs[experiment]
            for cell in self._cells[experiment]
            for seed in cell.seeds
        }
        return sorted(name for name in names if not os.path.exists(located(name)))


def filled(text: str, d: int, seed: int) -> str:
    return os.path.normpath(os.path.expanduser(text.format(d=d, seed=seed)))


def located(name: str) -> str:
    """Return a file's path for Snakemake. One that is nowhere yet belongs in the working folder."""
    places = [name, *(str(folder / name) for folder in files.FOLDERS)]
    return next(filter(os.path.exists, places), name)


def check(inputs: list[str] | None, cells: Iterable[Cell]) -> None:
    """Refuse an experiment whose results could go stale unseen, or would be stale at once."""
    functions = {name for cell in cells for name in (*cell.functions, *cell.own_estimators)}
    if inputs is None:
        for module in sorted({name.split(":")[0] for name in functions}):
            for source in sources.reached_from(module):
                if reader := sources.unheard_reader(source):
                    raise KeyedError(
                        "inputs",
                        f"{files.name_of(source)} uses {reader}, and Python cannot tell which "
                        "files that depends on. List the files or folders that the experiment's "
                        "functions read, as in `inputs: [data/weights.h5]`, or give `inputs: []` "
                        "if there are none",
                    )
    elif inputs and not functions:
        raise KeyedError("inputs", "the experiment has no function of yours that could read them")
    for text in inputs or ():
        folder = Path(located(filled(text, d=0, seed=0))).resolve()
        if Path("results").resolve().is_relative_to(folder):
            raise KeyedError("inputs", f"{text} holds all results, so they would never be current")


def _reader(cell: Cell) -> _Reader:
    return paths.model_part(cell.model), cell.calls, cell.estimators
