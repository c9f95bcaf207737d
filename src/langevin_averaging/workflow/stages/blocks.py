"""Jobs that take a cell from its data to its scores in one process.

They keep the runs that they make in `block_runs`, and score whatever is stored there anew. So a
job that runs again, after an edit to an estimator or under `keep_runs`, simulates nothing.
"""

from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path

from ...curves import columns, decisions, search
from ...curves.engine import DIRECT, Row
from ...models.model import Problems
from ..store import records
from ..store.cells import Cell
from ..store.storage import load_arrays
from . import steps
from .runs_of_seed import RunsOfSeed
from .stored_rungs import Rung
from .writer import Writer

_PILOT_RUNGS = 12  # about as many as a search tries on one seed


def block(
    writer: Writer,
    cell: Cell,
    save_seconds: float,
    keep_runs: bool,
    declared_by_seed: list[list[str]],
    rungs: list[Path],
) -> None:
    """Write the metrics of a block of seeds. `rungs` holds the pilot's file, if n is auto."""
    sizes = load_arrays(rungs[0])[0]["n"].tolist() if rungs else cell.model.sizes
    rows = []
    for seed, declared in zip(cell.seeds, declared_by_seed, strict=True):
        runs = RunsOfSeed(cell.of_seed(seed), writer, declared, len(sizes), save_seconds, keep_runs)
        problems = steps.drawn_when_needed(cell.model.spanning(sizes), seed)
        for n in sizes:
            rows += _scores(cell, runs.at(n, problems), problems, n, seed)
        _follow_from(writer, runs)
    writer.about["estimates"] = records.lineage(writer.record)
    writer.table(columns.table(rows, columns.of_model(cell.model)))


def pilot(
    writer: Writer,
    cell: Cell,
    save_seconds: float,
    keep_runs: bool,
    declared_by_seed: list[list[str]],
) -> None:
    """Search for the rungs of `n: auto`, on the first few seeds."""
    model, asked = cell.model, cell.search
    assert asked
    runs = {
        seed: RunsOfSeed(
            cell.of_seed(seed), writer, declared, _PILOT_RUNGS, save_seconds, keep_runs
        )
        for seed, declared in zip(cell.seeds, declared_by_seed, strict=True)
    }

    @cache
    def squares(n: int, seed: int) -> dict[str, float]:
        problems = steps.drawn_when_needed(model.spanning([n]), seed)
        rows = _scores(
            cell, runs[seed].at(n, problems), problems, n, seed, only=(*asked.estimators, "last")
        )
        return {row["estimator"]: row.get("least_overlap", 0) ** 2 for row in rows}

    def curve(estimator: str, n: int, seeds: Sequence[int]) -> list[float]:
        found = [squares(n, seed) for seed in seeds]
        # A method may return no run, or one without moments, which counts by its last iterate.
        return [each.get(estimator, each.get(DIRECT, each.get("last", 0))) for each in found]

    curves = [partial(curve, estimator) for estimator in asked.estimators]
    least = cell.calls[0].described.least_samples
    needs_data = cell.calls[0].described.needs_data(cell.calls[0].arguments)
    leaps = decisions.leaps(model.abilities, needs_data)
    sizes = search.ladder(curves, cell.seeds, asked.level, model.d, least, model.high, leaps=leaps)
    for each in runs.values():
        _follow_from(writer, each)
    writer.arrays({"n": sizes})


def _scores(
    cell: Cell, rung: Rung, problems: Problems, n: int, seed: int, only: Sequence[str] | None = None
) -> list[Row]:
    """Return the rows at one n, of all estimators or `only` of some."""
    truth, version = cell.model.truth(n, seed), rung.record["provenance"]["version"]
    rows = []
    for call, outcome in enumerate(rung.outcomes):
        estimates = steps.estimate(cell, outcome, problems, n, seed, only)
        rows += steps.score(cell, call, outcome, estimates, n, seed, truth)
    return [row | {"version": version} for row in rows]


def _follow_from(job: Writer, runs: RunsOfSeed) -> None:
    """Store a seed's new runs, and note in the job's record which files it has scored."""
    for record in runs.store():
        job.follow_from(record)
        if record["code"] != job.code:
            job.record["kept_runs"] = True
