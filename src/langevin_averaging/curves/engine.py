"""One method on one data set, in three steps: `run` it, take its `estimates`, and `score` them.

These are plain functions on values. The workflow's jobs and `la.scaling` all call them, so they
give the same numbers. Only `score` is given the truth.
"""

import math
import time
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ..dynamics.run import Run, at_checkpoints
from ..estimators import ESTIMATORS, agreement
from ..helpers import work
from ..helpers.errors import BudgetError, ConvergenceWarning, MethodError, NoDirectionError
from ..helpers.warning_hooks import shown_if
from ..models.problem import Problem
from . import decisions, scores
from .columns import RUN_SETTINGS

Row = dict[str, Any]
DIRECT = "direct"  # in place of an estimator, for a method that returns the direction itself


class Outcome(NamedTuple):
    """What a method returned: a `Run`, a unit vector, orthonormal rows, or NaN if it found none."""

    found: Run | np.ndarray
    seconds: float
    not_converged: bool | None = None
    gradients: float | None = None  # None if it evaluated no drift, or could not be counted

    @property
    def failed(self) -> bool:
        return not isinstance(self.found, Run) and not np.isfinite(self.found).all()


class Estimate(NamedTuple):
    """A direction, or NaN, from a run up to one of its checkpoints and `held_out` more samples."""

    estimator: str
    direction: np.ndarray
    checkpoint: int = 0
    held_out: int = 0


class HeldOut(NamedTuple):
    """Further samples, for an estimator that compares directions by their loss."""

    problem: Problem
    size: int


def run(method: Callable[[], Any], name: str, d: int, *, searching: bool = False) -> Outcome:
    """Call a method that has its arguments already, and check what it returns.

    While `searching` for a threshold, n may grow past what a budget pays for. That is a failed run.
    """
    given: list[Warning] = []

    def worth_showing(warning: Warning) -> bool:
        given.append(warning)
        # Not converging is common below a threshold, and has a column instead.
        return not isinstance(warning, ConvergenceWarning)

    started = time.perf_counter()
    with shown_if(worth_showing, ConvergenceWarning), work.metered() as meter:
        try:
            found = method()
        except NoDirectionError:
            found = np.full(d, np.nan)
        except BudgetError as error:
            if not searching:
                raise MethodError(f"{name}: {error}") from None
            found = np.full(d, np.nan)
            warnings.warn(f"{name} fails at an n where its budget pays for no step", stacklevel=1)
    seconds = time.perf_counter() - started
    gradients = meter.total if meter.spent and meter.is_whole else None

    if not isinstance(found, Run):
        not_converged = any(isinstance(warning, ConvergenceWarning) for warning in given)
        return Outcome(scores.as_direction(found, name, d), seconds, not_converged, gradients)
    if len(found.mean) != d:
        raise MethodError(f"{name} returned a run at d = {len(found.mean)}, not {d}")
    return Outcome(found, seconds, gradients=gradients)


def estimates(
    outcome: Outcome,
    names: Iterable[str],
    *,
    k: int | None,
    rank: int,
    held_out: HeldOut | None = None,
    data: Problem | None = None,
    own: Mapping[str, Callable[[Run], Any]] | None = None,
) -> list[Estimate]:
    """Return the named estimators at each checkpoint of a run, and a user's `own` at its end."""
    found = outcome.found
    d = len(found.mean) if isinstance(found, Run) else found.shape[-1]
    nothing = np.full((rank, d) if rank > 1 else d, np.nan)
    if not isinstance(found, Run):
        return [Estimate(DIRECT, nothing if outcome.failed else found)]

    result = []
    for name in names:
        problem, size = held_out if held_out and ESTIMATORS[name].needs_held_out else (data, 0)
        for checkpoint in range(len(found.steps)):
            so_far, direction = at_checkpoints(found, slice(checkpoint + 1)), nothing
            if _is_finite(so_far):
                with suppress(NoDirectionError):
                    direction = ESTIMATORS[name].of_run(so_far, k, rank, problem)
            result.append(Estimate(name, direction, checkpoint, size))
    for name, function in (own or {}).items():
        direction = nothing if found.diverged else scores.as_direction(function(found), name, d)
        result.append(Estimate(name, direction, len(found.steps) - 1))
    return result


def score(
    outcome: Outcome,
    found: Iterable[Estimate],
    truth: np.ndarray | None,
    *,
    k: int | None,
    rank: int,
    n: int,
    fresh: bool,
) -> list[Row]:
    """Return a row of metrics for each estimate. A `fresh` run drew new samples at each step."""
    if isinstance(outcome.found, Run):
        checkpoints = _along_run(outcome.found, truth, k, rank)
    else:
        checkpoints = [{"status": "ok", "final": True, "not_converged": outcome.not_converged}]
    rows = []
    for each in found:
        row: Row = {"estimator": each.estimator, "seconds": outcome.seconds}
        row |= checkpoints[each.checkpoint]
        row["gradients"] = _gradients_by(outcome, row.get("step"))
        used = decisions.samples(outcome.found, row.get("step", 0), n, fresh)
        row["samples"] = used + each.held_out
        if not np.isfinite(each.direction).all():
            row["status"] = "diverged"
        elif truth is not None:
            row["overlap"] = scores.overlap(each.direction, truth, k or 2)  # with no k, up to sign
            row["least_overlap"] = scores.least_overlap(each.direction, truth)
        rows.append(row)
    return rows


def _gradients_by(outcome: Outcome, step: int | None) -> float | None:
    """Return the work up to a step. What a run spent outside its steps counts from the first."""
    run = outcome.found
    if outcome.gradients is None or step is None or not isinstance(run, Run):
        return outcome.gradients
    in_steps = min(run.parameters.get("gradients_in_steps", math.inf), outcome.gradients)
    return outcome.gradients - in_steps * (1 - step / int(run.steps[-1]))


def _is_finite(run: Run) -> bool:
    averages = run.means if run.second_moments is None else run.second_moments
    return bool(np.isfinite(averages[-1]).all())


def _along_run(run: Run, truth: np.ndarray | None, k: int | None, rank: int) -> list[Row]:
    """Return the columns that no estimator changes, at each checkpoint."""
    whole_run = {name: run.parameters.get(name) for name in RUN_SETTINGS}
    whole_run["steps"] = int(run.steps[-1])
    whole_run["status"] = scores.status(run, truth)
    rows = []
    for checkpoint, step in enumerate(map(int, run.steps)):
        row = whole_run | {"step": step, "final": step == whole_run["steps"]}
        if whole_run["dt"]:
            row["time"] = step * whole_run["dt"]
        if truth is not None and run.second_moments is not None:
            second_moment = run.second_moments[checkpoint]
            if np.isfinite(second_moment).all():
                row["iterate_rms"] = scores.iterate_rms(second_moment, truth)
        rows.append(row)
    # A run that a user has put together may lack the two halves that `agreement` compares.
    contrast = run.diagnostics.get("second_contrast", np.nan)
    if not run.diverged and np.isfinite(contrast).all():
        with suppress(NoDirectionError):
            rows[-1]["agreement"] = agreement(run, k=k, rank=rank)
    return rows
