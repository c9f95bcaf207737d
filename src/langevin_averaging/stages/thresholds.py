"""Thresholds and exponents of an experiment's ladders, beside the theory's exponents."""

import math
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..analysis.curves import CURVE
from ..analysis.thresholds import fit
from ..estimators import ESTIMATORS
from ..method import METHODS, Method
from ..models.model import Model
from ..store.storage import load_table
from ..theory import parity
from .exports import save_exponents
from .origin import Origin


def main(origin: Origin, name: str, metrics: Path, output: list[str]) -> None:
    writer = origin.writer(name=name)
    rows = load_table(metrics).to_pandas().query("ladder")
    thresholds, exponents = fit(rows)
    examples = thresholds[[*CURVE, "d"]].merge(rows.drop_duplicates([*CURVE, "d"]), how="left")
    predicted = [_predicted(row.dropna()) for _, row in examples.iterrows()]
    thresholds.insert(thresholds.columns.get_loc("high") + 1, "predicted", predicted)
    thresholds["noise"] = examples["noise"]
    first_rows = exponents[CURVE].merge(rows.drop_duplicates(CURVE), how="left", on=CURVE)
    theory = [_theory(row.dropna()) for _, row in first_rows.iterrows()]
    exponents.insert(exponents.columns.get_loc("high") + 1, "theory", theory)
    exponents["caveat"] = pd.Series(map(_caveat, exponents.itertuples()), dtype="string")
    usual = (first_rows["chosen"] | first_rows["estimator"].isin(["average", "direct"])).to_numpy()
    order = np.lexsort([~usual, exponents["caveat"].notna().to_numpy()])
    writer.table(output[0], thresholds)
    save_exponents(writer, exponents.iloc[order], output[1:])


def _caveat(fit: Any) -> str | None:
    """Return why a curve's slope says little, if it does."""
    if fit.estimator == ("first_order", "second_order")[2 - parity.moment_order(fit.k)]:
        return "wrong parity for k"
    if fit.dimensions < 3:
        return "two points only" if fit.dimensions == 2 else "no fit"
    return "censored at most d" if fit.censored_dimensions > fit.dimensions else None


def _predicted(row: Any) -> float:
    """Return the n* of the limit that a curve tends to, or NaN where there is no prediction."""
    method = METHODS.get(row["method"])
    if method is None or row["estimator"] not in ("average", "drift_average", "direct"):
        return math.nan
    return _threshold(method, Model.from_record(row))


@cache
def _threshold(method: Method, model: Model) -> float:
    """Spare the quadrature for a run's second estimator, and for each further setting."""
    return method.threshold(model)


def _theory(row: Any) -> float:
    """Return the exponent that theory gives a curve, or NaN where it gives none."""
    model, method = Model.from_record(row), METHODS.get(row["method"])
    if not (method and model.planted) or "student" in row:
        return math.nan
    exponent = method.exponent(model)
    estimator = ESTIMATORS.get(row["estimator"])
    return float(estimator.exponent(model.k, exponent) if estimator else exponent)
