"""A notebook's model at one d, on which `la.scaling` runs methods and searches for thresholds."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from .._version import __version__
from ..dynamics.run import Run, at_checkpoints
from ..estimators import applicable_to
from ..helpers.warning_hooks import naming_run
from ..models.abilities import abilities_of
from ..models.sampler import Sampler
from . import columns, decisions, engine, naming, own_problems, search
from .counting import call_counted
from .settings import Setting


@dataclass
class Case:
    """A model at one d and one value of each key, with the seeds and the bounds of its ladders."""

    model: Callable[..., Any]
    keys: dict[str, Any]
    d: int
    seeds: Sequence[int]
    level: float
    most_n: int | None
    is_searched: bool

    def search(self, curve: search.Squares) -> list[int]:
        """Return the rungs around a curve's threshold."""
        cap, leaps = self._cap_and_leaps
        return search.ladder([curve], self.seeds, self.level, self.d, 1, cap, leaps=leaps)

    @cached_property
    def _cap_and_leaps(self) -> tuple[int, bool]:
        problem = self._draw(search.first_size(self.d), self.seeds[0])[0]
        abilities, needs_data = abilities_of(problem), not isinstance(problem, Sampler)
        k = getattr(problem, "k", None) or 1
        bytes_at = partial(own_problems.working_bytes, problem, k, self.d)
        seconds_at = partial(own_problems.sum_seconds, problem, k, self.d)
        cap = self.most_n or decisions.cap(abilities, needs_data, bytes_at, seconds_at)
        return cap, decisions.leaps(abilities, needs_data)

    def label(self, setting: Setting) -> str:
        """Return what a message calls this setting's curve."""
        keys = self._keys_with(setting)
        return f"{setting.name}, {naming.setting(keys)}" if keys else setting.name

    def table(self, setting: Setting, rows: list[engine.Row]) -> Any:
        """Return a setting's rows as a data frame, with the columns that name their curve."""
        function = getattr(self.model, "func", self.model)  # of a partial
        labels = {
            "model": f"{function.__module__}:{getattr(function, '__name__', 'model')}",
            "method": setting.name,
            "function": setting.name,
            "setting": naming.setting(self._keys_with(setting)),
            "method_keys": naming.to_column(setting.texts),
            "model_keys": naming.to_column(self._texts),
            "ladder": True,
            "chosen": False,
        }
        frame = columns.table(rows, {"lazy": True} if "lazy" in rows[0] else {}).to_pandas()
        # What a run says it used, such as a shortened dt, stands over what was asked.
        used = frame.columns[frame.notna().any()]
        asked = columns.numbers(setting.keys, *columns.RUN_SETTINGS)
        keys = {key: value for key, value in asked.items() if key not in used}
        keys |= {key: value for key, value in self.keys.items() if key not in frame}
        keys |= columns.numbers(self.keys, "noise", *columns.RUN_SETTINGS)
        return frame.assign(**keys | labels)

    @property
    def _texts(self) -> naming.Keys:
        return {key: str(value) for key, value in self.keys.items()}

    def _keys_with(self, setting: Setting) -> naming.Keys:
        return naming.together(setting.texts, self._texts, taken=setting.keys)

    def _draw(self, n: int, seed: int) -> tuple[Any, np.ndarray]:
        if {"d", "n", "seed"} <= inspect.signature(self.model).parameters.keys():
            result = self.model(d=self.d, n=n, seed=seed, **self.keys)
        else:
            result = self.model(self.d, n, seed, **self.keys)
        try:
            problem, truth = own_problems.checked_result(result, self.d)
        except ValueError as error:
            raise ValueError(f"model: {error}") from None
        if truth is None:
            raise ValueError("model gives no truth, so there is no threshold")
        return problem, truth

    def row(self, setting: Setting, n: int, seed: int) -> engine.Row:
        """Make one run of a method, and score it."""
        problem, truth = self._draw(n, seed)  # anew for each method, which may change it
        k, rank = getattr(problem, "k", None), len(truth)
        name = setting.name
        method = partial(call_counted, setting.function, problem, **setting.arguments(n, seed))

        with naming_run(self.d, n, self.label(setting)):
            outcome = engine.run(method, name, self.d, searching=self.is_searched)
        abilities, estimators, fresh = abilities_of(problem), [], False
        if isinstance(run := outcome.found, Run):
            usual = decisions.estimator(abilities, run.second_moments is not None)
            estimators = [usual if usual in applicable_to(run, k or 2, False, rank) else "last"]
            fresh = run.parameters.get("fresh", False)
            # A ladder has no use for the earlier checkpoints.
            outcome = outcome._replace(found=at_checkpoints(run, slice(-1, None)))
        (estimate,) = engine.estimates(outcome, estimators, k=k, rank=rank)
        decisions.require_rank(name, estimate.direction, rank, is_asked=False)
        (row,) = engine.score(outcome, [estimate], truth, k=k, rank=rank, n=n, fresh=fresh)
        if not abilities.holds_data:
            row["lazy"] = True
        return row | {"k": k, "d": self.d, "n": n, "seed": seed, "version": __version__}
