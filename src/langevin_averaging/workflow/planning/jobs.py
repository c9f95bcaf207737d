"""Each job, described once: its task, its outputs and its cost.

The rules, the preview and the jobs' own processes all take it from here.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from ...helpers.cost import Cost
from ...plots.kinds import LADDER_VIEWS
from ..store import fingerprint, paths
from ..store.cells import Cell
from ..store.storage import canonical_json
from ..store.task import Task
from . import costs
from .plan import Plan, cells_of, labels_of


@dataclass(frozen=True, eq=False, kw_only=True)
class Job(Task):
    outputs: Sequence[str]
    cost: Cost
    runs_own_code: bool = False


class Jobs:
    """One method for each kind of job. That of a cell also describes the jobs behind its inputs."""

    def __init__(self, plan: Plan, package: fingerprint.Package | None = None) -> None:
        self.plan, self.package = plan, package or fingerprint.package()
        self._by_output: dict[str, Job] = {}
        self._priorities: dict[Job, int] = {}
        self._priority = 0

    @classmethod
    def of_config(cls, plan: Plan) -> Self:
        """Describe every job that the config asks for."""
        jobs = cls(plan)
        for place, name in enumerate(plan.names):
            # Earlier experiments come first, so the paper's figures do not wait for the rest.
            jobs._priority = len(plan.names) - place
            jobs._describe_experiment(name)
        jobs._priority = 0
        jobs.combine()
        jobs.summary()
        if claims := plan.config.claims:
            jobs.claims()
            for study in claims.studies:
                jobs.study(study, claims.effort, claims.seed)
            for study in plan.claim_sources():
                jobs.study_figure(study)
        return jobs

    def making(self, path: str) -> Job:
        """Return the job that makes a path, of those that have been described."""
        return self._by_output[path]

    def priority(self, job: Job) -> int:
        return self._priorities.get(job, 0)

    # The way of a cell. `data` and `run` take one of a single seed.

    def data(self, cell: Cell) -> Job:
        stored = self.plan.is_stored(cell.model)
        cell = Cell(cell.model, (), cell.seeds)
        return self._add(
            "data",
            parameters={"cell": cell.to_record()},
            details={"stored": stored},
            outputs=[paths.cell_file(paths.DATA, cell)],
            cost=costs.data_job(cell.model, stored),
            **self._own_code(cell, bool(cell.functions)),
        )

    def run(self, cell: Cell) -> Job:
        return self._add(
            cell.run_stage,
            parameters={"cell": cell.to_record()},
            inputs={"data": self.data(cell).outputs[0]},
            details={"save_seconds": self.plan.config.storage.save_seconds},
            outputs=[paths.cell_file(paths.RUN, cell)],
            cost=self._run_cost(cell),
            **self._own_code(cell, bool(cell.functions)),
        )

    def estimate(self, cell: Cell) -> Job:
        return self._add(
            "estimate",
            parameters={"cell": cell.to_record()},
            inputs={"runs": [self.run(cell.of_seed(seed)).outputs[0] for seed in cell.seeds]},
            outputs=[paths.cell_file(paths.ESTIMATES, cell)],
            cost=costs.estimate_job(cell, self._run_cost(cell)),
            **self._own_code(cell, bool(cell.estimators)),
        )

    def truth(self, d: int, seeds: tuple[int, ...]) -> Job:
        return self._add(
            "truth",
            parameters={"d": d, "seeds": seeds},
            outputs=[paths.TRUTH.format(d=d, seeds=paths.seeds_part(seeds))],
            cost=costs.truth_job(d, len(seeds)),
        )

    def own_truth(self, cell: Cell) -> Job:
        cell = Cell(cell.model, (), cell.seeds)
        return self._add(
            "own_truth",
            parameters={"cell": cell.to_record()},
            outputs=[paths.cell_file(paths.OWN_TRUTH, cell)],
            cost=costs.own_truth_job(cell.model, len(cell.seeds)),
            **self._own_code(cell, bool(cell.functions)),
        )

    def metrics(self, cell: Cell) -> Job:
        estimate = self.estimate(cell)
        inputs = {"estimates": estimate.outputs[0], "truth": self._truth_file(cell)}
        return self._add(
            "metrics",
            parameters={"cell": cell.to_record()},
            inputs={**inputs, **estimate.inputs},
            outputs=[paths.cell_file(paths.METRICS, cell)],
            cost=costs.metrics_job(cell, self._run_cost(cell)),
        )

    # The same way in one process.

    def pilot(self, cell: Cell) -> Job:
        assert cell.search
        return self._in_one_process(
            "pilot", replace(cell, seeds=cell.search.seeds), paths.RUNGS, {}
        )

    def block(self, cell: Cell) -> Job:
        rungs = [self.pilot(cell).outputs[0]] if cell.search else []
        return self._in_one_process("block", cell, paths.BLOCK, {"rungs": rungs})

    # An experiment's tables and figures.

    def tuning(self, experiment: str) -> Job:
        curves = self.plan.scans[experiment]
        labels, level = labels_of(curves), self.plan.config.experiments[experiment].level
        return self._add(
            "tuning",
            parameters={"name": experiment, "level": level, "curves": fingerprint.digest(labels)},
            inputs={"metrics": list(map(paths.metrics_file, cells_of(curves)))},
            details={"labels": labels},
            outputs=[paths.table(experiment, "tuning")],
            cost=self.plan.table_cost(experiment),
        )

    def tables(self, experiment: str) -> Job:
        plan, labels = self.plan, labels_of(self.plan.curves[experiment])
        grid = plan.config.experiments[experiment].canonical("caption", "store_data")
        return self._add(
            "tables",
            parameters={
                "name": experiment,
                "experiment": grid,
                "curves": fingerprint.digest(labels),
                "figure": plan.figure_kind(experiment),
            },
            inputs={
                "metrics": list(map(paths.metrics_file, plan.cells[experiment])),
                "scan": [paths.table(experiment, "tuning")] if experiment in plan.scans else [],
            },
            details={"labels": labels, "leftovers": plan.leftovers(experiment)},
            outputs=[paths.table(experiment, name) for name in ("metrics", "trajectories")],
            cost=plan.table_cost(experiment),
        )

    def thresholds(self, experiment: str) -> Job:
        return self._add(
            "thresholds",
            parameters={"name": experiment},
            inputs={"metrics": paths.table(experiment, "metrics")},
            outputs=paths.of_ladder(experiment),
            cost=self.plan.table_cost(experiment),
        )

    def coefficients(self, experiment: str) -> Job:
        cells, labels = self.plan.cells[experiment], labels_of(self.plan.curves[experiment])
        return self._add(
            "coefficients",
            parameters={"name": experiment, "curves": fingerprint.digest(labels)},
            inputs={
                "estimates": [self.estimate(cell).outputs[0] for cell in cells],
                "truths": list(map(self._truth_file, cells)),
            },
            details={"labels": labels},
            outputs=paths.of_data_file(experiment),
            cost=self.plan.table_cost(experiment),
        )

    def figure(self, experiment: str) -> Job:
        kinds = [self.plan.figure_kind(experiment)]
        return self._drawing(experiment, kinds, self.plan.figures(experiment))

    def ladder_figures(self, experiment: str) -> Job:
        return self._drawing(experiment, list(LADDER_VIEWS), self.plan.ladder_figures(experiment))

    def tuning_figure(self, experiment: str) -> Job:
        return self._drawing(experiment, ["tuning"], self.plan.tuning_figures(experiment))

    # All experiments together, and the claims.

    def combine(self) -> Job:
        names, ladders = self.plan.names, self.plan.ladders
        return self._add(
            "combine",
            parameters={"experiments": names, "ladders": ladders},
            inputs={
                "metrics": [paths.table(name, "metrics") for name in names],
                "thresholds": [paths.table(name, "thresholds") for name in ladders],
                "exponents": [paths.table(name, "exponents") for name in ladders],
            },
            outputs=[*paths.ALL_TABLES, *paths.exports(paths.ALL_THRESHOLDS, paths.ALL_EXPONENTS)],
            cost=self.plan.table_cost(*names),
        )

    def study(self, study: str, effort: float, seed: int) -> Job:
        return self._add(
            "study",
            parameters={"study": study, "effort": float(effort), "seed": seed},
            outputs=[paths.study_file(study, effort, seed)],
            cost=costs.study_job(study, effort),
        )

    def study_figure(self, study: str) -> Job:
        return self._add(
            "study_figure",
            parameters={"study": study} | self._page(),
            inputs={"rows": self.plan.claim_sources()[study]},
            outputs=self.plan.figures(f"{self.plan.claim_prefix}_{study}"),
            cost=costs.table_job(0),
        )

    def claims(self) -> Job:
        files = self.plan.study_files()
        return self._add(
            "claims",
            parameters={"files": files},
            inputs={
                "studies": list(files.values()),
                "thresholds": paths.ALL_THRESHOLDS,
                "exponents": paths.ALL_EXPONENTS,
            },
            outputs=[paths.CLAIMS],
            cost=costs.table_job(0),
        )

    def summary(self) -> Job:
        plan = self.plan
        return self._add(
            "summary",
            parameters={"config": canonical_json(plan.config.canonical())},
            inputs={
                "metrics": paths.ALL_METRICS,
                "exponents": paths.ALL_EXPONENTS,
                "claims": plan.verdict_files(),
                "figures": [plan.figures(name)[0] for name in plan.names],
            },
            outputs=[paths.SUMMARY],
            cost=plan.table_cost(*plan.names),
        )

    def _add(self, stage: str, **description: Any) -> Job:
        """Return one object for a job, however often it is described."""
        job = Job(stage=stage, folders=list(map(str, self.plan.folders)), **description)
        for path in job.outputs:
            job = self._by_output.setdefault(path, job)
        self._priorities.setdefault(job, self._priority)
        return job

    def _describe_experiment(self, name: str) -> None:
        for cell in self.plan.cells_with_scan(name):
            if cell.block:
                self.block(cell)
            else:
                self.metrics(cell)
        self.tables(name)
        self.figure(name)
        if name in self.plan.scans:
            self.tuning(name)
            self.tuning_figure(name)
        if name in self.plan.ladders:
            self.thresholds(name)
            self.ladder_figures(name)
        if self.plan.config.experiments[name].has_file():
            self.coefficients(name)

    def _truth_file(self, cell: Cell) -> str:
        job = self.truth(cell.model.d, cell.seeds) if cell.model.planted else self.own_truth(cell)
        return job.outputs[0]

    def _own_code(self, cell: Cell, is_called: bool) -> dict[str, Any]:
        declared = self.plan.declared.of(cell) if is_called else []
        return {"runs_own_code": is_called, "declared": declared}

    def _run_cost(self, cell: Cell) -> Cost:
        return self.plan.run_cost(replace(cell, seeds=()))  # each seed costs the same

    def _in_one_process(self, stage: str, cell: Cell, pattern: str, inputs: dict[str, Any]) -> Job:
        storage = self.plan.config.storage
        return self._add(
            stage,
            parameters={"cell": cell.to_record()},
            inputs=inputs,
            details={
                "save_seconds": storage.save_seconds,
                "keep_runs": storage.keep_runs,
                "declared_by_seed": [self.plan.declared.of(cell.of_seed(s)) for s in cell.seeds],
            },
            outputs=[paths.cell_file(pattern, cell)],
            cost=costs.block_job(cell, self._run_cost(replace(cell, block=True))),
            **self._own_code(cell, bool(cell.functions or cell.estimators)),
        )

    def _drawing(self, experiment: str, kinds: list[str], outputs: list[str]) -> Job:
        return self._add(
            "figure",
            parameters={"kinds": kinds} | self._page(),
            inputs={"tables": self.plan.tables(experiment)},
            outputs=outputs,
            cost=self.plan.table_cost(experiment),
        )

    def _page(self) -> dict[str, Any]:
        figures = self.plan.config.figures
        return {"width": float(figures.width), "font_size": float(figures.font_size)}
