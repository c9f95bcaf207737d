"""Theorem 3: for even k, the time average of θθᵀ tends to I/d + (ε/d) · E[zbᵀ + bzᵀ]."""

import pandas as pd

from ..dynamics.langevin import langevin
from ..estimators import estimate
from . import averages, runs
from .averages import Case
from .runs import SINGLE_INDEX, TENSOR
from .statistics import as_frame, decide_on_data_sets
from .verdict import Test, Verdict

CASES = (
    Case(SINGLE_INDEX, k=2, d=5, eps=(0.25, 0.5), chains=1, multiple=32),
    Case(TENSOR, k=4, d=4, eps=(0.125,), chains=1, multiple=2),
    Case(SINGLE_INDEX, k=4, d=4, eps=(0.125,), chains=1, multiple=2),
    Case(TENSOR, k=4, d=8, eps=(0.25, 0.5, 1, 2, 4), chains=32, multiple=1),
    Case(SINGLE_INDEX, k=4, d=8, eps=(0.25, 0.5, 1, 2, 4), chains=32, multiple=1),
)
_K, _D = 4, 12  # of the runs that compare the two estimators
_RECOVERY = 0.5  # the squared overlap that counts as finding θ*
_ESTIMATORS: dict[str, tuple[str, Test]] = {
    "first_order": ("the first-order estimator misses θ*", "at most"),
    "second_order": ("the second-order estimator finds θ*", "at least"),
}


def measure(seed: int, effort: float) -> pd.DataFrame:
    rows = averages.measure(CASES, seed, effort)
    for model in (TENSOR, SINGLE_INDEX):
        for index in range(max(round(16 * effort), 3)):
            own_seed = runs.run_seed(seed, index)
            problem, theta_star = runs.draw(model, _K, _D, own_seed, factor=100)
            run = langevin(problem, seed=own_seed)
            rows.append(
                {"kind": "estimators", "case": runs.name(model, _K, _D), "d": _D}
                | {
                    key: float(estimate(run, estimator=key) @ theta_star) ** 2
                    for key in _ESTIMATORS
                }
            )
    return as_frame(rows)


def judge(frame: pd.DataFrame) -> list[Verdict]:
    verdicts = averages.judge(frame, "Theorem 3", "second moment's excess")
    for case, group in frame[frame["kind"] == "estimators"].groupby("case", sort=False):
        for key, (claim, test) in _ESTIMATORS.items():
            claim = f"Theorem 3: {claim} (squared overlap)"
            verdicts.append(decide_on_data_sets(claim, case, group[key], test, _RECOVERY))
    return verdicts
