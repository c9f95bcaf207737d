"""What a method is given: a loss on the sphere and its drift, never θ*."""

from collections.abc import Callable
from numbers import Real
from typing import Any, Protocol, TypeVar, runtime_checkable

import numpy as np

from .. import sphere
from ..helpers import checks, work
from .abilities import abilities_of
from .tensor import Tensor

Drift = Callable[[np.ndarray], np.ndarray]
Kind = TypeVar("Kind", bound=type)

# Each built-in problem's own loss and drift. Kernels and closed forms are right only for these.
_DEFINITIONS: dict[type, dict[str, Any]] = {}


class Problem(Protocol):
    """Any object with these three.

    It may also have `k`, which only some defaults need; `n` with `row_drift(theta, rows)`, the
    mean drift of some of its n samples; and `sampled_drift(theta, rng, batch_size)`, any other
    unbiased estimate of the drift.
    """

    @property
    def d(self) -> int: ...

    def loss(self, theta: np.ndarray) -> Any:
        """Return the loss (chains,) at unit vectors (chains, d)."""

    def drift(self, theta: np.ndarray) -> np.ndarray:
        """Return minus the loss's gradient on the sphere (chains, d)."""


@runtime_checkable
class KnowsTrace(Protocol):
    def traced_direction(self) -> np.ndarray:
        """Return the direction of the partial trace and of the limit, with no d × d array."""


def built_in(kind: Kind) -> Kind:
    """Note how a class defines its loss, so that an override can be told from it."""
    names = [name for name in ("loss", "drift", "contract") if hasattr(kind, name)]
    _DEFINITIONS[kind] = {name: getattr(kind, name) for name in names}
    return kind


def overrides(problem: Any) -> list[str]:
    """Return the names that a built-in problem has had replaced, in itself or in a wrapper."""
    # If a wrapper forwards attributes, a bound method's `__self__` is the problem inside it.
    owner = getattr(getattr(problem, "uniform_average", None), "__self__", problem)
    return [
        name
        for kind, functions in _DEFINITIONS.items()
        if isinstance(owner, kind)
        for name, function in functions.items()
        if getattr(problem, name) != function.__get__(owner)
    ]


def offers(problem: Any, kind: Any = object) -> bool:
    """Tell whether a problem is a built-in one of this kind, with its loss and drift unchanged."""
    known = isinstance(problem, tuple(_DEFINITIONS)) and isinstance(problem, kind)
    return known and not overrides(problem)


def require(problem: Any, kind: Any, method: str) -> None:
    """Refuse a problem on which `method`, which reads arrays and not the drift, would be wrong."""
    if not isinstance(problem, kind):
        wanted = " or ".join(known.__name__ for known in _DEFINITIONS if issubclass(known, kind))
        raise ValueError(f"problem must be a {wanted} for {method}, not {_described(problem)}")
    if names := overrides(problem):
        raise ValueError(
            f"problem overrides {' and '.join(names)}, which {method} would ignore: it works on "
            "the arrays themselves. langevin and averaged_gradient follow any drift"
        )


def dimension(problem: Any) -> int:
    """Return d, after checking that this is a problem."""
    if missing := [name for name in ("d", "loss", "drift") if not hasattr(problem, name)]:
        raise ValueError(
            f"problem needs d, loss and drift, and there is no {' or '.join(missing)} on "
            f"{_described(problem)}"
        )
    if isinstance(problem, type):
        raise ValueError(f"problem must be an object, not a class: write {problem.__name__}()")
    for name in ("loss", "drift"):
        if not callable(getattr(problem, name)):
            raise ValueError(f"problem.{name} must be a function of theta (chains, d)")
    return checks.count("problem.d", problem.d, least=2)


def order(problem: Any, purpose: str) -> int:
    if getattr(problem, "k", None) is None:
        raise ValueError(f"problem has no k, its information exponent, which is needed {purpose}")
    return checks.count("problem.k", problem.k)


def losses(problem: Problem, theta: np.ndarray) -> np.ndarray:
    """Return any problem's loss (points,) at theta (points, d)."""
    return checks.returned("problem.loss", problem.loss(theta.copy()), theta.shape[:1])


def drift_gradients(problem: Any) -> float:
    """Return the work of the drift at one point: n, or 1 for a problem that has no samples."""
    n: Any = None if isinstance(problem, Tensor) else getattr(problem, "n", None)
    return float(n) if isinstance(n, Real) and float(n) > 0 else 1


def plain_drift(problem: Problem) -> Drift:
    """Return any problem's drift, as a function from (points, d) to tangent vectors."""
    if overrides(problem) == ["loss"]:
        raise ValueError(
            "problem overrides loss but not drift, and the method follows the drift: override both"
        )
    return tangent_drift("problem.drift", problem.drift, drift_gradients(problem))


def tangent_drift(name: str, function: Drift, gradients: float) -> Drift:
    """Return a user's function as a drift that is checked, projected, and counted at each point."""

    def drift(theta: np.ndarray) -> np.ndarray:
        if not np.all(np.abs(np.sum(theta**2, axis=1) - 1) < 0.01):
            return np.full(theta.shape, np.nan)  # the run diverged, through no fault of the drift
        blocks = np.split(theta, range(256, len(theta), 256))  # bounds the user's temporaries
        with work.spending(len(theta) * gradients):
            values = [checks.returned(name, function(x.copy()), x.shape) for x in blocks]
        return sphere.project(theta, np.concatenate(values))

    return drift


def _described(problem: Any) -> str:
    if not abilities_of(problem).has_drift:
        return f"a {type(problem).__name__}, which holds no rows: draw it without lazy=True"
    hint = ": the generators return (problem, theta_star)" if isinstance(problem, tuple) else ""
    return f"a {type(problem).__name__}{hint}"
