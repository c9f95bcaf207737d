"""Jobs that take a cell from its data to its scores in one process.

They keep the runs that they make in `block_runs`, and score whatever is stored there anew. So a
job that runs again, after an edit to an estimator or under `keep_runs`, simulates nothing.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from pathlib import Path

from ...curves import columns, search
from ...curves.engine import DIRECT, Row
from ...models.model import Model, Problems
from ..store import paths, records, run_files
from ..store.cells import Cell
from ..store.storage import load_arrays
from . import steps
from .progress import Progress
from .stored_rungs import Rung, StoredRungs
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
        runs = _RunsOfSeed(writer, cell, seed, declared, len(sizes), save_seconds, keep_runs)
        problems = _drawn_when_needed(cell.model.spanning(sizes), seed)
        for n in sizes:
            rows += runs.score(n, problems)
        runs.store()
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
        seed: _RunsOfSeed(writer, cell, seed, declared, _PILOT_RUNGS, save_seconds, keep_runs)
        for seed, declared in zip(cell.seeds, declared_by_seed, strict=True)
    }

    @cache
    def squares(n: int, seed: int) -> dict[str, float]:
        problems = _drawn_when_needed(model.spanning([n]), seed)
        rows = runs[seed].score(n, problems, only=asked.estimators)
        return {row["estimator"]: row.get("least_overlap", 0) ** 2 for row in rows}

    def curve(estimator: str, n: int, seeds: Sequence[int]) -> list[float]:
        found = [squares(n, seed) for seed in seeds]
        # A method may return no run.
        return [each.get(estimator, each.get(DIRECT, 0)) for each in found]

    curves = [partial(curve, estimator) for estimator in asked.estimators]
    least = cell.calls[0].described.least_samples
    leaps = model.is_lazy and cell.calls[0].described.needs_data(cell.calls[0].arguments)
    sizes = search.ladder(curves, cell.seeds, asked.level, model.d, least, model.high, leaps=leaps)
    for each in runs.values():
        each.store()
    writer.arrays({"n": sizes})


def _drawn_when_needed(model: Model, seed: int) -> Problems:
    """A rung that is stored needs no data, and neither does a method that draws its own."""
    data_set = cache(partial(model.draw, seed))
    return lru_cache(maxsize=1)(lambda n: data_set()(n))


class _RunsOfSeed:
    """A cell's runs on one seed. Each is taken from a file if one has it, and else is made."""

    def __init__(
        self,
        job: Writer,
        cell: Cell,
        seed: int,
        declared: list[str],
        rungs: int,
        save_seconds: float,
        keep_runs: bool,
    ) -> None:
        self._job, self._cell, self._seed, self._declared = job, cell, seed, declared
        self._unstored = self._writer(cell.of_seed(seed), f"{job.outputs[0]}.seed={seed}")
        self._stored = StoredRungs(cell.of_seed(seed), self._unstored, keep_runs)
        self._progress = Progress(self._unstored, rungs, save_seconds)

    def score(self, n: int, problems: Problems, only: tuple[str, ...] | None = None) -> list[Row]:
        """Return the rows at one n, of all estimators or `only` of some."""
        cell, seed, rung = self._cell, self._seed, self._rung(n, problems)
        truth, version = cell.model.truth(n, seed), rung.record["provenance"]["version"]
        rows = []
        for call, outcome in enumerate(rung.outcomes):
            estimates = steps.estimate(cell, outcome, n, seed, only)
            rows += steps.score(cell, call, outcome, estimates, n, seed, truth)
        return [row | {"version": version} for row in rows]

    def store(self) -> None:
        """Write the runs that were made here, in a file that is named after their range of n."""
        made = dict(sorted(self._progress.finished.items()))
        if made:
            cell = replace(self._cell.of_seed(self._seed), model=self._cell.model.spanning([*made]))
            writer = self._writer(cell, paths.cell_file(paths.BLOCK_RUN, cell))
            writer.inherited = self._unstored.inherited  # from a side file
            writer.arrays(run_files.to_arrays(made))
            self._job.inherited += writer.inherited
        self._progress.discard()

    def _rung(self, n: int, problems: Problems) -> Rung:
        made = self._progress.finished
        rung = None if n in made else self._stored.at(n)
        if rung is None:
            if n not in made:
                outcomes = steps.run(self._cell, problems, n, self._seed, self._progress)
                self._progress.finish(n, outcomes)
            rung = Rung(made[n], self._unstored.record | self._unstored.about)
        self._job.follow_from(rung.record)
        if rung.record["code"] != self._job.code:
            self._job.record["kept_runs"] = True
        return rung

    def _writer(self, cell: Cell, path: str) -> Writer:
        parameters = {"cell": cell.to_record()}
        writer = Writer(
            cell.run_stage, parameters, [path], planned=self._job.planned, declared=self._declared
        )
        writer.about["draws"] = cell.model.checksum(self._seed)
        return writer
