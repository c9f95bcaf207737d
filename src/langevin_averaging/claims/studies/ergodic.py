"""The errors of time averages along a Brownian motion β, for Lemmas 9 to 11."""

import math

import numpy as np
import pandas as pd

from ...sphere import geometric_step
from ...theory.exact_laws import brownian_average_error
from . import runs
from .runs import SINGLE_INDEX, TENSOR
from .statistics import Row, as_frame

# Model, k, d, and how many times finer than the default the step is. The last case tells the
# integrator's error from the lemmas'.
CASES = ((TENSOR, 3, 8, 1), (SINGLE_INDEX, 3, 24, 1), (SINGLE_INDEX, 3, 24, 8))
_BLOCK = 32  # steps whose outer products are summed at once


def measure(seed: int, effort: float) -> pd.DataFrame:
    chains, doublings = max(round(256 * effort), 32), 6 if effort >= 0.5 else 2
    rows: list[Row] = []
    for index, (model, k, d, finer) in enumerate(CASES):
        problem, _ = runs.draw(model, k, d, seed)
        dt = geometric_step(d) / finer
        # The rate −1/2 sets in only after many relaxation times.
        first = math.ceil(20 * runs.relaxation_time(d) / (dt * _BLOCK))
        marks = [first * 2**power for power in range(doublings // min(finer, 2) + 1)]
        errors, largest_drift = _errors(problem, dt, marks, chains, runs.run_seed(seed, index))
        for (lemma, T), values in errors.items():
            bound = (largest_drift if lemma == 9 else 1.0) / math.sqrt(T * d)
            exact = None if lemma == 9 else math.sqrt(brownian_average_error(d, T, lemma - 9))
            case = runs.name(model, k, d) if lemma == 9 else f"d={d}"
            case += ", default step" if finer == 1 else f", step / {finer}"
            shared = {"lemma": lemma, "case": case, "d": d, "T": T, "exact": exact}
            rows += [shared | {"miss": float(x), "ratio": float(x / bound)} for x in values]
    return as_frame(rows)


def _errors(
    problem: runs.BuiltIn, dt: float, marks: list[int], chains: int, seed: int
) -> tuple[dict[tuple[int, float], np.ndarray], float]:
    """Return each chain's error by lemma and T, and the largest ‖b‖ met (at most sup‖b‖)."""
    d, mean_drift = problem.d, problem.uniform_average(1)
    process, simulation = runs.start(problem, 0.0, dt, marks[-1] * _BLOCK, chains, seed)
    path, drifts = np.empty((2, _BLOCK, d, chains), np.float32)
    errors, largest_drift, second = {}, 0.0, np.zeros((chains, d, d))
    for block in range(1, marks[-1] + 1):
        for step in range(_BLOCK):
            simulation.advance(1)
            path[step], drifts[step] = process.arrays.theta, process.arrays.b
        points = np.ascontiguousarray(path.T)
        second += points @ points.transpose(0, 2, 1)
        largest_drift = max(largest_drift, float(np.linalg.norm(drifts, axis=1).max()))
        if block in marks:
            steps = block * _BLOCK
            misses = {
                9: simulation.sums.drift.T / steps - mean_drift,
                10: simulation.sums.theta.T / steps,
                11: (second / steps - np.eye(d) / d).reshape(chains, -1),
            }
            for lemma, miss in misses.items():
                errors[lemma, steps * dt] = np.linalg.norm(miss, axis=1)
    return errors, largest_drift
