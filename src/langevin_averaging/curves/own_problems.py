"""What is known of a problem that a user's function returns: its checks, and its costs."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import sphere
from ..helpers import checks
from ..models.abilities import abilities_of
from ..models.model import MODELS, Model, Problems
from ..models.problem import overrides
from ..theory import parity


def checked_result(result: Any, d: int) -> tuple[Any, np.ndarray | None]:
    """Return the problem, and the truth as orthonormal rows (rank, d)."""
    if not (isinstance(result, tuple) and len(result) == 2):
        raise ValueError("it must return (problem, truth), where truth may be None")
    problem, truth = result
    if truth is None:
        return problem, None
    if np.ndim(truth) > 2 or np.shape(truth)[-1:] != (d,):
        raise ValueError(f"its truth must have shape ({d},) or (rank, {d}), not {np.shape(truth)}")
    rows = sphere.orthonormal(np.atleast_2d(checks.points("truth", truth, d)))
    if not np.isfinite(rows).all():
        raise ValueError("the rows of its truth are zero or not independent")
    return problem, rows


@dataclass(frozen=True, kw_only=True)
class _AnyModel(Model):
    """It has the costs that `Model` assumes: those of n rows of d + 1 numbers."""

    problem = object

    def draw(self, seed: int) -> Problems:
        raise NotImplementedError


def priced_as(problem: Any, k: int, d: int, n: int) -> Model:
    """Return the model whose costs such a problem has at these sizes. Its own may be smaller."""
    sizes: dict[str, Any] = {"k": k, "d": d, "low": n, "high": n}
    for kind in (kind for kind in MODELS.values() if kind.planted):
        options = {key.name: key.default for key in kind.keys}
        if "lazy" in options and not abilities_of(problem).holds_data:
            options["lazy"] = True
        if isinstance(problem, kind.kind_with(options).problem) and not overrides(problem):
            return kind.with_options(options, **sizes)
    return _AnyModel(**sizes)


def working_bytes(problem: Any, k: int, d: int, n: int) -> float:
    """Return the memory for such a problem. A user's arrays are mostly float64, and ours half."""
    return 2 * priced_as(problem, k, d, n).working_bytes()


def sum_seconds(problem: Any, k: int, d: int, n: int) -> float:
    """Return the time that the limit takes on such a problem. A user's method is priced alike."""
    return priced_as(problem, k, d, n).sum_cost(n, parity.moment_order(k)).seconds
