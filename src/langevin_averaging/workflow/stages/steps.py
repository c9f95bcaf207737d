"""The engine's three steps, for a config's cell at one n and one seed.

The stages `run`, `estimate` and `metrics` take one step each, with files between them. A block
and a pilot take all three in one process.
"""

from collections.abc import Sequence
from functools import cache, lru_cache, partial

import numpy as np

from ...curves import columns, decisions, engine
from ...curves.engine import Estimate, Outcome, Row
from ...dynamics.run import Run
from ...estimators import ON_REQUEST, applicable_to
from ...helpers.warning_hooks import naming_run
from ...method import JobInputs
from ...models.model import Model, Problems
from ..own import functions
from ..own.watch import WATCH
from ..store import paths, run_files
from ..store.cells import Cell
from .progress import Progress


def drawn_when_needed(model: Model, seed: int) -> Problems:
    """A rung that is stored needs no data, and neither does a method that draws its own."""
    data_set = cache(partial(model.draw, seed))
    return lru_cache(maxsize=1)(lambda n: data_set()(n))


def run(cell: Cell, problems: Problems, n: int, seed: int, progress: Progress) -> list[Outcome]:
    """Return the outcome of each of the cell's calls."""
    given = JobInputs(cell.model, problems, n, seed, progress if cell.dynamics else None)
    outcomes = []
    for call in cell.calls:
        method = call.described.bind(given, call.arguments_at(n))  # it draws the data, untimed
        setting = f"{paths.model_part(cell.model)}/k={cell.model.k}/{paths.run_part([call])}"
        with progress.running(n) as earlier_seconds, naming_run(cell.model.d, n, setting):
            name = call.function or call.method
            outcome = engine.run(method, name, cell.model.d, searching=bool(cell.search))
        outcomes.append(outcome._replace(seconds=earlier_seconds + outcome.seconds))
    return run_files.as_stored(outcomes, end_only=cell.model.is_ladder)


def estimate(
    cell: Cell,
    outcome: Outcome,
    problems: Problems,
    n: int,
    seed: int,
    only: Sequence[str] | None = None,
) -> list[Estimate]:
    """Return all the package's estimators that apply, or `only` some, and the cell's own."""
    model, rank = cell.model, cell.rank
    names, held_out, data = [], None, None
    if isinstance(outcome.found, Run):
        size = model.held_out_size(n)
        names = list(applicable_to(outcome.found, model.k, size > 0, rank))
        names = [name for name in names if only is None or name in only]
        if asked := [name for name in cell.estimators if name in ON_REQUEST]:
            names, data = [*names, *asked], problems(n)
        if "auto" in names:
            held_out = engine.HeldOut(model.held_out(n, seed), size)
    own = {name: partial(_own_estimate, name, model.k, rank) for name in cell.own_estimators}
    found = engine.estimates(
        outcome, names, k=model.k, rank=rank, held_out=held_out, data=data, own=own
    )
    for each in found:
        name = cell.calls[0].function if each.estimator == engine.DIRECT else each.estimator
        decisions.require_rank(str(name), each.direction, rank, is_asked=True)
    return found


def score(
    cell: Cell,
    call: int,
    outcome: Outcome,
    estimates: list[Estimate],
    n: int,
    seed: int,
    truth: np.ndarray | None,
) -> list[Row]:
    """Return a row for each estimate, of the call at this place in the cell."""
    made = cell.calls[call]
    fresh = not made.described.needs_data(made.arguments)
    rows = engine.score(outcome, estimates, truth, k=cell.model.k, rank=cell.rank, n=n, fresh=fresh)
    place = columns.of_model(cell.model) | {"n": n, "seed": seed, "call": call}
    return [row | place for row in rows]


def _own_estimate(name: str, k: int, rank: int, run: Run) -> object:
    with WATCH.estimating():
        return functions.estimator(name, k, rank)(run)
