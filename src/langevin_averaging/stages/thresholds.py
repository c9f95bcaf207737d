"""Thresholds and exponents of an experiment's ladders, beside the theory's exponents."""

import math
from pathlib import Path
from typing import Any

from ..analysis.curves import CURVE
from ..analysis.thresholds import fit
from ..estimators import ESTIMATORS
from ..method import METHODS
from ..models.model import Model
from ..store.storage import load_table
from .origin import Origin


def main(origin: Origin, name: str, metrics: Path, output: list[str]) -> None:
    writer = origin.writer(name=name)
    rows = load_table(metrics).to_pandas().query("ladder")
    thresholds, exponents = fit(rows)
    first_rows = exponents[CURVE].merge(rows.drop_duplicates(CURVE), how="left", on=CURVE)
    theory = [_theory(row.dropna()) for _, row in first_rows.iterrows()]
    exponents.insert(exponents.columns.get_loc("high") + 1, "theory", theory)
    for path, table in zip(output, (thresholds, exponents), strict=True):
        writer.table(path, table)


def _theory(row: Any) -> float:
    """Return the exponent that theory gives a curve, or NaN where it gives none."""
    model, method = Model.from_record(row), METHODS.get(row["method"])
    if not (method and model.planted) or "student" in row:
        return math.nan
    exponent = method.exponent(model)
    estimator = ESTIMATORS.get(row["estimator"])
    return float(estimator.exponent(model.k, exponent) if estimator else exponent)
