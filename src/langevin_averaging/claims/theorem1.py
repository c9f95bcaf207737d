"""Theorem 1 in three parts, from the thresholds of the config's ladders.

The theorem is an upper bound on the samples, and so is each part.

1. Real runs need little more than their limit, on the same data.
2. The limit needs little more than `theory.threshold` predicts.
3. That prediction's slope in d ends no higher than ⌈k/2⌉. This counts only where part 2 holds.
"""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

import pandas as pd

from ..curves.naming import CASE, with_keys
from ..models.model import Model
from ..plots import names
from ..theory import bounds, prediction
from .verdict import BEYOND, Verdict

RUN_OVER_LIMIT = 1.4
LIMIT_OVER_PREDICTION = 1.2
SLOPE, FAR = 0.05, (5_000, 10_000)
LEAST_SEEDS = 6  # fewer are too few to judge by
_CLOSED, _LAW = "closed form", [*CASE, "noise"]


def curves(thresholds: pd.DataFrame) -> pd.DataFrame:
    """Keep Algorithm 1 at its default ε and T, and its limit: at each d, that with most seeds."""
    if thresholds.empty:
        return thresholds
    rows = thresholds[thresholds["method"].isin(["langevin", "limit"])]
    # A run's own settings may have no prediction although its model has one.
    predictions = rows.groupby(["experiment", *_LAW], dropna=False)["predicted"]
    rows = rows[predictions.transform("count") > 0]
    rows = with_keys(rows[rows["estimator"].isin(["average", "direct"])])
    usual = [json.loads(keys).keys() <= {"tolerance", "batch_size"} for keys in rows["method_keys"]]
    rows = rows.loc[usual].query("model_keys == '{}'")
    rows = rows.sort_values("seeds", kind="stable")
    most = rows.drop_duplicates([*_LAW, "method", "d"], keep="last")
    return most.sort_values(["model", "link", "k", "d"], ascending=[False, True, True, True])


def predicted(row: Any, d: int) -> float:
    """Return the prediction for a row's model at any d."""
    return prediction.of_model(model_of(row, d))


def model_of(row: Any, d: int) -> Model:
    return Model.from_record({**row.dropna(), "d": d, "low": 1, "high": 1})


def judge(thresholds: pd.DataFrame) -> list[Verdict]:
    rows = curves(thresholds)
    cases = [] if rows.empty else rows.groupby(_LAW, dropna=False, sort=False)
    return [verdict for _, case in cases for verdict in _parts(case)]


def _parts(case: pd.DataFrame) -> Iterator[Verdict]:
    first = case.iloc[0]
    name = names.of_model(first["model"], first["link"], first["k"])
    if pd.notna(first["noise"]) and first["noise"] != 1:
        name += f", noise={first['noise']:g}"
    runs = case[case["method"] == "langevin"].dropna(subset="over_limit")
    for _, row in runs.tail(1).iterrows():
        ratio = row[["over_limit", "over_limit_low", "over_limit_high"]]
        claim = "Theorem 1, part 1: n* of Algorithm 1 over that of its limit"
        yield _at_most(claim, f"{name}, d={row['d']}", BEYOND, RUN_OVER_LIMIT, ratio, row["seeds"])
    fits = False  # at the largest d
    for _, row in case[case["method"] == "limit"].tail(2).iterrows():
        ratio = row[["n_star", "low", "high"]] / row["predicted"]
        claim = "Theorem 1, part 2: n* of the limit over its prediction"
        setting = f"{name}, d={row['d']}"
        yield (fit := _at_most(claim, setting, _CLOSED, LIMIT_OVER_PREDICTION, ratio, row["seeds"]))
        fits = fit.verdict == "holds"
    theory, (near, far) = bounds.averaging_exponent(first["k"]), FAR
    slope = math.log(predicted(first, far) / predicted(first, near), far / near)
    claim, setting = "Theorem 1, part 3: the prediction's slope in d", f"{name}, d={near} to {far}"
    rate = _at_most(claim, setting, _CLOSED, theory + SLOPE, [slope] * 3, expected=theory)
    yield rate if fits else replace(rate, verdict="inconclusive")


def _at_most(
    claim: str,
    setting: str,
    regime: str,
    most: float,
    interval: Iterable[float],
    seeds: float = math.inf,
    expected: float = 1,
) -> Verdict:
    """It holds if the 95% interval lies at or below `most`, and fails if it lies above."""
    measured, low, high = interval
    word: Any = "holds" if high <= most else "fails" if low > most else "inconclusive"
    if seeds < LEAST_SEEDS:
        word, setting = "inconclusive", f"{setting}, too few seeds"
    tolerance, error = most - expected, (high - low) / (2 * 1.96)
    numbers = float(expected), float(measured), float(tolerance), float(error)
    return Verdict(claim, setting, *numbers, "at most", regime, word)
