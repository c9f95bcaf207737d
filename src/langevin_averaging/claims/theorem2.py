"""Theorem 2: for odd k, the time average of θ tends to 2ε/(d−1) · E b(z), z uniform."""

import pandas as pd

from . import averages
from .averages import Case
from .runs import SINGLE_INDEX, TENSOR
from .statistics import as_frame
from .verdict import Verdict

CASES = (
    Case(TENSOR, k=3, d=5, eps=(0.25, 0.5), chains=1, multiple=32),
    Case(SINGLE_INDEX, k=3, d=5, eps=(0.25, 0.5), chains=1, multiple=32),
    Case(TENSOR, k=3, d=10, eps=(0.5, 1, 2, 4), chains=32, multiple=32),
    Case(SINGLE_INDEX, k=3, d=10, eps=(0.5, 1, 2, 4), chains=32, multiple=32),
)


def measure(seed: int, effort: float) -> pd.DataFrame:
    return as_frame(averages.measure(CASES, seed, effort))


def judge(frame: pd.DataFrame) -> list[Verdict]:
    return averages.judge(frame, "Theorem 2", "mean")
