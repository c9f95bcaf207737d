"""A user's model: a function that returns a problem and its truth."""

import hashlib
import inspect
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ... import sphere
from ...curves import own_problems
from ...dynamics.batches import can_sample
from ...helpers.cost import Cost
from ...helpers.errors import MethodError
from ...helpers.keys import Value
from ...models.abilities import Abilities, abilities_of
from ...models.model import Model, Problems
from ...models.problem import dimension, drift_gradients, losses, plain_drift
from ...models.rows import has_own_rows
from . import functions

_MOST_PROBED = 10_000  # samples, when a function is tried out before any job
_SMALL_D, _SMALL_ENTRIES = (8, 16, 4), 2**24  # at which it is tried out for its costs


@dataclass(frozen=True, kw_only=True)
class FunctionModel(Model):
    """A function that returns (problem, truth). It is called anew for each rung of a ladder."""

    name = "function"
    problem = object
    planted = False
    uses_plain_seed = True

    source: str
    settings: tuple[tuple[str, Value], ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "settings", tuple(map(tuple, self.settings)))  # JSON has lists

    @classmethod
    def with_options(cls, options: Mapping[str, Value], **fields: Any) -> Model:
        return cls(settings=tuple(options.items()), **fields)

    @property
    def options(self) -> dict[str, Value]:
        return dict(self.settings)

    def folders(self) -> list[str]:
        return ["+".join([self.source.replace(":", "."), *(f"{k}={v}" for k, v in self.settings)])]

    def shown_name(self) -> str:
        return self.source

    @cached_property
    def _priced_as(self) -> Model:
        return own_problems.priced_as(self._small_problem(), self.k, self.d, self.high)

    @property
    def abilities(self) -> Abilities:
        return self._priced_as.abilities

    def entries(self, n: int) -> float:
        return self._priced_as.entries(n)

    @property
    def seconds_per_row_step(self) -> float:
        return 1e-4 if has_own_rows(self._small_problem()) else 0

    def drift_gradients(self, n: int) -> float:
        return n if drift_gradients(self._small_problem()) > 1 else 1

    def working_bytes(self) -> float:
        return own_problems.working_bytes(self._small_problem(), self.k, self.d, self.high)

    def sum_cost(self, n: int, order: int) -> Cost:
        return self._priced_as.sum_cost(n, order)

    def drift_cost(self, n: int, evaluations: float) -> Cost:
        return self._priced_as.drift_cost(n, evaluations)

    def break_even(self, n: int, evaluations: float) -> float:
        even = self._priced_as.break_even(n, evaluations)
        return even if can_sample(self._small_problem()) else 0

    def batch_bytes(self, n: int, batch: float) -> float:
        return self._priced_as.batch_bytes(n, batch)

    def term_variance(self, n: int) -> float:
        return self._priced_as.term_variance(n)

    def draw(self, seed: int) -> Problems:
        return lambda n: _problem(self._at(n), seed)

    def truth(self, n: int, seed: int) -> np.ndarray | None:
        if (self._at(n), seed) not in _TRUTHS:
            _problem(self._at(n), seed)
        return _TRUTHS[self._at(n), seed]

    def answers(self, seed: int) -> dict[str, Any]:
        """Return the truth at each n, which no method is given."""
        checksum, truths = self.checksum(seed), [self.truth(n, seed) for n in self.sizes]
        return {"checksum": checksum} | ({} if truths[0] is None else {"theta_star": truths})

    def checksum(self, seed: int) -> str:
        return _hash_truth(self.truth(self.low, seed))

    def example(self, seed: int) -> tuple[Any, np.ndarray | None]:
        """Try the function out and check it, once for all the sizes and numbers of a grid."""
        if self._family not in _EXAMPLES:
            n = min(self.low, _MOST_PROBED)
            try:
                first, second = (_call(self, n, seed) for _ in range(2))
            except MethodError:
                raise
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise ValueError(
                    f"{self.source} fails at d = {self.d}, n = {n} ({cause})"
                ) from None
            _probe(self.source, *zip(first, second, strict=True))
            _EXAMPLES[self._family] = first
        return _EXAMPLES[self._family]

    @property
    def _family(self) -> tuple[Any, ...]:
        return self.source, self.k, *(v for _, v in self.settings if isinstance(v, str | bool))

    def _at(self, n: int) -> "FunctionModel":
        return replace(self, low=n, high=n, points=1)

    def _small_problem(self) -> Any:
        """Return a problem that shows its class, and so its costs, or None if there is none."""
        if self._family not in _SMALL_PROBLEMS:
            _SMALL_PROBLEMS[self._family] = self._try_small_sizes()
        return _SMALL_PROBLEMS[self._family]

    def _try_small_sizes(self) -> Any:
        """Keep to a small d: until its costs are known, the config's own may not fit in memory."""
        for d in (*_SMALL_D, self.d):
            if d <= self.d and d ** max(self.k, 2) <= _SMALL_ENTRIES:
                with suppress(Exception):  # it need not work at a d that nobody asked for
                    return _call(replace(self, d=d), min(self.low, _MOST_PROBED), 0)[0]
        return None


_TRUTHS: dict[tuple[FunctionModel, int], np.ndarray | None] = {}
_SMALL_PROBLEMS: dict[tuple[Any, ...], Any] = {}
_EXAMPLES: dict[tuple[Any, ...], tuple[Any, np.ndarray | None]] = {}


def _probe(source: str, problems: tuple[Any, Any], truths: tuple[Any, Any]) -> None:
    """Refuse what would give wrong numbers in silence, from two calls with one seed."""
    remedy = "give it a parameter seed, and draw all its random numbers from that"
    if _hash_truth(truths[0]) != _hash_truth(truths[1]):
        raise ValueError(f"{source} gives two truths for one seed: {remedy}")
    if not abilities_of(problems[0]).has_drift:
        return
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
def _problem(model: FunctionModel, seed: int) -> Any:
    """Return the problem of a model at one n. Its truth is kept, to spare a second call."""
    problem, _TRUTHS[model, seed] = _call(model, model.high, seed)
    return problem


def _call(model: FunctionModel, n: int, seed: int) -> tuple[Any, np.ndarray | None]:
    """Return the problem, and the truth as orthonormal rows (rank, d)."""
    function = functions.load(model.source)
    wanted = inspect.signature(function).parameters
    offered = {name: value for name, value in (("seed", seed), ("k", model.k)) if name in wanted}
    result = function(d=model.d, n=n, **offered, **model.options)
    try:
        problem, truth = own_problems.checked_result(result, model.d)
        d = dimension(problem) if abilities_of(problem).has_drift else problem.d
        if getattr(problem, "k", None) is None:
            object.__setattr__(problem, "k", model.k)
        if (sizes := (d, problem.k)) != (model.d, model.k):
            raise ValueError(f"its problem has (d, k) = {sizes}, not {model.d, model.k}")
    except (ValueError, AttributeError) as error:
        raise MethodError(f"{model.source}: {error}") from None
    return problem, truth
