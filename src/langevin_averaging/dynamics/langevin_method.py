"""Algorithm 1 as a method of the config: its keys, its theory and its cost."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ..helpers.cost import Cost
from ..helpers.errors import KeyedError
from ..helpers.formula import Formula
from ..helpers.keys import (
    COUNT,
    NON_NEGATIVE,
    POSITIVE,
    POSITIVE_OR_AUTO,
    Key,
    LateValues,
    Value,
    Values,
)
from ..method import BUDGET, Dynamics, JobInputs, Options
from ..models.model import Model
from ..sphere import geometric_step
from ..theory import averaging, bounds, prediction
from . import batches, defaults, too_short
from .arguments import lazy_queries
from .batch_choice import WORTH_SAYING
from .batch_probe import LEAST_BATCH, MOST_NOISE
from .duration import LEAST_CHAINS, step_seconds
from .langevin import langevin


class Langevin(Dynamics):
    name = "langevin"
    function = staticmethod(langevin)
    summary = "Algorithm 1"
    keys = (
        Key(
            "eps",
            LateValues("non-negative", ("auto",), late="tn"),
            "the drift's strength ε; `auto` keeps to the equator",
        ),
        Key("T", POSITIVE_OR_AUTO, "the time for each chain; `auto` follows `tolerance`"),
        BUDGET,
        Key("chains", COUNT, "independent chains, pooled in the averages"),
        Key("dt", POSITIVE_OR_AUTO, "the step; `auto` shrinks until it suits the drift"),
        Key(
            "tolerance", POSITIVE, "the squared angle to the T → ∞ estimate that `T: auto` aims for"
        ),
        Key("burn_in", NON_NEGATIVE, "the time, within T, before the averages start", default=0),
        Key(
            "batch_size",
            Values("whole", ("exact", "auto")),
            "the samples, or a tensor's monomials, that estimate the drift at each step; `auto` "
            "is the least batch whose bias is negligible, or `exact` where that is cheaper",
            default="exact",
        ),
    )
    wildcards = ("eps", "T")
    compiled = has_drift = True

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        options = self.settle_budget(options, "T")
        eps, T = self.at_size(options, 1)["eps"], options["T"]  # any n shows what kind it is
        if isinstance(T, str):
            if _schedule(eps) or (eps == 0 and "budget" not in options):
                raise KeyedError("T", "this key is required where eps is 0 or a schedule")
        elif float(options["burn_in"]) >= T:
            raise KeyedError("burn_in", f"it must be less than T = {T:g}, which includes it")
        elif schedule := _schedule(eps):
            values = schedule(np.linspace(0, T, 2001)[1::2])
            if not np.all(np.isfinite(values) & (values >= 0)):
                raise KeyedError("eps", f"{eps} is negative or not finite at some t up to {T:g}")
        unused = {"tolerance": T != "auto" or "budget" in options}
        unused["burn_in"] = options["burn_in"] == 0
        unused["batch_size"] = options["batch_size"] == "exact"
        return {name: value for name, value in options.items() if not unused.get(name)}

    def bind(self, given: JobInputs, options: Options) -> Callable[[], Any]:
        options = {**options, "eps": _schedule(options["eps"]) or options["eps"]}
        return super().bind(given, options | {"batch_size": _batch_size(options)})

    def accept(self, problem: Any, options: Options) -> None:
        if options.get("batch_size"):
            batches.require(problem)

    def queries(self, model: Model, options: Options) -> float:
        eps, T, dt, chains = (options[name] for name in ("eps", "T", "dt", "chains"))
        return lazy_queries(eps, T, dt, chains, options.get("budget"))

    def remarks(self, model: Model, options: Options) -> list[str]:
        if not model.abilities.many_queries:
            return []
        return [*self._on_batch(model, options), *too_short.remarks(model, options)]

    def _on_batch(self, model: Model, options: Options) -> Iterator[str]:
        if options.get("budget"):
            return
        exact, sampled = (
            self.cost(model, model.high, each).seconds
            for each in (options, {"batch_size": None, **options})
        )
        if exact >= max(60, WORTH_SAYING * sampled):
            yield "langevin would be much faster with batch_size: auto"

    def exponent(self, model: Model) -> float:
        return bounds.averaging_exponent(model.k)

    def threshold(self, model: Model, options: Options) -> float:
        eps, T, chains, dt = (options[name] for name in ("eps", "T", "chains", "dt"))
        if "auto" in (eps, T):  # before a run, all that is known is that they aim at the limit
            return prediction.of_model(model)
        landscape = averaging.of_model(model)
        if landscape is None or isinstance(eps, str) or isinstance(T, str):
            return math.nan
        dt = geometric_step(model.d) if dt == "auto" else dt
        return averaging.Runs(landscape, eps, chains, dt, options["burn_in"]).threshold(T)

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        d, eps, T, dt = model.d, options.get("eps"), options.get("T"), options.get("dt")
        if schedule := _schedule(eps):
            eps = float(schedule(np.linspace(0, T or 0, 201)[1::2]).max())
        chains = options.get("chains", defaults.CHAINS)
        tolerance = options.get("tolerance", defaults.TOLERANCE)
        longest = dt or geometric_step(d)
        if budget := options.get("budget"):
            return _cost_of_budget(model, n, options, eps, budget)
        evaluations = defaults.evaluations(d, model.k, T, longest, chains, tolerance)
        if T is None:
            evaluations *= (
                max(1, (defaults.MOST_EPS_PER_D * d / eps) ** 2) if eps else model.slowdown(n)
            )
        if dt is None and eps:
            evaluations *= max(1, 2 * eps / d)  # the default step shrinks for a strong drift
        steps = evaluations / chains
        evaluations *= max(1, LEAST_CHAINS / chains)
        drifts = model.drift_cost(n, evaluations)
        even = model.break_even(n, evaluations)
        if batch := _likely_batch(model, n, options, eps, even):
            drifts = Cost(drifts.seconds * batch / even, model.batch_bytes(n, batch))
        return Cost(
            steps * step_seconds(d, chains, drifts.seconds / evaluations),
            drifts.memory + 120 * chains * d + 48 * defaults.probe_size(d, model.k) * d,
        )


def _likely_batch(
    model: Model, n: int, options: Options, eps: float | None, even: float
) -> float | None:
    """Return about the batch of a run, or None if its drift is exact. `even` costs as much."""
    d, batch = model.d, _batch_size(options)
    if batch != "auto":
        return batch if even else None
    dt = options.get("dt") or geometric_step(d)
    depth = landscape.depth if (landscape := averaging.of_model(model)) else 1
    strength = min(defaults.MOST_EPS_PER_D * d / depth, 0.3 * n**0.5) if eps is None else eps
    noise = strength**2 * dt * model.term_variance(n) / (d - 1)
    leaking = 0 if model.k % 2 else 4 * strength * dt * d ** (model.k / 2)
    least = max(noise / MOST_NOISE, leaking, LEAST_BATCH)
    return least if least < even else None


def _cost_of_budget(
    model: Model, n: int, options: Options, eps: float | None, budget: float
) -> Cost:
    d, chains, terms = model.d, options["chains"], model.break_even(n, 1)
    evaluations = budget / model.drift_gradients(n)
    drifts = model.drift_cost(n, evaluations)
    if batch := _likely_batch(model, n, options, eps, terms):
        evaluations *= terms / batch
        drifts = Cost(drifts.seconds, model.batch_bytes(n, batch))
    seconds = evaluations / chains * step_seconds(d, chains, drifts.seconds / evaluations)
    return Cost(seconds, drifts.memory + 120 * chains * d)


def _batch_size(options: Options) -> Any:
    """Return it as the library takes it. Here `auto` is None, and `exact` is left out."""
    return (options["batch_size"] or "auto") if "batch_size" in options else None


def _schedule(eps: Any) -> Callable[[Any], Any] | None:
    """Return a config's eps as a function of time, if it is a formula."""
    if not isinstance(eps, str) or eps == "auto":
        return None
    formula = Formula(eps, ["t"])
    return lambda t: formula(t=t) + 0.0
