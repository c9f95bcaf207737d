"""Lemma 4: θ stays within C·ε·sup‖b‖/d of the Brownian motion β that shares its noise."""

import math
from functools import partial

import numpy as np
import pandas as pd

from ..models.problem import Problem
from . import runs
from .runs import SINGLE_INDEX, TENSOR
from .statistics import Row, as_frame, bootstrap, log_slope, pivot
from .verdict import INTEGRATOR_BIAS, WITHIN, Verdict, decide

CASES = ((TENSOR, 3, 12), (TENSOR, 3, 32), (SINGLE_INDEX, 3, 12), (SINGLE_INDEX, 3, 32))
EPS = (0.01, 0.03, 0.1, 0.3, 1.0)
# The lemma names no constant. Without noise, ‖θ − β‖ settles at 2 in these units: allow twice that.
CONSTANT = 4.0
_PAIRS = 32
_TIME = 30.0  # short enough that the lemma's probability, 1 − dT·exp(−d), is near 1


def measure(seed: int, effort: float) -> pd.DataFrame:
    rows: list[Row] = []
    for index, (model, k, d) in enumerate(CASES):
        problem, _ = runs.draw(model, k, d, seed)
        own_seed = runs.run_seed(seed, index)
        dt = runs.default_step(problem, max(EPS), own_seed)
        steps = math.ceil(max(_TIME * min(effort, 1), 10 * runs.relaxation_time(d)) / dt)
        pairs = round(_PAIRS * max(effort, 1))
        distances, largest_drift = _follow(problem, dt, steps, pairs, own_seed)
        ratios = distances * d / (np.array(EPS) * largest_drift)[:, None]
        case = {"case": runs.name(model, k, d)}
        rows += [
            case
            | {"kind": "pair", "eps": eps, "T": steps * dt}
            | {"distance": float(distances[-1, i, pair]), "ratio": float(ratios[-1, i, pair])}
            for i, eps in enumerate(EPS)
            for pair in range(pairs)
        ]
        rows += [
            case | {"kind": "path", "T": float(step * dt), "ratio": float(ratios[step - 1].max())}
            for step in np.unique(np.geomspace(1, steps, 40).round().astype(int))
        ]
    return as_frame(rows)


def _follow(
    problem: Problem, dt: float, steps: int, pairs: int, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return the largest ‖θ − β‖ so far (steps, ε, pairs), and the largest ‖b(θ)‖ met (ε,).

    The second is at most sup‖b‖, so using it makes the test stricter than the lemma.
    """
    started = [runs.start(problem, eps, dt, steps, pairs, seed) for eps in (0.0, *EPS)]
    brownian, *driven = (process for process, _ in started)
    distances, largest_drift = np.empty((steps, len(EPS), pairs)), np.zeros(len(EPS))
    for step in range(steps):
        for _, simulation in started:
            simulation.advance(1)
        theta = np.stack([process.arrays.theta for process in driven])
        drift = np.stack([process.arrays.b for process in driven])
        distances[step] = np.linalg.norm(theta - brownian.theta.T, axis=1)
        largest_drift = np.maximum(largest_drift, np.linalg.norm(drift, axis=1).max(axis=1))
    return np.maximum.accumulate(distances), largest_drift


def judge(frame: pd.DataFrame) -> list[Verdict]:
    verdicts = []
    for case, group in frame[frame["kind"] == "pair"].groupby("case", sort=False):
        eps, distances = pivot(group, "eps", "distance")
        setting = f"{case}, ε={eps.min():g} to {eps.max():g}, T={group['T'].iloc[0]:.3g}"
        slope, slope_error = bootstrap(partial(_slope_of_mean, eps), distances)
        worst = pivot(group, "eps", "ratio")[1].max(axis=1)
        verdicts += [
            decide(
                "Lemma 4: sup‖θ − β‖ is linear in ε (slope)",
                setting,
                WITHIN,
                measured=slope,
                test="equal",
                predicted=1.0,
                error=slope_error,
                allowance=INTEGRATOR_BIAS,
            ),
            decide(
                "Lemma 4: sup‖θ − β‖ in units of ε·sup‖b‖/d (worst pair)",
                setting,
                WITHIN,
                measured=worst.max(),
                test="at most",
                predicted=CONSTANT,
                # A maximum varies about as much as a single draw does.
                error=worst.std(ddof=1),
                allowance=INTEGRATOR_BIAS * CONSTANT,
            ),
        ]
    return verdicts


def _slope_of_mean(eps: np.ndarray, distances: np.ndarray) -> float:
    return log_slope(eps, distances.mean(axis=0))
