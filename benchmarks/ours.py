"""Our kernels as contenders, with compilation and set-up kept apart from the steady steps."""

import contextlib
import time
from collections.abc import Callable
from functools import cache

import langevin_averaging as la
from langevin_averaging.dynamics.driver import Simulation, State
from langevin_averaging.dynamics.langevin import start
from langevin_averaging.kernels.field import Field, compiled_field
from langevin_averaging.models.problem import Problem
from langevin_averaging.sphere import geometric_step

from .timing import OURS, Contender, laps_of, timed

LEARNING_RATE = 0.1
# `compiled_field` picks its form by the number of evaluations to come.
LONG_RUN, NO_RUN = 1e15, 0.0
_STEPS_PER_THINNING = 10**6  # `la.sgd` keeps every j-th iterate after j times this many steps


@cache
def compile_seconds(method: str) -> float:
    """Compile a method's kernels, or load them if Numba has them on disk."""
    problem, _ = la.single_index(d=4, n=400, link=la.links.hermite(3))
    if method == "sgd":
        return timed(lambda: la.sgd(problem, lr=LEARNING_RATE, steps=10))[1]
    return timed(lambda: la.langevin(problem, eps=0.1, T=1.0))[1]


def start_chains(field: Field, eps: float, chains: int) -> Simulation:
    """Return the simulation behind `la.langevin`, at the default step, on a field that is built."""
    steps = 10**9
    return start(field, field.d, eps, steps * geometric_step(field.d), steps, chains, seed=0)[1]


def advance(simulation: Simulation, steps: int) -> None:
    simulation.advance(steps)
    if simulation.process.diverged():
        raise RuntimeError("Algorithm 1 diverged, so its timing means nothing")


def langevin(
    problem: Problem, eps: float, chains: int, steps: int, evaluations: float = LONG_RUN
) -> tuple[Contender, Field]:
    """Return Algorithm 1, timed for each chain-step in calls of `steps` steps, and its field."""
    compiling = compile_seconds("langevin")
    field, set_up = timed(lambda: compiled_field(problem, evaluations))
    form = "packed tensors" if field.packed else "pass over the data"
    return Contender(OURS, form, chain_laps(field, eps, chains, steps), compiling, set_up), field


def chain_laps(field: Field, eps: float, chains: int, steps: int) -> Callable[[float], float]:
    simulation = start_chains(field, eps, chains)
    return laps_of(lambda: advance(simulation, steps), steps * chains)


def sgd(problem: la.SingleIndex, steps: int, thin: int = 1) -> Contender:
    """Return `la.sgd`, timed over `steps` steps that put every `thin`-th in the second moment."""
    compiling = compile_seconds("sgd")
    # Checkpoints crowd the start of any run, so that is left out too.
    skipped = thin * _STEPS_PER_THINNING if thin > 1 else steps // 4
    stopwatch = _Stopwatch(skipped, skipped + steps)

    def lap(_seconds: float) -> float:
        with contextlib.suppress(_LapDoneError):
            la.sgd(problem, lr=LEARNING_RATE, steps=skipped + steps, thin=thin, journal=stopwatch)
            raise RuntimeError("SGD diverged, so its timing means nothing")
        return stopwatch.step_seconds

    return Contender(OURS, "compiled loop", lap, compiling)


class _LapDoneError(Exception):
    """Ends a run before its closing diagnostics, which take a pass over the data."""


class _Stopwatch:
    """A journal that times a run from step `first` on. Later runs resume at that step."""

    def __init__(self, first: int, last: int) -> None:
        self.first, self.last = first, last
        self.saved: State | None = None
        self.start: tuple[float, float] | None = None
        self.step_seconds = float("nan")

    def restore(self) -> State | None:
        self.start = None
        return self.saved

    def record(self, fraction: float, state: Callable[[], State]) -> None:
        step = fraction * self.last
        if self.start is None and step >= self.first:
            self.saved = self.saved or {name: array.copy() for name, array in state().items()}
            self.start = step, time.perf_counter()
        elif self.start is not None and fraction == 1:
            self.step_seconds = (time.perf_counter() - self.start[1]) / (step - self.start[0])
            raise _LapDoneError
