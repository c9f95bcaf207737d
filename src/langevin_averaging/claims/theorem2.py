"""Theorem 2: for odd k, the time average of θ tends to 2ε/(d−1) · E b(z), z uniform."""

from . import averages
from .averages import Case
from .runs import SINGLE_INDEX, TENSOR
from .statistics import Row
from .verdict import Verdict

CASES = (
    Case(TENSOR, k=3, d=5, eps=(0.25, 0.5), chains=1, multiple=32),
    Case(SINGLE_INDEX, k=3, d=5, eps=(0.25, 0.5), chains=1, multiple=32),
    Case(TENSOR, k=3, d=10, eps=(0.5, 1, 2, 4), chains=32, multiple=32),
    Case(SINGLE_INDEX, k=3, d=10, eps=(0.5, 1, 2, 4), chains=32, multiple=32),
)


def measure(seed: int, effort: float) -> list[Row]:
    return averages.measure(CASES, seed, effort)


def judge(rows: list[Row]) -> list[Verdict]:
    return averages.judge(rows, "Theorem 2", "mean")
