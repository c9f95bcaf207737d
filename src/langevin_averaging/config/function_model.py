"""A user's model: a function that returns a problem and its truth."""

import hashlib
import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Self

import numpy as np

from .. import checks, sphere
from ..cost import Cost
from ..errors import MethodError
from ..keys import Value
from ..models.model import MODELS, Problems
from ..models.problem import dimension, losses, offers, plain_drift
from . import plugins
from .own_model import OwnModel

_MOST_PROBED = 10_000  # samples, when a function is tried out before any job


@dataclass(frozen=True, kw_only=True)
class FunctionModel(OwnModel):
    """A function that returns (problem, truth). It is called anew for each rung of a ladder."""

    name = "function"
    problem = object

    settings: tuple[tuple[str, Value], ...] = ()
    like: str = ""  # the built-in model whose costs it has, if its problems are of that class

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", tuple(map(tuple, self.settings)))  # JSON has lists

    @classmethod
    def build(cls, options: Mapping[str, Value], **rest: Any) -> Self:
        return cls(settings=tuple(options.items()), **rest)

    @property
    def options(self) -> dict[str, Value]:
        return dict(self.settings)

    def folders(self) -> list[str]:
        return ["+".join([self.source.replace(":", "."), *(f"{k}={v}" for k, v in self.settings)])]

    def shown_name(self) -> str:
        return self.source

    def label(self) -> str:
        return f"{self.source}, k = {self.k}"

    def examined(self) -> Self:
        kinds = [kind for kind in MODELS.values() if kind.planted]
        names = (kind.name for kind in kinds if offers(self.example(), kind.problem))
        return replace(self, like=next(names, ""))

    @cached_property
    def _priced_as(self) -> Any:
        if not self.like:
            return super()
        return MODELS[self.like].from_words([], k=self.k, d=self.d, low=self.low, high=self.high)

    def entries(self, n: int) -> float:
        return self._priced_as.entries(n)

    def working_bytes(self) -> float:
        return 2 * self._priced_as.working_bytes()  # a user's arrays are mostly float64

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        return self._priced_as.drift_cost(n, evaluations)

    def draw(self, seed: int) -> Problems:
        return lambda n: _call(self, n, seed)[0]

    def answers(self, seed: int) -> dict[str, Any]:
        checksum, truths = self.checksum(seed), [_call(self, n, seed)[1] for n in self.sizes]
        return {"checksum": checksum} | ({} if truths[0] is None else {"theta_star": truths})

    def checksum(self, seed: int) -> str:
        return _hash_truth(_call(self, self.low, seed)[1])

    def other_draws(self, path: Path) -> str:
        return (
            f"{self.source} gives another truth now than it gave for {path}: draw all its random "
            "numbers from np.random.default_rng(seed)"
        )

    def example(self) -> Any:
        """Try the function out, once for all the sizes and numbers of a grid."""
        key = (
            self.source,
            self.k,
            *(value for _, value in self.settings if isinstance(value, str | bool)),
        )
        if key not in _EXAMPLES:
            n = min(self.low, _MOST_PROBED)
            try:
                (problem, first), (other, second) = (
                    _call.__wrapped__(self, n, 0) for _ in range(2)
                )
            except MethodError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ValueError(
                    f"{self.source} fails at d = {self.d}, n = {n} ({cause})"
                ) from None
            _probe(self.source, (problem, other), (first, second))
            _EXAMPLES[key] = problem, 0 if first is None else len(first)
        return _EXAMPLES[key][0]

    def truths(self) -> int:
        example = self.example()
        return next(count for problem, count in _EXAMPLES.values() if problem is example)


_EXAMPLES: dict[tuple[Any, ...], tuple[Any, int]] = {}


def _probe(source: str, problems: tuple[Any, Any], truths: tuple[Any, Any]) -> None:
    """Refuse what would give wrong numbers in silence, from two calls with one seed."""
    remedy = "give it a parameter seed, and draw all its random numbers from that"
    if _hash_truth(truths[0]) != _hash_truth(truths[1]):
        raise ValueError(f"{source} gives two truths for one seed: {remedy}")
    theta = sphere.uniform(np.random.default_rng(0), 7, problems[0].d)
    first, second = (losses(problem, theta) for problem in problems)
    if not np.allclose(first, second, rtol=1e-4, atol=1e-4 * np.ptp(first)):
        raise ValueError(f"{source} gives two losses for one seed: {remedy}")
    if (drift := plain_drift(problems[0])(theta)).any(axis=1).all():
        step = 0.02 * sphere.normalise(drift)
        ahead, behind = (losses(problems[0], sphere.normalise(theta + s)) for s in (step, -step))
        if (ahead > behind).all():
            raise ValueError(f"{source}: its drift raises its loss, and must be minus the gradient")


def _hash_truth(truth: np.ndarray | None) -> str:
    # Half precision forgives a last digit that differs between two machines.
    rounded = b"" if truth is None else (truth.astype(np.float16) + 0).tobytes()
    return hashlib.sha256(rounded).hexdigest()


@lru_cache(maxsize=1)
def _call(model: FunctionModel, n: int, seed: int) -> tuple[Any, np.ndarray | None]:
    """Return the problem, and the truth as orthonormal rows (rank, d)."""
    function = plugins.load(model.source)
    wanted = inspect.signature(function).parameters
    offered = {name: value for name, value in (("seed", seed), ("k", model.k)) if name in wanted}
    result = function(d=model.d, n=n, **offered, **model.options)
    try:
        if not (isinstance(result, tuple) and len(result) == 2):
            raise ValueError("it must return (problem, truth), where truth may be None")
        problem, truth = result
        if getattr(problem, "k", None) is None and dimension(problem):
            object.__setattr__(problem, "k", model.k)
        if (sizes := (dimension(problem), problem.k)) != (model.d, model.k):
            raise ValueError(f"its problem has (d, k) = {sizes}, not {model.d, model.k}")
        if truth is None:
            return problem, None
        if np.ndim(truth) > 2 or np.shape(truth)[-1:] != (model.d,):
            shapes = f"({model.d},) or (rank, {model.d})"
            raise ValueError(f"its truth must have shape {shapes}, not {np.shape(truth)}")
        rows = sphere.orthonormal(np.atleast_2d(checks.points("truth", truth, model.d)))
        if not np.isfinite(rows).all():
            raise ValueError("the rows of its truth are zero or not independent")
    except (ValueError, AttributeError) as error:
        raise MethodError(f"{model.source}: {error}") from None
    return problem, rows
