"""Choosing what the arguments of `langevin` leave open: the drift's batch, ε and T."""

from dataclasses import dataclass

from ..models.problem import Problem, drift_gradients, order
from ..sphere import geometric_step
from . import batch_choice, controls, defaults, duration
from .arguments import Arguments, require_end
from .batch_choice import Batch, ExactDrift
from .controls import Schedule
from .defaults import Probe
from .driver import fastest_drift


@dataclass(frozen=True)
class Settings:
    """All that a run of Algorithm 1 needs, with no default left open."""

    given: Arguments
    source: Batch | ExactDrift  # of the drift
    eps: float | Schedule
    T: float | None  # None under a budget, where it is what the steps add up to


def choose_settings(problem: Problem, given: Arguments) -> Settings:
    """Choose the batch, and take the ε and T that are not given from a probe of the drift."""
    largest_eps = _largest_eps(given)
    evaluations = _expected_evaluations(problem, given)
    batch = batch_choice.choose(
        problem,
        given.batch_size,
        eps=largest_eps,
        T=given.T,
        dt=given.dt,
        # A budget counts a whole pass for the exact drift, however fast its packed form is.
        evaluations=1 if given.budget else evaluations,
        seed=given.seed,
        compiled=given.compiled,
    )
    source = batch or ExactDrift(
        fastest_drift(problem, evaluations, given.compiled), drift_gradients(problem)
    )
    needs_time = given.T is None and given.budget is None
    if given.eps is not None and not needs_time:
        return Settings(given, source, given.eps, given.T)

    if batch:
        probe = batch.probe.for_defaults(batch.size)
    else:
        probe = defaults.probe_drift(problem, _order(problem), source.drift(), given.seed)
    assert not callable(given.eps)  # a schedule always comes with a T
    eps = probe.eps() if given.eps is None else given.eps
    T = _default_time(given, source, probe, eps, evaluations) if needs_time else given.T
    return Settings(given, source, eps, T)


def _order(problem: Problem) -> int:
    return order(problem, "unless eps and T are both given")


def _largest_eps(given: Arguments) -> float | None:
    if not callable(given.eps):
        return given.eps
    assert given.T is not None  # a schedule always comes with a T
    return controls.largest(given.eps, given.T, given.dt)


def _expected_evaluations(problem: Problem, given: Arguments) -> float:
    """Return about how often the run evaluates the drift, which decides its cheapest form."""
    if given.budget is not None:
        return given.budget / drift_gradients(problem)
    needs_default = given.eps is None or given.T is None
    k = _order(problem) if needs_default else 0  # with a given T, the count does not read k
    count = defaults.evaluations(given.d, k, given.T, given.dt, given.chains, given.tolerance)
    if given.T is None:
        count += given.chains * given.burn_in / given.dt
    return count


def _default_time(
    given: Arguments, source: Batch | ExactDrift, probe: Probe, eps: float, evaluations: float
) -> float:
    """Return the burn-in plus the time that the tolerance needs, and warn if that takes long."""
    tolerance, burn_in, dt = given.tolerance, given.burn_in, given.dt
    averaged = probe.time(eps, given.chains, tolerance)
    T = burn_in + averaged
    require_end(f"the default T for eps = {eps:.3g} and {tolerance = :.3g}", T, dt)

    seconds = T / dt * duration.probed_step_seconds(source.drift(), probe, given.chains)
    if seconds > duration.PATIENCE:
        factors = {
            f"{tolerance = :.3g} is small": defaults.TOLERANCE / tolerance,
            f"dt = {dt:.3g} is small": geometric_step(given.d) / dt,
            f"{burn_in = :.3g} is long": T / averaged,
        }
        helps = not given.batch_size and batch_choice.would_help(probe, eps, dt, evaluations)
        duration.warn_of_length(seconds, probe, eps, T, factors, suggest_batch=helps)
    return T
