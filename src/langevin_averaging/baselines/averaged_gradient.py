"""Averaged gradient descent (Biroli, Cammarota and Ricci-Tersenghi 2020)."""

import math

import numpy as np

from .. import sphere
from ..dynamics.defaults import probe_size
from ..dynamics.driver import fastest_drift
from ..helpers import checks, work
from ..helpers.cost import Cost
from ..helpers.keys import COUNT, COUNT_OR_AUTO, Key, Value
from ..helpers.streams import stream
from ..helpers.threads import one_thread
from ..method import BUDGET, Method, Options
from ..models.abilities import abilities_of
from ..models.model import Model
from ..models.problem import Problem, dimension, drift_gradients, order
from ..theory import bounds, parity

_STEPS, _LATER_REPLICAS = 10, 256
_FINISHING = 4  # steps on the sphere, for each one on the way there


@one_thread()
def averaged_gradient(
    problem: Problem,
    *,
    replicas: int | None = None,
    steps: int | None = None,
    budget: float | None = None,
    seed: int = 0,
) -> np.ndarray:
    """Follow the drift averaged over replicas, around a centre that grows from 0 to length 1.

    Replicas lie on the sphere, at centre + √(1 − |centre|²) z with z ⊥ centre. At the origin
    the averaged drift is `stationary_limit`'s, by Monte Carlo; for even k it vanishes, and the
    centre leaves along the direction in which it grows fastest. By default the origin gets
    enough replicas to resolve that average, and later steps, whose signal is stronger, get 256.
    Once the centre is on the sphere, plain gradient descent finishes. There are 10 `steps` by
    default, or as many as a `budget` of gradients pays for.
    """
    if not abilities_of(problem).many_queries:
        raise ValueError(
            "averaged_gradient needs a stored tensor. A lazy one answers a few queries, and each "
            "replica of each step is one: draw the problem without lazy=True"
        )
    d, k = dimension(problem), order(problem, "for its parity")
    first = probe_size(d, k) if replicas is None else checks.count("replicas", replicas)
    first += first % 2  # they come in pairs
    later = _LATER_REPLICAS if replicas is None else first
    work.require_one_length("steps", steps, budget)
    if budget is not None:
        each = drift_gradients(problem)
        steps = 1 + work.steps_within(budget, each * (later + _FINISHING), each * first)
    steps = checks.count("steps", _STEPS if steps is None else steps)
    checks.fits(f"a run at d = {d}", 8 * d**2)
    checks.fits(f"replicas = {first} at d = {d}", 24 * first * d)
    checks.fits(f"steps = {steps}", 32 * steps)
    field = fastest_drift(problem, first + later * (steps - 1))
    rng = stream(seed, "method", d)

    z = _opposite_pairs(rng.standard_normal((first // 2, d)))
    drifts = field(z)
    cross = z.T @ drifts
    moment = drifts.mean(axis=0) if parity.moment_order(k) == 1 else cross + cross.T
    heading = sphere.leading_direction(moment)
    for step in range(1, steps):
        radius = step / steps
        z = _opposite_pairs(sphere.project(heading, rng.standard_normal((later // 2, d))))
        pull = field(radius * heading + math.sqrt(1 - radius**2) * z).mean(axis=0)
        heading = sphere.normalise(step * heading + sphere.normalise(pull))
    # On the sphere the replicas coincide, and what is left is gradient descent in shrinking steps.
    for length in np.geomspace(0.5, 0.01, _FINISHING * (steps - 1)):
        pull = field(heading[None])[0]
        heading = sphere.normalise(heading + length * pull / (np.linalg.norm(pull) or 1))
    return heading


def _opposite_pairs(vectors: np.ndarray) -> np.ndarray:
    """Pair each direction with its opposite, which cancels the odd part of the sampling noise."""
    return sphere.normalise(np.concatenate([vectors, -vectors]))


class AveragedGradient(Method):
    name = "averaged_gradient"
    function = staticmethod(averaged_gradient)
    summary = "descent along the drift, averaged over a cloud of points"
    keys = (
        Key("replicas", COUNT_OR_AUTO, "for each step"),
        Key("steps", COUNT, "steps from the origin to the sphere", default=_STEPS),
        BUDGET,
    )
    compiled = True

    def exponent(self, model: Model) -> float:
        return bounds.optimal_exponent(model.k)

    def settle(self, options: dict[str, Value]) -> dict[str, Value]:
        return self.settle_budget(options, "steps")

    def cost(self, model: Model, n: int, options: Options) -> Cost:
        first = options["replicas"] or probe_size(model.d, model.k)
        if budget := options.get("budget"):
            evaluations = budget / model.drift_gradients(n)
        else:
            evaluations = first + (options["replicas"] or _LATER_REPLICAS) * options["steps"]
        drifts = model.drift_cost(n, evaluations)
        return Cost(drifts.seconds, drifts.memory + 48 * first * model.d)
