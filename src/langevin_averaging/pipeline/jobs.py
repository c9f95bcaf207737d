"""What each rule asks about a job, given its wildcards: inputs, parameters and resources."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from ..baselines import HOMES
from ..claims import STUDIES
from . import costs, paths, plugins
from .cells import Call, Cell, Data, Value, canonical_json
from .costs import Cost
from .errors import ConfigError
from .fingerprint import fingerprint, package_file
from .plan import Plan


@dataclass(frozen=True)
class Job:
    """`content` and `code` are all that a job's output depends on, beside its inputs."""

    stage: str
    content: dict[str, Any]
    code: str
    cost: Cost
    inputs: tuple[str, ...] = ()
    priority: int = 0

    @property
    def spec(self) -> str:
        return canonical_json({"stage": self.stage, "code": self.code, **self.content})

    @property
    def stamp(self) -> str:
        """An empty file named after the code, and an input of the job.

        Snakemake forgets parameters when its own folder is lost, as when results are copied.
        A new stamp is then still newer than the stale outputs.
        """
        return paths.CODE.format(code=self.code)


@cache
def _code(*modules: str, files: tuple[Path, ...] = ()) -> str:
    return fingerprint([*map(package_file, modules), *files])


@cache
def _run_code(calls: tuple[Call, ...], stage: str) -> str:
    if stage != "direct":
        return _code(f"stages.{stage}")
    if calls[0].function:
        return _code("stages.direct", files=tuple(plugins.source_files(calls[0].function)))
    homes = [HOMES.get(call.method, call.method) for call in calls]
    return _code("stages.direct", *(f"baselines.{home}" for home in homes))


