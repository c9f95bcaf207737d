"""From a rule and its wildcards to the job. This is the one place that reads a path back.

Numbers are read from the wildcards, so a user can ask for a path with another d, k, n, eps, T or
seed. A part that a path only abbreviates is looked up among the config's cells.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...helpers.errors import ConfigError
from ...method import METHODS, Dynamics
from ...models.model import MODELS, Model
from ..store import paths
from ..store.cells import Call, Cell
from .jobs import Job, Jobs
from .plan import Plan

Wildcards = Mapping[str, str]

# The rules for runs, each with its wildcards between a data set's folders and the seed.
_RUN_RULES = {
    "langevin": "langevin/{options}/eps={eps}/T={T}",
    "sgd": "sgd/{options}/lr={lr}/steps={steps}",
    "dynamics": "{dynamics}",
    "direct": "direct/{methods}",
}
# The methods of `Jobs` that take a cell, each with the pattern of its output.
_OF_CELLS = {
    "data": paths.DATA,
    "own_truth": paths.OWN_TRUTH,
    "run": paths.RUN,
    "estimate": paths.ESTIMATES,
    "metrics": paths.METRICS,
    "pilot": paths.RUNGS,
    "block": paths.BLOCK,
}


def constraints(plan: Plan) -> dict[str, str]:
    """Return what each wildcard may match."""
    models = [
        name + "".join(f"(?:/{key.name}=[^/]+)?" for key in kind.keys)
        if kind.planted
        else f"{name}/[^/]+"
        for name, kind in MODELS.items()
    ]
    dynamics = [m for m in METHODS.values() if isinstance(m, Dynamics) and not m.wildcards]
    return {
        "model": _any_of(models),  # tensor_pca, or single_index/link=hermite/noise=1
        "view": paths.VIEW,  # empty, or such as rank=2/
        "n": r"\d+(-\d+x(\d+|auto))?",  # a number, or a ladder such as 64-2048x6
        **dict.fromkeys(("k", "d", "seed"), r"\d+"),
        "steps": r"\d+|auto",  # auto follows a budget
        **dict.fromkeys(("eps", "T", "lr", "effort", "seeds"), "[^/]+"),  # seeds such as 0-7
        **dict.fromkeys(("run", "options", "methods"), ".+"),
        "dynamics": _any_of(f"{method.name}(?:/[^/]+)*" for method in dynamics),  # with no own rule
        "experiment": _any_of(map(re.escape, plan.names)),
        "study": _any_of(plan.claim_sources()),
    }


class Abbreviations:
    """For each part of a path that may be abbreviated, a cell that has it."""

    def __init__(self, cells: Iterable[Cell]) -> None:
        cells = list(cells)
        self._models = {paths.model_part(cell.model): cell for cell in cells}
        self._runs = {paths.run_part(cell.calls): cell for cell in cells}
        self._seeds = {paths.seeds_part(cell.seeds): cell for cell in cells}
        self._views = {paths.view_part(cell): cell for cell in cells}

    def cells(self) -> set[Cell]:
        """Return enough cells to make it again."""
        parts = (self._models, self._runs, self._seeds, self._views)
        return {cell for part in parts for cell in part.values()}

    def cell(self, wildcards: Wildcards) -> Cell:
        calls = self._calls(wildcards["run"]) if "run" in wildcards else ()
        seeds = wildcards.get("seeds") or wildcards.get("seed")  # a pilot's are in its view
        cell = Cell(self._model(wildcards), calls, self.seeds(seeds) if seeds else ())
        if not wildcards.get("view"):
            return cell
        like = _configured(self._views, wildcards["view"])
        return replace(cell, rank=like.rank, estimators=like.estimators, search=like.search)

    def seeds(self, text: str) -> tuple[int, ...]:
        if ends := re.fullmatch(r"(\d+)(?:-(\d+))?", text):
            return tuple(range(int(ends[1]), int(ends[2] or ends[1]) + 1))
        return _configured(self._seeds, text).seeds

    def _model(self, wildcards: Wildcards) -> Model:
        like = _configured(self._models, wildcards["model"]).model
        k, d = int(wildcards["k"]), int(wildcards["d"])
        if like.fixed_order(like.options) not in (None, k):
            raise ConfigError(f"{wildcards['model']} fixes k = {like.k}, not {k}")
        return replace(like, k=k, d=d, **paths.parse_sizes(wildcards["n"]))

    def _calls(self, run: str) -> tuple[Call, ...]:
        method, *words = run.split("/")
        if run not in self._runs and isinstance(METHODS.get(method), Dynamics):
            return (Call.from_words(method, words),)
        return _configured(self._runs, run).calls


def job_of(rule: str, wildcards: Wildcards, jobs: Jobs, abbreviations: Abbreviations) -> Job:
    if rule in _RUN_RULES:
        rule, wildcards = "run", {**wildcards, "run": _RUN_RULES[rule].format(**wildcards)}
    if rule in _OF_CELLS:
        job, pattern = getattr(jobs, rule)(abbreviations.cell(wildcards)), _OF_CELLS[rule]
    elif rule == "truth":
        seeds = abbreviations.seeds(wildcards["seeds"])
        job, pattern = jobs.truth(int(wildcards["d"]), seeds), paths.TRUTH
    elif rule == "study":
        effort, seed = float(wildcards["effort"]), int(wildcards["seed"])
        job, pattern = jobs.study(wildcards["study"], effort, seed), paths.STUDY
    else:
        return getattr(jobs, rule)(**wildcards)
    # A user may spell a number in another way than we do, as in T=1e3.
    asked = pattern.format(**wildcards)
    return job if asked in job.outputs else replace(job, outputs=[asked])


def _any_of(patterns: Iterable[str]) -> str:
    return "|".join(patterns) or "(?!)"


def _configured(known: Mapping[str, Any], part: str) -> Cell:
    if part not in known:
        raise ConfigError(f"no experiment in the config gives {part!r}")
    return known[part]
