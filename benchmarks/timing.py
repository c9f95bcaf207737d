"""Timing that is fair on a machine whose speed drifts."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

OURS = "langevin_averaging"
Result = TypeVar("Result")


@dataclass
class Contender:
    """One implementation of one piece of work, compiled and ready."""

    name: str
    form: str
    lap: Callable[[float], float]  # runs for about this many seconds; returns seconds per step
    compile_seconds: float | None = None
    set_up_seconds: float | None = None
    step_seconds: float = float("inf")


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def laps_of(work: Callable[[], object], steps: float) -> Callable[[float], float]:
    """Return a `Contender.lap` for work that takes `steps` steps a call."""

    def lap(seconds: float) -> float:
        calls, elapsed, started = 0, 0.0, time.perf_counter()
        while not calls or elapsed < seconds:
            work()
            calls, elapsed = calls + 1, time.perf_counter() - started
        return elapsed / (calls * steps)

    return lap


def race(contenders: Sequence[Contender], repeats: int, lap_seconds: float) -> None:
    """Set each `step_seconds` to its best lap: a disturbance only ever adds time.

    The contenders take turns, so that a slow spell hits them all.
    """
    for _ in range(repeats):
        for contender in contenders:
            contender.step_seconds = min(contender.step_seconds, contender.lap(lap_seconds))


def fastest(contenders: Sequence[Contender]) -> Contender:
    return min(contenders, key=lambda contender: contender.step_seconds)


def fastest_forms(forms: Sequence[Contender], lap_seconds: float) -> list[Contender]:
    """Keep each implementation's fastest form on this machine, from a short trial."""
    race(forms, 2, lap_seconds / 4)
    names = dict.fromkeys(form.name for form in forms)
    winners = [fastest([form for form in forms if form.name == name]) for name in names]
    for winner in winners:
        winner.step_seconds = float("inf")  # or it would get more laps than we do
    return winners
