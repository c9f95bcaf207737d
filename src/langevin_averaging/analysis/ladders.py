"""The thresholds and exponents of an experiment's ladders, beside the theory's."""

import math
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from ..estimators import ESTIMATORS
from ..method import METHODS, Method
from ..models.model import Model, model_of_row
from ..theory import parity
from .curves import CURVE
from .thresholds import fit


def tables(metrics: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rows = metrics.query("ladder")
    thresholds, exponents = fit(rows)
    examples = thresholds[[*CURVE, "d"]].merge(rows.drop_duplicates([*CURVE, "d"]), how="left")
    predicted = [_predicted(row) for _, row in examples.iterrows()]
    thresholds.insert(thresholds.columns.get_loc("high") + 1, "predicted", predicted)
    thresholds["noise"] = examples["noise"]
    first_rows = exponents[CURVE].merge(rows.drop_duplicates(CURVE), how="left", on=CURVE)
    theory = [_theory(row) for _, row in first_rows.iterrows()]
    exponents.insert(exponents.columns.get_loc("high") + 1, "theory", theory)
    exponents["caveat"] = pd.Series(map(_caveat, exponents.itertuples()), dtype="string")
    usual = first_rows.get("chosen", False) | first_rows["estimator"].isin(["average", "direct"])
    order = np.lexsort([~usual.to_numpy(), exponents["caveat"].notna().to_numpy()])
    return {"thresholds": thresholds, "exponents": exponents.iloc[order]}


def _caveat(fit: Any) -> str | None:
    """Return why a curve's slope says little, if it does."""
    if fit.estimator == ("first_order", "second_order")[2 - parity.moment_order(fit.k)]:
        return "wrong parity for k"
    if fit.dimensions < 3:
        return "two points only" if fit.dimensions == 2 else "no fit"
    return "censored at most d" if fit.censored_dimensions > fit.dimensions else None


def _predicted(row: Any) -> float:
    """Return the n* of the limit that a curve tends to, or NaN where there is no prediction."""
    model, method = model_of_row(row), METHODS.get(row["method"])
    if not (method and model) or row["estimator"] not in ("average", "drift_average", "direct"):
        return math.nan
    return _threshold(method, model)


@cache
def _threshold(method: Method, model: Model) -> float:
    """Spare the quadrature for a run's second estimator, and for each further setting."""
    return method.threshold(model)


def _theory(row: Any) -> float:
    """Return the exponent that theory gives a curve, or NaN where it gives none."""
    model, method = model_of_row(row), METHODS.get(row["method"])
    if not (method and model) or "student" in model.options:
        return math.nan
    exponent = method.exponent(model)
    estimator = ESTIMATORS.get(row["estimator"])
    return float(estimator.exponent(model.k, exponent) if estimator else exponent)
