"""Algorithm 1, which is the paper's equation (1) and a time average."""

import math
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import checks, sphere
from ..cost import FLOPS, NORMAL, Cost
from ..errors import KeyedError
from ..formula import Formula
from ..keys import COUNT, NON_NEGATIVE, POSITIVE, POSITIVE_OR_AUTO, Key, TimeValues, Value
from ..method import Dynamics, Options, Supply
from ..models.model import Model
from ..models.problem import Drift, Problem, dimension, order, plain_drift
from ..streams import stream
from ..theory import bounds, prediction
from ..threads import one_thread
from . import controls, defaults, duration
from .controls import Schedule
from .drift import fastest_drift
from .driver import Journal, Process, Simulation, State, Sums, require_room
from .run import Run, StepSizeWarning
from .sticking import note_nearest_samples

# Limits on `Chains.strain`: the default step is refined above the first, and any step draws a
# warning above the second. docs/algorithm.md has the bias that goes with them.
_REFINE_ABOVE, _WARN_ABOVE = 0.25, 0.5
_MOST_REFINEMENT = 1024


def step(
    position: np.ndarray, drift: Drift, eps: float, dt: float, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take one step of equation (1), and return the new position with the θ and b to average.

        dθ = (−(d−1)/2 · θ + ε b(θ)) dt + P dW

    The scheme is Leimkuhler and Matthews' (2013), carried to the sphere: θ is read half-way
    through the noise. Its stationary law is right to order 2 in flat space, where Euler's is
    right to order 1. Normalising supplies the Itô term, −(d−1)/2 · θ dt. Arrays are (chains, d).
    """
    dW = math.sqrt(dt) * rng.standard_normal(position.shape[::-1]).T
    half_noise = sphere.project(position, dW) / 2
    theta, half_noise = sphere.move(position, half_noise)
    b = drift(theta)
    position = sphere.normalise(theta + eps * b * dt + half_noise)
    return position, theta, b


@one_thread()
def langevin(
    problem: Problem,
    *,
    eps: float | Schedule | None = None,
    T: float | None = None,
    seed: int = 0,
    chains: int = defaults.CHAINS,
    dt: float | None = None,
    tolerance: float = defaults.TOLERANCE,
    init: ArrayLike | None = None,
    burn_in: float = 0,
    compiled: bool = True,
    progress: bool = False,
    journal: Journal | None = None,
) -> Run:
    """Run Algorithm 1, and average over time and chains.

    Args:
        problem: any object with `d`, `loss` and `drift`. The defaults of eps and T need its `k`.
        eps: the drift's strength. By default, about the largest that keeps the iterate on the
            equator. That lies beyond the range that the paper proves. A function of the time t
            is a schedule: it is read at each step's midpoint, and needs a given T.
        T: the time for each chain, with the burn-in. By default, long enough for `tolerance`.
        dt: the step. The default shrinks until it suits the drift. A given step that is too
            large draws a `StepSizeWarning`. It is shortened so that whole steps fill T.
        tolerance: the squared angle between the estimate and its T → ∞ value that the default
            T aims for.
        init: the start, (d,) or (chains, d), such as another run's `last`. Its rows replace the
            default number of chains. By default uniform.
        burn_in: the time before the averages start. It is added to the default T.
        compiled: whether a built-in problem takes the steps in a float32 kernel. Any other
            takes them in NumPy, in float64, on the same random numbers.
        progress: whether to show a progress bar on stderr.
        journal: the workflow's hook for progress and resuming.
    """
    d = dimension(problem)
    chains, tolerance = checks.count("chains", chains), checks.positive("tolerance", tolerance)
    seed = checks.whole("seed", seed, least=0)
    eps = eps if eps is None or callable(eps) else checks.non_negative("eps", eps)
    burn_in = checks.non_negative("burn_in", burn_in)
    points, chains = controls.starts(init, d, chains)
    T = None if T is None else checks.positive("T", T)
    longest = defaults.geometric_step(d) if dt is None else checks.positive("dt", dt)
    require_room(d, chains)
    if T is not None:
        _require_end(f"T = {T:.3g}", T, longest)
        if burn_in >= T:
            raise ValueError(f"burn_in must be less than T = {T:.6g}, which includes it")
    elif callable(eps):
        raise ValueError("T has no default where eps is a function of time: give T")
    _require_end(f"burn_in = {burn_in:.3g}", burn_in, longest)

    k = order(problem, "unless eps and T are both given") if None in (eps, T) else 0
    evaluations = defaults.evaluations(d, k, T, longest, chains, tolerance)
    evaluations += chains * burn_in / longest if T is None else 0
    drift = fastest_drift(problem, evaluations) if compiled else plain_drift(problem)
    if eps is None or T is None:
        probe = defaults.Probe(problem, k, drift, seed)
        eps = probe.eps() if eps is None else eps
        if T is None:
            assert not callable(eps)
            averaged = probe.time(eps, chains, tolerance)
            T = burn_in + averaged
            _require_end(f"the default T for eps = {eps:.3g} and {tolerance = :.3g}", T, longest)
            seconds = T / longest * duration.step_seconds(drift, probe, chains)
            factors = {
                f"{tolerance = :.3g} is small": defaults.TOLERANCE / tolerance,
                f"dt = {longest:.3g} is small": defaults.geometric_step(d) / longest,
                f"{burn_in = :.3g} is long": T / averaged,
            }
            duration.warn_if_long(seconds, probe, eps, T, factors)

    steps = math.ceil(round(T / longest, 9)) or 1
    if callable(eps):  # a look ahead, so that a bad value seldom waits for the end of a long run
        controls.at_midpoints(eps, range(steps - 1, -1, -1 - steps // 256), T / steps)
    most_steps = steps * _MOST_REFINEMENT if dt is None else steps
    saved = journal.restore() if journal else None
    steps = int(saved["steps"]) if saved else steps
    while True:
        process, simulation = start(drift, d, eps, T, steps, chains, seed, points, burn_in)
        process.refinable = steps < most_steps
        simulation.complete(journal, saved, progress)
        if not process.needs_refining(simulation.done):
            break
        factor = min(1.5 * process.strain(simulation.done) / _REFINE_ABOVE, 8)
        steps, saved = min(math.ceil(steps * factor), most_steps), None

    fixed_eps = None if callable(eps) else process.eps
    parameters = {"eps": fixed_eps, "T": T, "dt": process.dt, "chains": chains, "seed": seed}
    parameters |= controls.burn_in_record(burn_in, simulation.burn_in)
    too_large = _warn_of_step(process, d, simulation.done)
    run = simulation.result({"method": "langevin", **parameters, "step_too_large": too_large})
    note_nearest_samples(run, problem)
    return run


class Chains(Process):
    """Independent chains at a fixed step. The arrays have the chains last, as the kernel's do.

    Attributes:
        position: (d, chains) where the next step starts.
        previous: (2, d, chains) the last θ and b.
        changes: (3, chains) sums of |Δθ|², |Δb|² and |b|², which show a step that is too large.
            Under a schedule a step counts by its ε², so that a calm stretch hides no stiff one.
        scheduled: (2,) a schedule's largest ε so far, and its sum of ε².
    """

    has_drift = True
    precision: type = np.float64
    refinable = False

    def __init__(self, drift: Any, theta: np.ndarray, eps: float | Schedule, dt: float) -> None:
        self.drift, self.strength, self.dt = drift, eps, dt
        self.scheduled = np.zeros(2)
        self.position: np.ndarray = np.array(theta.T, self.precision, order="C")
        self.previous: np.ndarray = np.array([theta.T, drift(theta).T], self.precision, order="C")
        self.changes = np.zeros((3, len(theta)))
        self.theta = self.previous[0].T

    @property
    def eps(self) -> float:
        """The fixed ε, or a schedule's largest so far."""
        return float(self.scheduled[0] if callable(self.strength) else self.strength)

    def next_strengths(self, done: int, steps: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the ε of each step that is about to be taken, and its weight in `changes`."""
        if not callable(self.strength):
            return np.full(steps, self.eps), np.ones(steps)
        eps = controls.at_midpoints(self.strength, range(done, done + steps), self.dt)
        self.scheduled[:] = max(self.eps, eps.max()), self.scheduled[1] + np.sum(eps**2)
        return eps, eps**2

    def advance(self, rng: np.random.Generator, sums: Sums, done: int, limit: int) -> int:
        steps = min(limit, 256)
        for eps, weight in zip(*self.next_strengths(done, steps), strict=True):
            position, theta, b = step(self.position.T, self.drift, eps, self.dt, rng)
            sums.add(theta, b)
            current = np.array([theta.T, b.T])
            self.changes += weight * np.sum(np.square([*(current - self.previous), b.T]), axis=1)
            self.position[:], self.previous[:] = position.T, current
            if not np.isfinite(position).all():
                break  # the user's drift need not cope with NaN
        return steps

    def state(self) -> State:
        state = {"position": self.position, "previous": self.previous, "changes": self.changes}
        return state | ({"scheduled": self.scheduled} if callable(self.strength) else {})

    def strain(self, done: int) -> float:
        """Return ε·dt times the drift's size or its rate of change, for the worst chain."""
        moved, changed, size = self.changes
        rate = changed / np.maximum(moved, np.finfo(float).tiny)
        weight = self.scheduled[1] if callable(self.strength) else done
        return self.eps * self.dt * math.sqrt(np.max([rate, size / (weight or 1)]))

    def diverged(self) -> bool:
        lengths = np.sum(self.position**2, axis=0)
        return not (np.all(np.abs(lengths - 1) < 0.01) and np.isfinite(self.changes).all())

    def needs_refining(self, done: int) -> bool:
        return self.refinable and not self.diverged() and self.strain(done) > _REFINE_ABOVE

    def should_stop(self, done: int) -> bool:
        # The first few steps are too few to judge a chain by.
        return self.diverged() or (done >= 32 and self.needs_refining(done))


class CompiledChains(Chains):
    """The same steps in a kernel, for a drift that is a `Field`."""

    precision = np.float32

    def advance(self, rng: np.random.Generator, sums: Sums, done: int, limit: int) -> int:
        from ..kernels.compiler import call
        from ..kernels.langevin import advance

        d, chains = self.position.shape
        steps = min(limit, 1 + int(1e10 / ((self.drift.flops + 1000 * d) * max(chains, 16))))
        # Memory must not grow with the steps: a fixed ε takes one entry, and a schedule a block.
        varies = callable(self.strength)
        steps = min(steps, 4096) if varies else steps
        eps, weights = self.next_strengths(done, steps if varies else 1)
        state = (self.position, self.previous, self.changes)
        call(advance, self.drift.arrays, rng, steps, self.dt, eps, weights, state, tuple(sums))
        return steps


def start(
    drift: Drift,
    d: int,
    eps: float | Schedule,
    T: float,
    steps: int,
    chains: int,
    seed: int,
    init: np.ndarray | None = None,
    burn_in: float = 0,
) -> tuple[Chains, Simulation]:
    """Put chains at `init` or at uniform points. One seed gives one set of those, and one noise."""
    rng, kind = stream(seed, "method", d), CompiledChains if hasattr(drift, "arrays") else Chains
    process = kind(drift, controls.first_points(rng, chains, d, init), eps, T / steps)
    unaveraged = min(math.ceil(round(burn_in / T * steps, 9)), steps - 1)
    return process, Simulation(process, steps, rng, unaveraged)


def _require_end(what: str, T: float, dt: float) -> None:
    if T / dt > checks.MOST_STEPS:
        raise ValueError(f"{what} takes more than {checks.MOST_STEPS:g} steps of dt = {dt:.3g}")


def _warn_of_step(process: Chains, d: int, done: int) -> bool:
    diverged, too_coarse = process.diverged(), process.dt > 4 * defaults.geometric_step(d)
    too_large = diverged or too_coarse or process.strain(done) > _WARN_ABOVE
    if too_large:
        cause = f"the sphere at d = {d}" if too_coarse else f"the drift at eps = {process.eps:.3g}"
        effect = "the run diverged" if diverged else "the averages are biased"
        message = f"dt = {process.dt:.3g} is too large for {cause}, and {effect}: lower dt or eps"
        warnings.warn(message, StepSizeWarning, stacklevel=4)
    return bool(too_large)


class Langevin(Dynamics):
    name = "langevin"
    function = staticmethod(langevin)
    summary = label = "Algorithm 1"
    keys = (
        Key(
            "eps",
            TimeValues("non-negative", ("auto",)),
            "the drift's strength ε; `auto` keeps to the equator",
        ),
        Key("T", POSITIVE_OR_AUTO, "the time for each chain; `auto` follows `tolerance`"),
        Key("chains", COUNT, "independent chains, pooled in the averages"),
        Key("dt", POSITIVE_OR_AUTO, "the step; `auto` shrinks until it suits the drift"),
        Key(
            "tolerance", POSITIVE, "the squared angle to the T → ∞ estimate that `T: auto` aims for"
        ),
        Key("burn_in", NON_NEGATIVE, "the time, within T, before the averages start", default=0),
    )
    wildcards = ("eps", "T")
    compiled = has_drift = True

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        eps, T = options["eps"], options["T"]
        if isinstance(T, str):
            if eps == 0 or _schedule(eps):
                raise KeyedError("T", "this key is required where eps is 0 or a schedule")
        elif float(options["burn_in"]) >= T:
            raise KeyedError("burn_in", f"it must be less than T = {T:g}, which includes it")
        elif schedule := _schedule(eps):
            values = schedule(np.linspace(0, T, 2001)[1::2])
            if not np.all(np.isfinite(values) & (values >= 0)):
                raise KeyedError("eps", f"{eps} is negative or not finite at some t up to {T:g}")
        unused = {"tolerance": T != "auto", "burn_in": options["burn_in"] == 0}
        return {name: value for name, value in options.items() if not unused.get(name)}

    def bind(self, supply: Supply, options: Options) -> Callable[[], Any]:
        return super().bind(supply, {**options, "eps": _schedule(options["eps"]) or options["eps"]})

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(model.k)

    def threshold(self, model: Model) -> float:
        return prediction.of_model(model)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        d, eps, T, dt = model.d, options.get("eps"), options.get("T"), options.get("dt")
        if schedule := _schedule(eps):
            eps = float(schedule(np.linspace(0, T or 0, 201)[1::2]).max())
        chains = options.get("chains", defaults.CHAINS)
        tolerance = options.get("tolerance", defaults.TOLERANCE)
        longest = dt or defaults.geometric_step(d)
        evaluations = defaults.evaluations(d, model.k, T, longest, chains, tolerance)
        if T is None:
            evaluations *= max(1, (0.2 * d / eps) ** 2) if eps else model.slowdown(n)
        if dt is None and eps:
            evaluations *= max(1, 2 * eps / d)  # the default step shrinks for a strong drift
        evaluations *= max(1, 8 / chains)
        drifts = model.drift_cost(n, evaluations)
        return Cost(
            drifts.seconds + evaluations * (6 * d**2 / FLOPS + d * NORMAL),
            drifts.memory + 120 * chains * d + 48 * defaults.probe_size(d, model.k) * d,
        )


def _schedule(eps: Any) -> Callable[[Any], Any] | None:
    """Return a config's eps as a function of time, if it is a formula."""
    if not isinstance(eps, str) or eps == "auto":
        return None
    formula = Formula(eps, ["t"])
    return lambda t: formula(t=t) + 0.0
