"""From a run to a direction."""

import numpy as np

from . import checks, sphere
from .dynamics.run import Run
from .models.problem import Problem, require
from .threads import one_thread

ESTIMATORS = ("average", "first_order", "second_order", "last", "drift_average", "auto")


@one_thread()
def estimate(
    run: Run, *, k: int | None = None, estimator: str = "average", problem: Problem | None = None
) -> np.ndarray:
    """Return a unit vector (d,) that estimates θ*, up to sign where k is even.

    Estimators:
        average: Algorithm 1's: `first_order` for odd k, `second_order` for even k.
        first_order: the normalised time average of θ.
        second_order: the top eigenvector of the time average of θθᵀ.
        last: the first chain's last iterate.
        drift_average: as `average`, from the averages of b and θbᵀ + bθᵀ. Beyond the paper.
        auto: the first or second order, whichever has the lower loss on the held-out `problem`.
            It needs no k. Beyond the paper.
    """
    _require_finite(run)
    return estimate_at(run, -1, estimator, k, problem)


def estimate_at(
    run: Run, checkpoint: int, estimator: str, k: int | None, problem: Problem | None = None
) -> np.ndarray:
    """Return `estimate` as it stood at one checkpoint."""
    checks.one_of("estimator", estimator, ESTIMATORS)
    mean, second_moment = run.means[checkpoint], run.second_moments[checkpoint]
    if estimator == "last":
        return sphere.normalise(run.iterates[checkpoint, 0])
    if estimator == "auto":
        first, second = sphere.leading_direction(mean), sphere.leading_direction(second_moment)
        return lowest_loss(np.stack([first, second]), problem)
    if estimator == "drift_average":
        if run.drift_means is None or run.drift_moments is None:
            raise ValueError("estimator 'drift_average' needs a run of langevin, not of sgd")
        mean, second_moment = run.drift_means[checkpoint], run.drift_moments[checkpoint]
    if estimator in ("first_order", "second_order"):
        return sphere.leading_direction(mean if estimator == "first_order" else second_moment)
    return sphere.leading_direction(mean if _is_odd(k) else second_moment)


def lowest_loss(candidates: np.ndarray, problem: Problem | None) -> np.ndarray:
    """Pick from (..., count, d) the direction, with its sign, whose held-out loss is least."""
    if problem is None:
        raise ValueError("estimator 'auto' needs problem: held-out data to compare losses on")
    require(problem)
    d = candidates.shape[-1]
    if problem.d != d:
        raise ValueError(f"problem has d = {problem.d}, but the run has d = {d}")
    signed = np.concatenate([candidates, -candidates], axis=-2)
    losses = problem.loss(signed.reshape(-1, d)).reshape(signed.shape[:-1])
    return np.take_along_axis(signed, losses.argmin(axis=-1)[..., None, None], axis=-2)[..., 0, :]


@one_thread()
def agreement(run: Run, *, k: int) -> float:
    """Return the overlap between the estimates of two groups of chains, a check without θ*.

    A single chain, or SGD, is split into its two halves in time. Near 1, the average has
    converged on this data set. That is no evidence of a signal: on pure noise the groups agree
    too, on the noise.
    """
    _require_finite(run)
    odd = _is_odd(k)
    centre = run.mean if odd else run.second_moment
    contrast = run.diagnostics["mean_contrast" if odd else "second_contrast"]
    value = sphere.leading_direction(centre + contrast) @ sphere.leading_direction(
        centre - contrast
    )
    return float(value if odd else abs(value))


def _is_odd(k: int | None) -> bool:
    if k is None:
        raise ValueError("k is needed: its parity picks the estimator (or use estimator='auto')")
    return checks.whole("k", k) % 2 == 1


def _require_finite(run: Run) -> None:
    if not isinstance(run, Run):
        raise ValueError(f"run must be a Run, not a {type(run).__name__}")
    if run.diverged:
        raise ValueError("run diverged, so it has no estimate: lower its step or learning rate")
