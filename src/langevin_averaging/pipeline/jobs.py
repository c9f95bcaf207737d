"""The job that makes each path: its recipe, its cost, and the arguments of its command."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from .. import fingerprint
from ..cost import Cost
from ..errors import ConfigError
from ..keys import spell
from ..method import METHODS, Dynamics
from ..models.model import Model
from ..plots.kinds import LADDER_VIEWS
from ..store import paths
from ..store.cells import Call, Cell, model_words
from ..store.freshness import Freshness, Recipe
from ..store.storage import canonical_json
from . import costs
from .plan import Plan


@dataclass(frozen=True, eq=False, kw_only=True)
class Job(Recipe):
    """`arguments` are those of its command that its wildcards do not spell out."""

    cost: Cost
    priority: int = 0
    arguments: Mapping[str, Any] = field(default_factory=dict)

    @property
    def runs_own_code(self) -> bool:
        if "cell" not in self.parameters:
            return False
        cell = Cell.from_record(self.parameters["cell"])
        return bool(cell.estimators or (cell.functions and self.stage != "estimate"))


class Jobs:
    """One method for each rule. Its arguments are the rule's wildcards.

    Numbers are read from the wildcards, so a path with another d, k, n, eps, T or seed can be
    asked for directly. Parts that a path only abbreviates are looked up in the config, or
    in `examples` of its cells, which spares expanding it.
    """

    def __init__(
        self,
        plan: Plan,
        examples: list[Cell] | None = None,
        package: fingerprint.Package | None = None,
    ) -> None:
        self.plan, self.package = plan, package or fingerprint.package()
        # Earlier experiments come first, so the paper's figures do not wait for the rest.
        self._priorities: dict[Any, int] = {n: i + 1 for i, n in enumerate(reversed(plan.names))}
        if examples is None:
            examples = []
            for name in reversed(plan.names):
                for cell in plan.cells[name]:
                    examples.append(cell)
                    for key in (cell.model, (cell.model, cell.calls)):
                        self._priorities[key] = self._priorities[name]
        self._models = {paths.model_part(cell.model): cell for cell in examples}
        self._calls = {paths.run_part(cell.calls): cell for cell in examples}
        self._seeds = {paths.seeds_part(cell.seeds): cell for cell in examples}
        self._views = {paths.view_part(cell): cell for cell in examples}
        self._known: dict[str, Job] = {}
        self._model = cache(self._find_model)
        self.freshness = Freshness(self.making, self.package, plan.config.storage.keep_runs)
        makers: dict[str, Callable[..., Job]] = {
            paths.TRUTH: self.truth,
            paths.OWN_TRUTH: self.own_truth,
            paths.DATA: self.data,
            paths.RUN: self.dynamics,
            paths.ESTIMATES: self.estimate,
            paths.RUNGS: self.pilot,
            paths.BLOCK: self.block,
            paths.METRICS: self.metrics,
            paths.table("{experiment}", "(?:metrics|trajectories)"): self.tables,
            paths.table("{experiment}", "(?:thresholds|exponents)"): self.thresholds,
            paths.table("{experiment}", "(?:coefficients|index)"): self.coefficients,
            f"(?:{paths.ALL_METRICS}|{paths.ALL_THRESHOLDS}|{paths.ALL_EXPONENTS})": self.combine,
            paths.STUDY: self.study,
            paths.CLAIMS: self.claims,
            paths.SUMMARY: self.summary,
            r"figures/{experiment}/.+": self.ladder_figures,
            r"figures/{name}\.\w+": self._any_figure,
        }
        self._makers = [(_as_regex(pattern), maker) for pattern, maker in makers.items()]

    def examples(self) -> set[Cell]:
        """Return enough cells to look up every part of a path."""
        return {
            *self._models.values(),
            *self._calls.values(),
            *self._seeds.values(),
            *self._views.values(),
        }

    def making(self, path: str) -> Job:
        """Return the job that makes a path, and the same object each time."""
        if path not in self._known:
            matches = ((maker, pattern.fullmatch(path)) for pattern, maker in self._makers)
            self.remember(next(maker(**found.groupdict()) for maker, found in matches if found))
        return self._known[path]

    def remember(self, job: Job) -> Job:
        for path in job.outputs:
            job = self._known.setdefault(path, job)
        return job

    def truth(self, d: str, seeds: str) -> Job:
        listed = self.seeds(seeds)
        return Job(
            "truth",
            {"d": int(d), "seeds": listed},
            (paths.TRUTH.format(d=d, seeds=seeds),),
            cost=costs.truth_job(int(d), len(listed)),
            priority=len(self.plan.names),
            arguments={"seeds": paths.seed_ranges(listed)},
        )

    def own_truth(self, seeds: str, **sizes: str) -> Job:
        model, listed = self._model(**sizes), self.seeds(seeds)
        return Job(
            "own_truth",
            {"cell": Cell(model, (), listed).to_record()},
            (paths.OWN_TRUTH.format(seeds=seeds, **sizes),),
            cost=costs.own_truth_job(model, len(listed)),
            priority=self._priorities.get(model, 0),
            arguments={"model": model_words(model), "seeds": paths.seed_ranges(listed)},
        )

    def data(self, seed: str, **sizes: str) -> Job:
        model = self._model(**sizes)
        stored = self.plan.is_stored(model)
        return Job(
            "data",
            {"cell": Cell(model, (), (int(seed),)).to_record()},
            (paths.DATA.format(seed=seed, **sizes),),
            cost=costs.data_job(model, stored),
            priority=self._priorities.get(model, 0),
            arguments={"model": model_words(model), "store": "arrays" if stored else "recipe"},
        )

    def langevin(self, options: str, eps: str, T: str, **others: str) -> Job:
        return self.dynamics(f"langevin/{options}/eps={eps}/T={T}", **others)

    def sgd(self, options: str, lr: str, steps: str, **others: str) -> Job:
        return self.dynamics(f"sgd/{options}/lr={lr}/steps={steps}", **others)

    def direct(self, methods: str, **others: str) -> Job:
        return self.dynamics(f"direct/{methods}", **others)

    def dynamics(self, run: str, seed: str, **sizes: str) -> Job:
        """Return any run's job, that of direct methods too."""
        cell = self._cell(run, seed, **sizes)
        return Job(
            cell.dynamics.name if cell.dynamics else "direct",
            {"cell": cell.to_record()},
            (paths.RUN.format(run=run, seed=seed, **sizes),),
            data=paths.DATA.format(seed=seed, **sizes),
            cost=self._run_cost(cell),
            priority=self._priorities.get((cell.model, cell.calls), 0),
            arguments={
                "calls": [call.to_text() for call in cell.calls],
                "eps": spell(dict(cell.calls[0].options).get("eps", "")),
            },
        )

    def estimate(self, **wildcards: str) -> Job:
        return self._after_runs("estimate", paths.ESTIMATES, (), costs.estimate_job, wildcards)

    def metrics(self, **wildcards: str) -> Job:
        truth = paths.truth_pattern(self._cell(**wildcards).model)
        inputs = (paths.ESTIMATES, truth)
        job = self._after_runs("metrics", paths.METRICS, inputs, costs.metrics_job, wildcards)
        return replace(job, arguments={"truth": truth.format(**wildcards)})

    def pilot(self, **wildcards: str) -> Job:
        cell = self._cell(seeds="0", **wildcards)
        assert cell.search
        cell = replace(cell, seeds=cell.search.seeds)
        return self._whole("pilot", cell, paths.RUNGS.format(**wildcards), ())

    def block(self, **wildcards: str) -> Job:
        cell = self._cell(**wildcards)
        rungs = (paths.RUNGS.format(**wildcards),) if cell.search else ()
        return self._whole("block", cell, paths.BLOCK.format(**wildcards), rungs)

    def tables(self, experiment: str) -> Job:
        grid = self._experiment(experiment).canonical("figure", "caption", "store_data")
        inputs = [paths.cell_file(paths.METRICS, cell) for cell in self.plan.cells[experiment]]
        curves, outputs = self.plan.labels(experiment), self.plan.tables(experiment)[:2]
        parameters = {"name": experiment, "experiment": grid, "curves": fingerprint.digest(curves)}
        parameters["figure"] = kind = self.plan.figure_kind(experiment)
        job = self._of_experiment("tables", experiment, parameters, outputs, inputs)
        return replace(
            job, arguments={"grid": canonical_json(grid), "curves": curves, "figure": kind}
        )

    def coefficients(self, experiment: str) -> Job:
        self._experiment(experiment)
        cells, curves = self.plan.cells[experiment], self.plan.labels(experiment)
        truths = [paths.cell_file(paths.truth_pattern(cell.model), cell) for cell in cells]
        inputs = [*(paths.cell_file(paths.ESTIMATES, cell) for cell in cells), *truths]
        outputs = [paths.table(experiment, name) for name in ("coefficients", "index")]
        parameters = {"name": experiment, "curves": fingerprint.digest(curves)}
        job = self._of_experiment("coefficients", experiment, parameters, outputs, inputs)
        return replace(job, arguments={"curves": curves, "truths": truths})

    def thresholds(self, experiment: str) -> Job:
        outputs = [paths.table(experiment, name) for name in ("thresholds", "exponents")]
        outputs += paths.exports(outputs[1])
        inputs = [paths.table(experiment, "metrics")]
        return self._of_experiment("thresholds", experiment, {"name": experiment}, outputs, inputs)

    def figure(self, experiment: str) -> Job:
        self._experiment(experiment)
        kinds = [self.plan.figure_kind(experiment)]
        return self._drawing(experiment, kinds, self.plan.figures(experiment))

    def ladder_figures(self, experiment: str) -> Job:
        return self._drawing(experiment, list(LADDER_VIEWS), self.plan.ladder_figures(experiment))

    def combine(self) -> Job:
        names, ladders = self.plan.names, self.plan.ladders
        inputs = [paths.table(name, "metrics") for name in names]
        inputs += [
            paths.table(name, kind) for kind in ("thresholds", "exponents") for name in ladders
        ]
        outputs = (*paths.ALL_TABLES, *paths.exports(paths.ALL_EXPONENTS))
        cost = self.plan.table_cost(*names)
        parameters = {"experiments": names, "ladders": ladders}
        return Job("combine", parameters, outputs, tuple(inputs), cost=cost)

    def study(self, study: str, effort: str, seed: str) -> Job:
        parameters = {"study": study, "effort": float(effort), "seed": int(seed)}
        output = paths.STUDY.format(study=study, effort=effort, seed=seed)
        return Job("study", parameters, (output,), cost=costs.study_job(study, float(effort)))

    def study_figure(self, study: str) -> Job:
        outputs = tuple(self.plan.figures(f"{self.plan.claim_prefix}_{study}"))
        inputs = (self.plan.claim_sources()[study],)
        return Job(
            "study_figure",
            {"study": study} | self._page(),
            outputs,
            inputs,
            cost=costs.table_job(0),
        )

    def claims(self) -> Job:
        files = self.plan.study_files()
        inputs = (*files.values(), paths.ALL_THRESHOLDS, paths.ALL_EXPONENTS)
        return Job("claims", {"files": files}, (paths.CLAIMS,), inputs, cost=costs.table_job(0))

    def summary(self) -> Job:
        config = {"config": canonical_json(self.plan.config.canonical())}
        inputs = (paths.ALL_METRICS, paths.ALL_EXPONENTS, *self.plan.verdict_files())
        inputs += tuple(self.plan.figures(name)[0] for name in self.plan.names)
        cost = self.plan.table_cost(*self.plan.names)
        return Job("summary", config, (paths.SUMMARY,), inputs, cost=cost, arguments=config)

    def seeds(self, seeds: str) -> tuple[int, ...]:
        if re.fullmatch(r"\d+(-\d+)?", seeds):
            return paths.parse_seeds([seeds])
        return _configured(self._seeds, seeds).seeds

    def _page(self) -> dict[str, Any]:
        figures = self.plan.config.figures
        return {"width": float(figures.width), "font_size": float(figures.font_size)}

    def _drawing(self, experiment: str, kinds: list[str], outputs: list[str]) -> Job:
        parameters, tables = {"kinds": kinds} | self._page(), self.plan.tables(experiment)
        job = self._of_experiment("figure", experiment, parameters, outputs, tables)
        return replace(job, arguments=parameters)

    def _any_figure(self, name: str) -> Job:
        if name in self.plan.names:
            return self.figure(name)
        return self.study_figure(name.removeprefix(f"{self.plan.claim_prefix}_"))

    def _cell(self, run: str, seeds: str, view: str = "", **sizes: str) -> Cell:
        cell = Cell(self._model(**sizes), self._run_calls(run), self.seeds(seeds))
        like = _configured(self._views, view) if view else cell
        return replace(cell, rank=like.rank, estimators=like.estimators, search=like.search)

    def _run_cost(self, cell: Cell) -> Cost:
        return self.plan.run_cost(replace(cell, seeds=()))

    def _whole(self, stage: str, cell: Cell, output: str, rungs: tuple[str, ...]) -> Job:
        return Job(
            stage,
            {"cell": cell.to_record()},
            (output,),
            rungs,
            cost=costs.block_job(cell, self._run_cost(replace(cell, block=True))),
            priority=self._priorities.get((cell.model, cell.calls), 0),
            arguments={"cell": canonical_json(cell.to_record()), "rungs": list(rungs)},
        )

    def _after_runs(
        self,
        stage: str,
        output: str,
        others: Iterable[str],
        cost: Callable[[Cell, Cost], Cost],
        wildcards: dict[str, str],
    ) -> Job:
        cell = self._cell(**wildcards)
        runs = [paths.RUN.format(**wildcards, seed=seed) for seed in cell.seeds]
        return Job(
            stage,
            {"cell": cell.to_record()},
            (output.format(**wildcards),),
            (*(pattern.format(**wildcards) for pattern in others), *runs),
            cost=cost(cell, self._run_cost(cell)),
            priority=self._priorities.get((cell.model, cell.calls), 0),
            arguments={"rank": cell.rank, "estimators": list(cell.estimators)},
        )

    def _of_experiment(
        self, stage: str, name: str, parameters: Any, outputs: Iterable[str], inputs: Iterable[str]
    ) -> Job:
        priority, cost = _configured(self._priorities, name), self.plan.table_cost(name)
        return Job(stage, parameters, tuple(outputs), tuple(inputs), cost=cost, priority=priority)

    def _experiment(self, name: str) -> Any:
        return _configured(self.plan.config.experiments, name)

    def _find_model(self, model: str, k: str, d: str, n: str) -> Model:
        known = _configured(self._models, model).model
        if known.fixed_order(known.options) not in (None, int(k)):
            raise ConfigError(f"{model} fixes k = {known.k}, not {k}")
        return replace(known, k=int(k), d=int(d), **paths.parse_sizes(n))

    def _run_calls(self, run: str) -> tuple[Call, ...]:
        method, *words = run.split("/")
        if run in self._calls or not isinstance(METHODS.get(method), Dynamics):
            return _configured(self._calls, run).calls
        return (Call.from_words(method, words),)


def _as_regex(pattern: str) -> re.Pattern[str]:
    pattern = pattern.replace("{view}", f"(?P<view>{paths.VIEW})")
    return re.compile(re.sub(r"\{(\w+)\}", r"(?P<\1>.+?)", pattern))


def _configured(known: dict[Any, Any], part: str) -> Any:
    if part not in known:
        raise ConfigError(f"no experiment in the config gives {part!r}")
    return known[part]
