"""Averaged gradient descent (Biroli, Cammarota and Ricci-Tersenghi 2020)."""

import math

import numpy as np

from .. import checks, sphere
from ..dynamics.field import Field
from ..dynamics.work import probe_size
from ..models.problem import Problem, require
from ..streams import stream
from ..threads import one_thread


@one_thread()
def averaged_gradient(
    problem: Problem, *, replicas: int | None = None, steps: int = 10, seed: int = 0
) -> np.ndarray:
    """Follow the drift averaged over replicas, around a centre that grows from 0 to length 1.

    Replicas lie on the sphere, at centre + √(1 − |centre|²) z with z ⊥ centre. At the origin
    the averaged drift is `stationary_limit`'s, by Monte Carlo; for even k it vanishes, and the
    centre leaves along the direction in which it grows fastest. By default the origin gets
    enough replicas to resolve that average, and later steps, whose signal is stronger, get 256.
    Once the centre is on the sphere, plain gradient descent finishes.
    """
    require(problem)
    d, steps = problem.d, checks.whole("steps", steps)
    first = probe_size(d, problem.k) if replicas is None else checks.whole("replicas", replicas)
    later = 256 if replicas is None else first
    field = Field(problem, first + later * (steps - 1))
    rng = stream(seed, "method", d)

    z = _opposite_pairs(rng.standard_normal((math.ceil(first / 2), d)))
    drifts = field(z)
    cross = z.T @ drifts
    heading = sphere.leading_direction(drifts.mean(axis=0) if problem.k % 2 else cross + cross.T)
    for step in range(1, steps):
        radius = step / steps
        z = _opposite_pairs(sphere.project(heading, rng.standard_normal((math.ceil(later / 2), d))))
        pull = field(radius * heading + math.sqrt(1 - radius**2) * z).mean(axis=0)
        heading = sphere.normalise(step * heading + sphere.normalise(pull))
    # On the sphere the replicas coincide, and what is left is gradient descent in shrinking steps.
    for length in np.geomspace(0.5, 0.01, 4 * (steps - 1)):
        pull = field(heading[None])[0]
        heading = sphere.normalise(heading + length * pull / (np.linalg.norm(pull) or 1))
    return heading


def _opposite_pairs(vectors: np.ndarray) -> np.ndarray:
    """Pair each direction with its opposite, which cancels the odd part of the sampling noise."""
    return sphere.normalise(np.concatenate([vectors, -vectors]))
