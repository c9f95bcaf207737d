"""What a rule asks about a job, given its wildcards: arguments, code, cost and priority."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..claims import STUDIES
from ..config import plugins
from ..cost import Cost
from ..errors import ConfigError
from ..method import METHODS, Dynamics
from ..models.model import Model
from ..store import paths
from ..store.cells import Call, Cell
from ..store.fingerprint import file_of, fingerprint, package_file
from ..store.storage import canonical_json
from . import costs
from .plan import Plan


@dataclass(frozen=True)
class Job:
    """`arguments` are those of its command that its wildcards do not spell out."""

    code: str
    cost: Cost
    inputs: tuple[str, ...] = ()
    priority: int = 0
    arguments: dict[str, Any] = field(default_factory=dict)

    @property
    def stamp(self) -> str:
        """An empty file named after the code, and an input of the job.

        Snakemake forgets parameters when its own folder is lost, as when results are copied.
        A new stamp is then still newer than the stale outputs.
        """
        return paths.CODE.format(code=self.code)


@cache
def _code(*modules: str, files: frozenset[Path] = frozenset()) -> str:
    return fingerprint([*map(package_file, modules), *files])


@cache
def _files(model: type[Model], calls: tuple[Call, ...] = ()) -> frozenset[Path]:
    """Return the files that a stage reaches by name, and not by an import."""
    files = [file_of(model)]
    for call in calls:
        own = call.function and plugins.source_files(call.function)
        files += own or ([] if call.function else [file_of(type(METHODS[call.method]))])
    return frozenset(files)


def _described(cells: Iterable[Cell]) -> frozenset[Path]:
    """Return the files that describe these cells' models and built-in methods."""
    built_in = [(c.model, tuple(call for call in c.calls if not call.function)) for c in cells]
    return frozenset().union(*(_files(type(model), calls) for model, calls in built_in))


