"""The runs of `la.scaling`: which are finished, which come next, and which an earlier study has.

A search keeps no state. It is replayed from the finished runs until it asks for some that are
missing. So its rungs depend neither on the order in which runs end, nor on when they were made.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from ..helpers.errors import noted
from ..helpers.workers import Workers
from . import repeats, search
from .case import Case
from .engine import Row
from .settings import Setting

# A study's runs, by `LadderRuns.key` and then by n and seed. They are plain values, for a pickle.
Finished = dict[tuple, dict[tuple[int, int], Row]]


class _MissingRunsError(Exception):
    """Stops a search, with the n and the seed of each run that it waits for."""

    def __init__(self, runs: list[tuple[int, int]]) -> None:
        self.runs = runs


class LadderRuns:
    """One setting of a method on one case. Without given `rungs`, it searches for them."""

    def __init__(self, case: Case, setting: Setting, rungs: list[int] | None) -> None:
        self.case, self.setting, self._rungs = case, setting, rungs or []
        keys = [(key, v if isinstance(v, Real) else str(v)) for key, v in case.keys.items()]
        self.key = (tuple(sorted(keys)), case.d, setting.name, *setting.texts.items())
        self.curve = (tuple(sorted(keys)), setting.name, *setting.texts.items())
        self.rows: dict[tuple[int, int], Row] = {}
        self.finished_seeds: set[int] = set()

    @property
    def is_finished(self) -> bool:
        return len(self.finished_seeds) == len(self.case.seeds)

    def call(self, n: int, seed: int) -> "_Call":
        return _Call(self.case, self.setting, n, seed)

    def add(self, n: int, seed: int, row: Row) -> None:
        self.rows[n, seed] = row
        if self._rungs and not self._missing(self._rungs, [seed]):
            self.finished_seeds.add(seed)

    def advance(self) -> list[tuple[int, int]]:
        """Go as far as the finished runs allow, and return the n and seed of those needed next."""
        try:
            self._rungs = self._rungs or self._search()
        except _MissingRunsError as missing:
            return missing.runs
        runs = self._missing(self._rungs, self.case.seeds)
        self.finished_seeds = set(self.case.seeds) - {seed for _, seed in runs}
        return runs

    def table(self) -> Any:
        rows = [self.rows[n, seed] for seed in sorted(self.finished_seeds) for n in self._rungs]
        return self.case.table(self.setting, rows)

    def _search(self) -> list[int]:
        first = self.call(search.first_size(self.case.d), self.case.seeds[0])
        with noted(f"In {first}"):  # the search draws that run's problem, to find its cap
            return self.case.search(self._squares)

    def _missing(self, sizes: Sequence[int], seeds: Iterable[int]) -> list[tuple[int, int]]:
        return [(n, seed) for seed in seeds for n in sizes if (n, seed) not in self.rows]

    def _squares(self, n: int, seeds: Sequence[int]) -> list[float]:
        if runs := self._missing([n], seeds):
            raise _MissingRunsError(runs)
        return [self.rows[n, seed].get("least_overlap", 0) ** 2 for seed in seeds]


@dataclass(frozen=True, eq=False)
class _Call:
    """One run of a ladder. It holds no finished runs, since it may be sent to a worker."""

    case: Case
    setting: Setting
    n: int
    seed: int

    def __call__(self) -> Row:
        return self.case.row(self.setting, self.n, self.seed)

    def __str__(self) -> str:
        label = self.case.label(self.setting)
        return f"{label} at d = {self.case.d}, n = {self.n} and seed {self.seed}"


def finish(ladders: Sequence[LadderRuns], workers: Workers, progress: bool) -> None:
    """Make the missing runs, in rounds. Few ladders run at a time, so Ctrl-C leaves whole ones."""
    from tqdm.auto import tqdm

    checked: set[tuple] = set()

    def check_once(ladder: LadderRuns, call: _Call, row: Row) -> None:
        """Repeat a curve's first run, and if that tells little, also its first telling one."""
        kind = (ladder.curve, repeats.is_telling(row))
        if workers.count > 1 and checked.isdisjoint([kind, (ladder.curve, True)]):
            repeats.check_worker(call, row)
            checked.add(kind)

    total = sum(len(ladder.case.seeds) for ladder in ladders)
    with tqdm(total=total, unit="ladder", disable=not progress) as bar:

        def show_progress() -> None:
            bar.update(sum(len(ladder.finished_seeds) for ladder in ladders) - bar.n)

        while unfinished := [ladder for ladder in ladders if not ladder.is_finished]:
            ladder_of = {
                ladder.call(n, seed): ladder
                for ladder in unfinished[: workers.count]
                for n, seed in ladder.advance()
            }
            show_progress()
            for call, row in workers.as_finished(ladder_of):
                check_once(ladder_of[call], call, row)
                ladder_of[call].add(call.n, call.seed, row)
                show_progress()


def finished(ladders: Iterable[LadderRuns]) -> Finished:
    """Return all their runs. A ladder on the tuning seeds has the key of that on the others."""
    runs: Finished = {}
    for ladder in ladders:
        runs.setdefault(ladder.key, {}).update(ladder.rows)
    return runs


def reuse(earlier: Finished, ladders: Sequence[LadderRuns]) -> None:
    """Give the ladders their earlier runs, if one run of each curve comes out as it did."""
    known = [ladder for ladder in ladders if earlier.get(ladder.key)]
    for curve in dict.fromkeys(ladder.curve for ladder in known):
        at_d = {ladder.case.d: ladder for ladder in known if ladder.curve == curve}
        rows = [row for ladder in at_d.values() for row in earlier[ladder.key].values()]
        row = repeats.best_to_repeat(rows)
        repeats.check_earlier(at_d[row["d"]].call(row["n"], row["seed"]), row)
    for ladder in known:
        ladder.rows = dict(earlier[ladder.key])
        ladder.advance()
