"""The time from data in memory to overlap 0.9: our best estimator against the paper's."""

import math

import numpy as np

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.dynamics.defaults import probe_drift
from langevin_averaging.kernels.field import Field, compiled_field
from langevin_averaging.sphere import geometric_step

from .. import ours
from ..report import Report
from ..sizes import Sizes
from ..timing import OURS, fastest, timed
from .langevin import single_index_race

_GOAL = 0.9
_MOST_DRIFT_STEPS = 256


def measure(sizes: Sizes, report: Report) -> None:
    peer = fastest(single_index_race("h_3", sizes)[1:])
    problem, theta_star = la.single_index(sizes.d, sizes.n, la.links.hermite(3))
    field, set_up = timed(lambda: compiled_field(problem, ours.LONG_RUN))
    # Both sides are given the default ε and step, and neither pays for choosing them.
    eps = probe_drift(problem, problem.k, field, seed=0).eps()

    drift_steps, drift_overlap, drift_seconds = _drift_average(problem, theta_star, eps, sizes)
    (steps, overlap), seconds = timed(lambda: _time_average(field, theta_star, eps, sizes))
    # A peer would take many minutes, so it is charged for the steps that our kernel needed.
    peer_seconds = steps * peer.step_seconds
    projected = "our chain-steps × its step time"
    for name, estimator, count, reached, total, source in [
        (OURS, "drift average", drift_steps, drift_overlap, drift_seconds, "measured"),
        (OURS, "the paper's", steps, overlap, set_up + seconds, "measured"),
        (peer.name, "the paper's", steps, None, peer_seconds, projected),
    ]:
        row = {
            "Implementation": name,
            "Estimator": estimator,
            "ε": eps,
            "Chain-steps": count,
            "Overlap": reached,
            "Time (s)": total,
            "Source": source,
        }
        report.add("overlap", row)


def _drift_average(
    problem: la.SingleIndex, theta_star: np.ndarray, eps: float, sizes: Sizes
) -> tuple[int, float, float]:
    """Return the chain-steps, overlap and seconds of the first run on a ladder that gets there."""
    dt = geometric_step(problem.d)

    def solve(steps: int) -> tuple[float, float]:
        def overlap() -> float:
            fresh = la.SingleIndex(problem.X, problem.y, problem.link)  # nothing cached
            run = la.langevin(fresh, eps=eps, T=steps * dt, dt=dt, chains=sizes.chains)
            return float(la.estimate(run, k=3, estimator="drift_average") @ theta_star)

        return timed(overlap)

    steps = 1
    while (result := solve(steps))[0] < _GOAL and steps < _MOST_DRIFT_STEPS:
        steps = math.ceil(1.4 * steps)
    seconds = min(solve(steps)[1] for _ in range(sizes.repeats))
    return steps * sizes.chains, result[0], seconds


def _time_average(
    field: Field, theta_star: np.ndarray, eps: float, sizes: Sizes
) -> tuple[int, float]:
    """Return the chain-steps and overlap when the average of θ first gets there, or we give up."""
    simulation = ours.start_chains(field, eps, sizes.chains)
    steps, overlap = 0, 0.0
    while overlap < _GOAL and steps * sizes.chains < sizes.most_chain_steps:
        stretch = steps // 50 + 1
        ours.advance(simulation, stretch)
        steps += stretch
        overlap = float(sphere.normalise(simulation.observe()["means"]) @ theta_star)
    return steps * sizes.chains, overlap
