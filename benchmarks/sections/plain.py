"""Algorithm 1 on a user's own problem: what the plain path adds to the calls of its drift."""

import numpy as np

import langevin_averaging as la
from langevin_averaging import sphere
from langevin_averaging.sphere import geometric_step

from .. import agreement
from ..report import Report
from ..sizes import Sizes
from ..timing import OURS, Contender, laps_of, race


class _OwnProblem:
    """The loss −mean(y (θ·x)²), whose drift is as cheap as a pass over the data can be."""

    def __init__(self, X: np.ndarray, y: np.ndarray) -> None:
        self.X, self.weights = X.astype(np.float64), y.astype(np.float64) / len(y)
        self.d, self.calls = X.shape[1], 0

    def loss(self, theta: np.ndarray) -> np.ndarray:
        return -((theta @ self.X.T) ** 2) @ self.weights

    def drift(self, theta: np.ndarray) -> np.ndarray:
        self.calls += 1
        indices = theta @ self.X.T
        indices *= self.weights  # in place: a second temporary would flatter the ratio
        return sphere.project(theta, 2 * (indices @ self.X))


def measure(sizes: Sizes, report: Report) -> None:
    d, dt = sizes.plain_d, geometric_step(sizes.plain_d)
    data, _ = la.single_index(d, sizes.plain_n, la.links.hermite(2))
    problem = _OwnProblem(data.X, data.y)
    points = agreement.uniform_points(sizes.chains, d).astype(np.float64)

    def whole_run() -> None:
        run = la.langevin(problem, eps=0.02 * d, T=sizes.plain_steps * dt, chains=sizes.chains)
        if run.diverged:
            raise RuntimeError("Algorithm 1 diverged, so its timing means nothing")

    def drift_alone() -> None:
        for _ in range(calls):
            problem.drift(points)

    whole_run()
    calls = problem.calls
    chain_steps = calls * sizes.chains
    us = Contender(OURS, "plain path, the whole call", laps_of(whole_run, chain_steps))
    alone = Contender("The user's drift alone", "NumPy, float64", laps_of(drift_alone, chain_steps))
    race([us, alone], sizes.repeats, sizes.lap_seconds)

    work = f"Algorithm 1 chain-step, a user's drift, d = {d}, n = {data.n:,}"
    report.add_steps(work, [us, alone])
