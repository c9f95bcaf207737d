"""A user's problem whose drift is a mean over `n` rows, and which can give that of a few."""

from typing import Any

import numpy as np

from .. import sphere
from ..helpers import checks, work
from .abilities import abilities_of
from .problem import Drift, dimension, offers, overrides, plain_drift, require, tangent_drift
from .single_index import SingleIndex


def has_own_rows(problem: Any) -> bool:
    """A `SingleIndex` as it is has rows too, but the kernels read those."""
    return hasattr(problem, "row_drift") and not offers(problem)


def require_rows(problem: Any, method: str) -> None:
    """Refuse a problem on which `method` cannot step from one row to the next."""
    if has_own_rows(problem):
        with work.uncounted():
            _check_row_drift(problem)
    elif isinstance(problem, tuple) or offers(problem) or not abilities_of(problem).has_drift:
        require(problem, SingleIndex, method)
    else:
        changed = " and ".join(overrides(problem))
        raise ValueError(
            f"problem {f'overrides {changed}' if changed else 'is no SingleIndex'}, so {method} "
            "needs its n and row_drift(theta, rows), the mean drift of those rows"
        )


def row_drift(problem: Any, rows: np.ndarray) -> Drift:
    """Return the mean drift of these rows, as a function from (points, d) to tangent vectors."""

    def of_rows(theta: np.ndarray) -> Any:
        return problem.row_drift(theta, rows.astype(np.intp))  # a copy, which it may change

    return tangent_drift("problem.row_drift", of_rows, len(rows))


def _check_row_drift(problem: Any) -> None:
    """Hold two unequal parts of the rows against the drift, at one point."""
    d, n = dimension(problem), checks.count("problem.n", getattr(problem, "n", None))
    rng = np.random.default_rng(0)
    theta = sphere.uniform(rng, 1, d)
    parts = [rows for rows in np.split(rng.permutation(n), [n // 3]) if len(rows)]
    drifts = [row_drift(problem, rows)(theta) for rows in parts]
    mean = np.average(drifts, axis=0, weights=list(map(len, parts)))
    error = np.linalg.norm(mean - plain_drift(problem)(theta))
    if error > 0.01 * max(map(np.linalg.norm, drifts)):  # float32 sums are well within that
        raise ValueError(
            "problem.row_drift disagrees with problem.drift: it must be the mean drift of the rows "
            "that it is given, so check its sign, that it divides by len(rows), and that "
            "problem.n counts all the rows"
        )
    if n > 100 and drifts[0].any() and np.array_equal(drifts[0], drifts[1]):
        raise ValueError("problem.row_drift gives the same for any rows: it must use them")