class Jobs:
    """One method for each rule. Its arguments are the rule's wildcards.

    Numbers are read from the wildcards, so a path with another d, k, n, eps, T or seed can be
    asked for directly. Parts that a path only abbreviates are looked up in the config.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self._models: dict[str, Data] = {}
        self._calls: dict[str, tuple[Call, ...]] = {}
        self._seeds: dict[str, tuple[int, ...]] = {}
        self._priorities: dict[Any, int] = {}
        # Earlier experiments come first, so the paper's figures do not wait for the rest.
        for priority, name in enumerate(reversed(plan.cells), start=1):
            self._priorities[name] = priority
            for cell in plan.cells[name]:
                self._models[paths.model_part(cell.data)] = cell.data
                self._calls[paths.run_part(cell.calls)] = cell.calls
                self._seeds[paths.seeds_part(cell.seeds)] = cell.seeds
                self._priorities[cell.data] = self._priorities[cell.data, cell.calls] = priority

    def truth(self, d: str, seeds: str) -> Job:
        listed = self._seed_list(seeds)
        cost = self.plan.truth_cost(int(d), listed)
        content = {"d": int(d), "seeds": listed}
        return Job("truth", content, _code("stages.truth"), cost, (), len(self.plan.cells))

    def data(self, seed: str, **sizes: str) -> Job:
        data = self._data(**sizes)
        stored = self.plan.is_stored(data)
        content = {"cell": Cell(data, (), (int(seed),)).to_json(), "stored": stored}
        cost, priority = costs.data_job(data, stored), self._priorities.get(data, 0)
        return Job("data", content, _code("stages.data"), cost, (), priority)

    def langevin(self, options: str, eps: str, T: str, **others: str) -> Job:
        return self._run(f"langevin/{options}/eps={eps}/T={T}", **others)

    def sgd(self, options: str, lr: str, steps: str, **others: str) -> Job:
        return self._run(f"sgd/{options}/lr={lr}/steps={steps}", **others)

    def direct(self, methods: str, **others: str) -> Job:
        return self._run(f"direct/{methods}", **others)

    def estimate(self, **wildcards: str) -> Job:
        cell = self._cell(**wildcards)
        cost = costs.estimate_job(cell, self.plan.run_cost(cell))
        return self._cell_job("estimate", cell, cost, paths.run_files(cell))

    def metrics(self, **wildcards: str) -> Job:
        cell = self._cell(**wildcards)
        inputs = [paths.cell_file(pattern, cell) for pattern in (paths.ESTIMATES, paths.TRUTH)]
        cost = costs.metrics_job(cell, self.plan.run_cost(cell))
        return self._cell_job("metrics", cell, cost, [*inputs, *paths.run_files(cell)])

    def tables(self, experiment: str) -> Job:
        content = {"experiment": self._experiment(experiment).canonical("figure", "caption")}
        inputs = [paths.cell_file(paths.METRICS, cell) for cell in self.plan.cells[experiment]]
        return self._experiment_job("tables", experiment, content, inputs)

    def thresholds(self, experiment: str) -> Job:
        self._experiment(experiment)
        inputs = [paths.table(experiment, "metrics")]
        return self._experiment_job("thresholds", experiment, {}, inputs)

    def figure(self, experiment: str) -> Job:
        self._experiment(experiment)
        kind, inputs = self.plan.figure_kinds[experiment], self.plan.tables(experiment)
        return self._experiment_job("figure", experiment, {"kind": kind}, inputs, f"plots.{kind}")

    def combine(self) -> Job:
        names = list(self.plan.cells)
        ladders = [name for name in names if self.plan.has_ladder(name)]
        inputs = [paths.table(name, "metrics") for name in names]
        inputs += [paths.table(name, "exponents") for name in ladders]
        content = {"experiments": names, "ladders": ladders}
        cost = self.plan.table_cost(*names)
        return Job("combine", content, _code("stages.combine"), cost, tuple(inputs))

    def study(self, study: str, effort: str, seed: str) -> Job:
        content = {"study": study, "effort": float(effort), "seed": int(seed)}
        code = _code("stages.study", f"claims.{study}")
        return Job("study", content, code, costs.study_job(float(effort)))

    def study_figure(self, study: str) -> Job:
        file = self.study_files()[study]
        code = _code("stages.study_figure")
        return Job(
            "study_figure", {"study": study, "file": file}, code, costs.table_job(0), (file,)
        )

    def claims(self) -> Job:
        files = self.study_files()
        inputs = (*files.values(), paths.ALL_EXPONENTS)
        code = _code("stages.claims", *(f"claims.{study}" for study in STUDIES))
        return Job("claims", {"files": files}, code, costs.table_job(0), inputs)

    def summary(self) -> Job:
        claims = self.plan.config.claims is not None
        inputs = (paths.ALL_METRICS, paths.ALL_EXPONENTS, *([paths.CLAIMS] if claims else []))
        content = {"claims": claims, "config": self.plan.config.canonical()}
        cost = self.plan.table_cost(*self.plan.cells)
        return Job("summary", content, _code("stages.summary"), cost, inputs)

    def study_files(self) -> dict[str, str]:
        claims = self.plan.config.claims
        if claims is None:
            return {}
        settings = {"effort": paths.spell(float(claims.effort)), "seed": claims.seed}
        return {study: paths.STUDY.format(study=study, **settings) for study in claims.studies}

    def stamps(self) -> list[str]:
        """Return the stamps of all configured jobs. As targets, they are made when missing."""
        stages = ["truth", "data", "estimate", "metrics", "tables", "thresholds", "combine"]
        codes = [_code(f"stages.{stage}") for stage in [*stages, "summary"]]
        cells = [cell for cells in self.plan.cells.values() for cell in cells]
        codes += [_run_code(cell.calls, cell.stage) for cell in cells]
        codes += [self.figure(experiment).code for experiment in self.plan.cells]
        for study in self.study_files():
            codes += [self.study(study, "1", "0").code, self.study_figure(study).code]
        codes += [self.claims().code] if self.study_files() else []
        return [paths.CODE.format(code=code) for code in sorted(set(codes))]

    def _run(self, run: str, seed: str, **sizes: str) -> Job:
        cell = Cell(self._data(**sizes), self._run_calls(run), (int(seed),))
        job = self._cell_job(
            cell.stage, cell, self.plan.run_cost(replace(cell, seeds=())), paths.data_files(cell)
        )
        return replace(job, code=_run_code(cell.calls, cell.stage))

    def _cell(self, run: str, seeds: str, **sizes: str) -> Cell:
        return Cell(self._data(**sizes), self._run_calls(run), self._seed_list(seeds))

    def _cell_job(self, stage: str, cell: Cell, cost: Cost, inputs: list[str]) -> Job:
        priority = self._priorities.get((cell.data, cell.calls), 0)
        code = _code(f"stages.{stage}")
        return Job(stage, {"cell": cell.to_json()}, code, cost, tuple(inputs), priority)

    def _experiment_job(
        self, stage: str, name: str, content: dict[str, Any], inputs: list[str], *modules: str
    ) -> Job:
        code, cost = _code(f"stages.{stage}", *modules), self.plan.table_cost(name)
        content = {"name": name, **content}
        return Job(stage, content, code, cost, tuple(inputs), self._priorities[name])

    def _experiment(self, name: str) -> Any:
        return _configured(self.plan.config.experiments, name)

    def _data(self, model: str, k: str, d: str, n: str) -> Data:
        ends = [int(number) for number in re.split("[-x]", n)]
        low, high, points = ends if len(ends) == 3 else (ends[0], ends[0], 1)
        known = _configured(self._models, model)
        if known.link not in (None, "hermite") and int(k) != known.k:
            raise ConfigError(f"the link {known.link} fixes k = {known.k}, not {k}")
        return replace(known, k=int(k), d=int(d), low=low, high=high, points=points)

    def _run_calls(self, run: str) -> tuple[Call, ...]:
        method, *parts = run.split("/")
        if run in self._calls or method == "direct":
            return _configured(self._calls, run)
        pairs = [part.partition("=") for part in parts]
        return (Call(method, tuple((name, _value(text)) for name, _, text in pairs)),)

    def _seed_list(self, seeds: str) -> tuple[int, ...]:
        if match := re.fullmatch(r"(\d+)(?:-(\d+))?", seeds):
            return tuple(range(int(match[1]), int(match[2] or match[1]) + 1))
        return _configured(self._seeds, seeds)


def _configured(known: dict[str, Any], part: str) -> Any:
    if part not in known:
        raise ConfigError(f"no experiment in the config gives {part!r}")
    return known[part]


def _value(text: str) -> Value:
    return int(text) if text.isdigit() else text if text[0].isalpha() else float(text)


class Directives:
    """The functions that a rule's directives take, all from one method of `Jobs`."""

    def __init__(self, describe: Callable[..., Job]) -> None:
        self._describe = cache(describe)

    def job(self, wildcards: Any) -> Job:
        return self._describe(**dict(wildcards.items()))

    def inputs(self, wildcards: Any) -> list[str]:
        job = self.job(wildcards)
        return [*job.inputs, job.stamp]

    def spec(self, wildcards: Any) -> str:
        return self.job(wildcards).spec

    def priority(self, wildcards: Any) -> int:
        return self.job(wildcards).priority

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Return the memory to declare. It doubles with each retry, as the run time does."""
        return self.job(wildcards).cost.declared_mb * 2 ** (attempt - 1)

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return self.job(wildcards).cost.declared_minutes * 2 ** (attempt - 1)
