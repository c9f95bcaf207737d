"""From a run to a direction, or to a subspace."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from . import sphere
from .dynamics.run import Run
from .helpers import checks
from .helpers.threads import one_thread
from .models.problem import Problem, dimension, losses
from .theory import bounds, parity

Choice = TypeVar("Choice")


def _average(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    return _by_parity(k, _first_order, _second_order)(run, k, held_out)


def _first_order(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    return sphere.leading_direction(run.mean)


def _second_order(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    return sphere.leading_direction(run.second_moment)


def _last(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    return sphere.normalise(run.last[0])


def _best_last(run: Run, k: int | None, problem: Problem | None) -> np.ndarray:
    problem = _checked(run, problem, "'best_last' needs problem: the data of the run")
    return sphere.normalise(run.last[np.argmin(losses(problem, run.last.astype(float)))])


def _drift_average(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    return sphere.leading_direction(_by_parity(k, _drift_mean, _drift_moment)(run))


def _second_order_subspace(run: Run, rank: int) -> np.ndarray:
    return sphere.outlying_subspace(run.second_moment, rank)


def _drift_subspace(run: Run, rank: int) -> np.ndarray:
    return sphere.outlying_subspace(_drift_moment(run), rank)


def _drift_moment(run: Run) -> np.ndarray:
    if run.drift_moments is None:
        _drift_mean(run)  # this says why, unless the run keeps no d × d array
        raise ValueError("a run on a lazy tensor, or with moments=False, keeps no drift moment")
    return run.drift_moments[-1]


def _drift_mean(run: Run) -> np.ndarray:
    if run.drift_means is None:
        raise ValueError(
            "estimator 'drift_average' needs a run of langevin, not of sgd, or one of simulate "
            "that was given a drift"
        )
    return run.drift_means[-1]


def _auto(run: Run, k: int | None, held_out: Problem | None) -> np.ndarray:
    held_out = _checked(run, held_out, "'auto' needs problem: held-out data to compare losses on")
    first, second = _first_order(run, k, None), _second_order(run, k, None)
    candidates = np.stack([first, second, -first, -second])
    return candidates[np.argmin(losses(held_out, candidates))]


def _checked(run: Run, problem: Problem | None, need: str) -> Problem:
    if problem is None:
        raise ValueError(f"estimator {need}")
    if dimension(problem) != len(run.mean):
        raise ValueError(f"problem has d = {problem.d}, but the run has d = {len(run.mean)}")
    return problem


@dataclass(frozen=True)
class Estimator:
    """How an estimator is computed and described. The library and the workflow both read it.

    Attributes:
        needs_data: whether it reads the run's own data again. It is then taken only on request.
        exponent: that of d in the samples it needs in theory, given k and the method's own.
        needs_second_moment: whether it reads a d × d average, given k.
        subspace: its form (rank, d) for a rank above 1, if it has one.
    """

    function: Callable[[Run, int | None, Problem | None], np.ndarray]
    summary: str
    needs_drift: bool = False
    needs_held_out: bool = False
    needs_data: bool = False
    exponent: Callable[[int, float], float] = lambda k, usual: usual
    needs_second_moment: Callable[[int], bool] = lambda k: _by_parity(k, False, True)
    subspace: Callable[[Run, int], np.ndarray] | None = None

    def of_run(self, run: Run, k: int | None, rank: int, held_out: Problem | None) -> np.ndarray:
        if self.subspace and rank > 1:
            return self.subspace(run, rank)
        return self.function(run, k, held_out)


ESTIMATORS = {
    "average": Estimator(
        _average,
        "the paper's: `first_order` for odd k, `second_order` for even k",
        subspace=_second_order_subspace,
    ),
    "first_order": Estimator(
        _first_order,
        "the normalised time average of θ",
        exponent=lambda k, usual: _by_parity(k, usual, math.nan),
        needs_second_moment=lambda k: False,
    ),
    "second_order": Estimator(
        _second_order,
        "the top eigenvector of the time average of θθᵀ, up to sign",
        exponent=lambda k, usual: _by_parity(k, math.nan, usual),
        needs_second_moment=lambda k: True,
        subspace=_second_order_subspace,
    ),
    "last": Estimator(
        _last,
        "the first chain's last iterate",
        exponent=lambda k, usual: bounds.local_exponent(k),
        needs_second_moment=lambda k: False,
    ),
    "best_last": Estimator(
        _best_last,
        "the last iterate of the chain with the lowest loss. A config gets it only by listing it",
        needs_data=True,
        exponent=lambda k, usual: bounds.local_exponent(k),
        needs_second_moment=lambda k: False,
    ),
    "drift_average": Estimator(
        _drift_average,
        "as `average`, from the averages of b and θbᵀ + bθᵀ, which hold the signal without the "
        "Brownian noise. Not for SGD",
        needs_drift=True,
        subspace=_drift_subspace,
    ),
    "auto": Estimator(
        _auto,
        "the first or second order, whichever has the lower loss on held-out data. It needs no k",
        needs_held_out=True,
        needs_second_moment=lambda k: True,
    ),
}


ON_REQUEST = tuple(name for name, estimator in ESTIMATORS.items() if estimator.needs_data)


def applicable(has_drift: bool, has_held_out: bool = True, rank: int = 1) -> tuple[str, ...]:
    """Return the names of the estimators that can be taken from a run without its data."""
    return tuple(
        name
        for name, estimator in ESTIMATORS.items()
        if not estimator.needs_data
        and (has_drift or not estimator.needs_drift)
        and (has_held_out or not estimator.needs_held_out)
        and (rank == 1 or estimator.subspace is not None)
    )


def applicable_to(run: Run, k: int, has_held_out: bool, rank: int) -> list[str]:
    names = applicable(run.drift_means is not None, has_held_out, rank)
    if run.second_moments is not None:
        return list(names)
    return [name for name in names if not ESTIMATORS[name].needs_second_moment(k)]


@one_thread()
def estimate(
    run: Run,
    *,
    k: int | None = None,
    estimator: str = "average",
    problem: Problem | None = None,
    rank: int = 1,
) -> np.ndarray:
    """Return a unit vector (d,) that estimates θ*, up to sign where k is even.

    Args:
        estimator: 'average' (the paper's), 'first_order', 'second_order', 'last', 'best_last',
            'drift_average' or 'auto'. docs/library.md defines them.
        problem: the run's own data for 'best_last', or held-out data for 'auto'. Neither needs k.
        rank: above 1, return orthonormal rows (rank, d): the eigenvectors of the second moment,
            or of the drift's for 'drift_average', that lie farthest from the bulk, whatever k is.
    """
    _require_finite(run)
    chosen = ESTIMATORS[checks.one_of("estimator", estimator, ESTIMATORS)]
    if _wants_subspace(rank, k) and chosen.subspace is None:
        names = ", ".join(applicable(run.drift_means is not None, rank=rank))
        raise ValueError(f"estimator {estimator!r} gives one direction: for {rank = } use {names}")
    return chosen.of_run(run, k, rank, problem)


@one_thread()
def agreement(run: Run, *, k: int | None = None, rank: int = 1) -> float:
    """Return the overlap between the estimates of two groups of chains, a check without θ*.

    A single chain, or SGD, is split into its two halves in time. Near 1, the average has
    converged on this data set. That is no evidence of a signal: on pure noise the groups agree
    too, on the noise. For `rank` above 1, which needs no k, it is the rms cosine of the principal
    angles between the two subspaces.
    """
    _require_finite(run)
    if _wants_subspace(rank, k):
        centre, contrast = run.second_moment, run.diagnostics["second_contrast"]
        spans = (sphere.outlying_subspace(centre + sign * contrast, rank) for sign in (1, -1))
        return sphere.subspace_overlap(*spans)
    k = checks.whole("k", k)
    centre = run.mean if parity.moment_order(k) == 1 else run.second_moment
    contrast = run.diagnostics[_by_parity(k, "mean_contrast", "second_contrast")]
    first, second = map(sphere.leading_direction, (centre + contrast, centre - contrast))
    return parity.credited(float(first @ second), k)


def _wants_subspace(rank: int, k: int | None) -> bool:
    wanted = checks.whole("rank", rank) > 1
    if wanted and k is not None:
        checks.whole("k", k)  # not used, but a bad one is a mistake all the same
    return wanted


def _by_parity(k: int | None, first_order: Choice, second_order: Choice) -> Choice:
    if k is None:
        raise ValueError("k is needed: its parity picks the estimator (or use estimator='auto')")
    return first_order if parity.moment_order(checks.whole("k", k)) == 1 else second_order


def _require_finite(run: Run) -> None:
    if not isinstance(run, Run):
        raise ValueError(f"run must be a Run, not a {type(run).__name__}")
    if run.diverged:
        raise ValueError("run diverged, so it has no estimate: lower its step or learning rate")
