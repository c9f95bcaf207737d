"""Keeping Algorithm 1's step short enough: a default one is refined, and any is judged."""

import copy
import math
import warnings
from typing import NamedTuple

import numpy as np

from ..helpers import work
from ..sphere import is_too_coarse
from . import controls
from .chains import Chains, Step, chains_for
from .driver import Journal, Simulation
from .run import StepSizeWarning
from .settings import Settings
from .strain import REFINE_ABOVE, WARN_ABOVE

# The most by which the number of steps is multiplied: in all, and from one attempt to the next.
_MOST_REFINEMENT, _MOST_REFINEMENT_AT_ONCE = 1024, 8
_MARGIN = 1.5  # a new attempt aims this far under the limit, so that it is likely the last


class _Grid(NamedTuple):
    steps: int
    dt: float


def integrate_with_refinement(
    step: Step,
    theta_0: np.ndarray,
    rng: np.random.Generator,
    settings: Settings,
    journal: Journal | None,
    progress: bool,
) -> tuple[Chains, Simulation]:
    """Run to the end. While the default step strains the chains, start over with a shorter one.

    Every attempt has the same start and a copy of `rng`, so the result does not depend on the
    attempts before it.
    """
    given, source = settings.given, settings.source
    if not given.abilities.unchanged_by_use:
        journal = None  # what was drawn of the tensor is not saved, so a killed run starts anew
    saved = journal.restore() if journal else None
    grid = _first_grid(settings)
    shortest_dt = grid.dt / _MOST_REFINEMENT if given.dt_is_default else grid.dt
    if saved:  # the interrupted run may have been refined already
        grid = _Grid(int(saved["steps"]), float(saved["dt"]))

    while True:
        drift = source.drift()
        # Starting over costs the steps so far, so under a budget it pays only early on.
        refinable_steps = grid.steps // 4 if given.budget else grid.steps
        process = chains_for(drift)(
            step,
            drift,
            theta_0,
            settings.eps,
            grid.dt,
            batch_variance=source.variance,
            refinable_steps=refinable_steps if grid.dt > shortest_dt else 0,
        )
        burn_in = _burn_in_steps(given.burn_in, grid, settings.T)
        simulation = Simulation(
            process,
            grid.steps,
            copy.deepcopy(rng),
            burn_in,
            has_moments=given.abilities.second_moment,
        )
        simulation.complete(journal, saved, progress)
        if not process.needs_refining(simulation.done):
            return process, simulation

        factor = _MARGIN * process.strain(simulation.done) / REFINE_ABOVE
        grid = _finer(grid, min(factor, _MOST_REFINEMENT_AT_ONCE), shortest_dt, settings)
        saved = None


def _first_grid(settings: Settings) -> _Grid:
    if settings.T is None:
        return _within_budget(settings.given.dt, settings)
    steps = controls.step_count(settings.T, settings.given.dt)
    return _Grid(steps, settings.T / steps)


def _finer(grid: _Grid, factor: float, shortest_dt: float, settings: Settings) -> _Grid:
    if settings.T is None:
        return _within_budget(max(grid.dt / factor, shortest_dt), settings)
    steps = min(math.ceil(grid.steps * factor), round(settings.T / shortest_dt))
    return _Grid(steps, settings.T / steps)


def _within_budget(dt: float, settings: Settings) -> _Grid:
    """Return the steps that the rest of the budget pays for. The start costs as much as one."""
    assert settings.given.budget is not None
    each = settings.given.chains * settings.source.gradients
    return _Grid(work.steps_within(settings.given.budget, each, besides=work.spent() + each), dt)


def _burn_in_steps(burn_in: float, grid: _Grid, T: float | None) -> int:
    """Return the steps that cover the burn-in, but leave at least one to average."""
    if T is None and burn_in >= (paid := grid.steps * grid.dt):
        raise ValueError(f"burn_in must be less than T = {paid:.3g}, which the budget pays for")
    covering = math.ceil(round(burn_in / grid.dt, 9))
    return min(covering, grid.steps - 1)


def warn_if_too_large(process: Chains, d: int, done: int) -> bool:
    """Tell whether a finished run's step was too large, and warn if so."""
    diverged = process.diverged()
    too_coarse = is_too_coarse(process.dt, d)
    too_large = diverged or too_coarse or process.strain(done) > WARN_ABOVE
    if too_large:
        cause = f"the sphere at d = {d}" if too_coarse else f"the drift at eps = {process.eps:.3g}"
        effect = "the run diverged" if diverged else "the averages are biased"
        message = f"dt = {process.dt:.3g} is too large for {cause}, and {effect}: lower dt or eps"
        warnings.warn(message, StepSizeWarning, stacklevel=5)  # the line that called `langevin`
    return bool(too_large)