class Jobs:
    """One method for each rule. Its arguments are the rule's wildcards.

    Numbers are read from the wildcards, so a path with another d, k, n, eps, T or seed can be
    asked for directly. Parts that a path only abbreviates are looked up in the config.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._models: dict[str, Model] = {}
        self._calls: dict[str, tuple[Call, ...]] = {}
        self._seeds: dict[str, tuple[int, ...]] = {}
        self._priorities: dict[Any, int] = {}
        # Earlier experiments come first, so the paper's figures do not wait for the rest.
        for priority, name in enumerate(reversed(plan.cells), start=1):
            self._priorities[name] = priority
            for cell in plan.cells[name]:
                self._models[paths.model_part(cell.model)] = cell.model
                self._calls[paths.run_part(cell.calls)] = cell.calls
                self._seeds[paths.seeds_part(cell.seeds)] = cell.seeds
                self._priorities[cell.model] = self._priorities[cell.model, cell.calls] = priority

    def truth(self, d: str, seeds: str) -> Job:
        listed = self.seeds(seeds)
        cost, arguments = costs.truth_job(int(d), len(listed)), {"seeds": paths.seed_ranges(listed)}
        return Job(_code("stages.truth"), cost, (), len(self.plan.cells), arguments)

    def data(self, seed: str, **sizes: str) -> Job:
        model = self._model(**sizes)
        stored = self.plan.is_stored(model)
        words = [f"{name}={paths.spell(value)}" for name, value in model.options.items()]
        arguments = {"model": [model.name, *words], "store": "arrays" if stored else "recipe"}
        code = _code("stages.data", files=_files(type(model)))
        return Job(
            code, costs.data_job(model, stored), (), self._priorities.get(model, 0), arguments
        )

    def langevin(self, options: str, eps: str, T: str, **others: str) -> Job:
        return self.run(f"langevin/{options}/eps={eps}/T={T}", **others)

    def sgd(self, options: str, lr: str, steps: str, **others: str) -> Job:
        return self.run(f"sgd/{options}/lr={lr}/steps={steps}", **others)

    def dynamics(self, **wildcards: str) -> Job:
        return self.run(**wildcards)

    def direct(self, methods: str, **others: str) -> Job:
        return self.run(f"direct/{methods}", **others)

    def run(self, run: str, seed: str, **sizes: str) -> Job:
        cell = Cell(self._model(**sizes), self._run_calls(run), (int(seed),))
        stage = "dynamics" if cell.dynamics else "direct"
        code = _code(f"stages.{stage}", files=_files(type(cell.model), cell.calls))
        cost = self.plan.run_cost(replace(cell, seeds=()))
        job = self._cell_job(code, cell, cost, paths.seed_files(paths.DATA, cell))
        return replace(job, arguments={"calls": [call.to_text() for call in cell.calls]})

    def estimate(self, **wildcards: str) -> Job:
        cell = self._cell(**wildcards)
        code = _code("stages.estimate", files=_files(type(cell.model)))
        cost = costs.estimate_job(cell, self.plan.run_cost(cell))
        return self._cell_job(code, cell, cost, paths.seed_files(paths.RUN, cell))

    def metrics(self, **wildcards: str) -> Job:
        cell = self._cell(**wildcards)
        inputs = [paths.cell_file(pattern, cell) for pattern in (paths.ESTIMATES, paths.TRUTH)]
        code = _code("stages.metrics", files=_described([cell]))
        cost = costs.metrics_job(cell, self.plan.run_cost(cell))
        return self._cell_job(code, cell, cost, [*inputs, *paths.seed_files(paths.RUN, cell)])

    def tables(self, experiment: str) -> Job:
        grid = canonical_json(self._experiment(experiment).canonical("figure", "caption"))
        inputs = [paths.cell_file(paths.METRICS, cell) for cell in self.plan.cells[experiment]]
        return self._experiment_job(["stages.tables"], experiment, inputs, grid=grid)

    def thresholds(self, experiment: str) -> Job:
        self._experiment(experiment)
        inputs = [paths.table(experiment, "metrics")]
        return self._experiment_job(["stages.thresholds"], experiment, inputs)

    def figure(self, experiment: str) -> Job:
        self._experiment(experiment)
        kind, inputs = self.plan.figure_kinds[experiment], self.plan.tables(experiment)
        modules = ["stages.figure", f"plots.{kind}"]
        return self._experiment_job(modules, experiment, inputs, kind=kind)

    def combine(self) -> Job:
        inputs = [paths.table(name, "metrics") for name in self.plan.cells]
        inputs += [paths.table(name, "exponents") for name in self.plan.ladders]
        return Job(_code("stages.combine"), self.plan.table_cost(*self.plan.cells), tuple(inputs))

    def study(self, study: str, effort: str, seed: str) -> Job:
        return Job(_code("stages.study", f"claims.{study}"), costs.study_job(float(effort)))

    def study_figure(self, study: str) -> Job:
        inputs = (self.plan.study_files()[study],)
        return Job(_code("stages.study_figure"), costs.table_job(0), inputs)

    def claims(self) -> Job:
        inputs = (*self.plan.study_files().values(), paths.ALL_EXPONENTS)
        code = _code("stages.claims", *(f"claims.{study}" for study in STUDIES))
        return Job(code, costs.table_job(0), inputs)

    def summary(self) -> Job:
        inputs = (paths.ALL_METRICS, paths.ALL_EXPONENTS, *self.plan.verdict_files())
        arguments = {"config": canonical_json(self.plan.config.canonical())}
        cost = self.plan.table_cost(*self.plan.cells)
        return Job(_code("stages.summary"), cost, inputs, arguments=arguments)

    def stamps(self) -> list[str]:
        """Return the stamps of all configured jobs. As targets, they are made when missing."""
        jobs = [self.combine(), self.summary(), self.truth("2", "0")]
        for name, cells in self.plan.cells.items():
            jobs += [self.tables(name), self.thresholds(name), self.figure(name)]
            for cell in {(type(cell.model), cell.calls): cell for cell in cells}.values():
                sizes = {key: str(value) for key, value in paths.data_wildcards(cell.model).items()}
                run = {"run": paths.run_part(cell.calls), **sizes}
                jobs += [self.data(seed="0", **sizes), self.run(seed="0", **run)]
                jobs += [self.estimate(seeds="0", **run), self.metrics(seeds="0", **run)]
        for study in self.plan.study_files():
            jobs += [self.study(study, "1", "0"), self.study_figure(study), self.claims()]
        return sorted({job.stamp for job in jobs})

    def seeds(self, seeds: str) -> tuple[int, ...]:
        if re.fullmatch(r"\d+(-\d+)?", seeds):
            return paths.parse_seeds([seeds])
        return _configured(self._seeds, seeds)

    def _cell(self, run: str, seeds: str, **sizes: str) -> Cell:
        return Cell(self._model(**sizes), self._run_calls(run), self.seeds(seeds))

    def _cell_job(self, code: str, cell: Cell, cost: Cost, inputs: list[str]) -> Job:
        return Job(code, cost, tuple(inputs), self._priorities.get((cell.model, cell.calls), 0))

    def _experiment_job(
        self, modules: list[str], name: str, inputs: list[str], **arguments: str
    ) -> Job:
        code = _code(*modules, files=_described(self.plan.cells[name]))
        cost = self.plan.table_cost(name)
        return Job(code, cost, tuple(inputs), self._priorities[name], arguments)

    def _experiment(self, name: str) -> Any:
        return _configured(self.plan.config.experiments, name)

    def _model(self, model: str, k: str, d: str, n: str) -> Model:
        known = _configured(self._models, model)
        if known.fixed_order(known.options) not in (None, int(k)):
            raise ConfigError(f"{model} fixes k = {known.k}, not {k}")
        return replace(known, k=int(k), d=int(d), **paths.parse_sizes(n))

    def _run_calls(self, run: str) -> tuple[Call, ...]:
        method, *words = run.split("/")
        if run in self._calls or not isinstance(METHODS.get(method), Dynamics):
            return _configured(self._calls, run)
        return (Call.from_words(method, words),)


def _configured(known: dict[str, Any], part: str) -> Any:
    if part not in known:
        raise ConfigError(f"no experiment in the config gives {part!r}")
    return known[part]
