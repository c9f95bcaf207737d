"""The arguments of `langevin`, checked before any drift is evaluated."""

from dataclasses import dataclass
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from ..helpers import checks, work
from ..models.abilities import Abilities, abilities_of
from ..models.problem import Problem, dimension
from ..models.tensor import Tensor
from ..sphere import geometric_step
from . import batch_choice, controls
from .controls import Schedule
from .driver import require_room


@dataclass(frozen=True)
class Arguments:
    """What the caller asked for. An eps that is None is left to its default.

    So is T, unless a budget takes its place.
    """

    d: int
    eps: float | Schedule | None
    T: float | None
    budget: float | None
    seed: int
    chains: int
    dt: float  # the longest step: the given one, or the default before any refinement
    dt_is_default: bool
    tolerance: float
    init: np.ndarray | None  # at unit length
    burn_in: float
    batch_size: int | str | None  # a number, "auto", or None for the exact drift
    compiled: bool
    abilities: Abilities  # of the problem


def checked_arguments(
    problem: Problem,
    *,
    eps: float | Schedule | None,
    T: float | None,
    budget: float | None,
    seed: int,
    chains: int,
    dt: float | None,
    tolerance: float,
    init: ArrayLike | None,
    burn_in: float,
    batch_size: int | str | None,
    compiled: bool,
) -> Arguments:
    """Check each argument alone, and then that together they give a run that fits and ends."""
    d = dimension(problem)
    chains = checks.count("chains", chains)
    tolerance = checks.positive("tolerance", tolerance)
    seed = checks.whole("seed", seed, least=0)
    if eps is not None and not callable(eps):
        eps = checks.non_negative("eps", eps)
    burn_in = checks.non_negative("burn_in", burn_in)
    batch_size = batch_choice.checked(batch_size)
    points, chains = controls.starts(init, d, chains)
    work.require_one_length("T", T, budget)
    if T is not None:
        T = checks.positive("T", T)
    longest_dt = geometric_step(d) if dt is None else checks.positive("dt", dt)

    abilities = abilities_of(problem)
    if not abilities.many_queries:
        cast(Tensor, problem).require_room(lazy_queries(eps, T, dt, chains, budget))
    require_room(d, chains, has_moments=abilities.second_moment)
    if T is not None:
        require_end(f"T = {T:.3g}", T, longest_dt)
        if burn_in >= T:
            raise ValueError(f"burn_in must be less than T = {T:.6g}, which includes it")
    elif callable(eps):
        raise ValueError("T has no default where eps is a function of time: give T, and no budget")
    require_end(f"burn_in = {burn_in:.3g}", burn_in, longest_dt)

    return Arguments(
        d=d,
        eps=eps,
        T=T,
        budget=budget,
        seed=seed,
        chains=chains,
        dt=longest_dt,
        dt_is_default=dt is None,
        tolerance=tolerance,
        init=points,
        burn_in=burn_in,
        batch_size=batch_size,
        compiled=compiled,
        abilities=abilities,
    )


def lazy_queries(
    eps: object, T: float | None, dt: float | None, chains: int, budget: float | None
) -> float:
    """Return how many points a run asks a lazy tensor for: each chain's start, and its steps."""
    given = {"eps": eps, "T": budget or T, "dt": dt}
    if missing := [name for name, value in given.items() if value is None]:
        raise ValueError(
            f"a lazy tensor needs {' and '.join(missing)}: the defaults would spend its queries on "
            "probing"
        )
    if budget is not None:
        return budget
    assert T is not None and dt is not None
    require_end(f"T = {T:.3g}", T, dt)
    return chains * (controls.step_count(T, dt) + 1)


def require_end(what: str, T: float, dt: float) -> None:
    """Refuse a time that takes too many steps to ever end. `what` names it in the error."""
    if T / dt > checks.MOST_STEPS:
        raise ValueError(f"{what} takes more than {checks.MOST_STEPS:g} steps of dt = {dt:.3g}")
