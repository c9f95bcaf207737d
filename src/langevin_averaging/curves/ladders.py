"""The thresholds and exponents of an experiment's ladders, beside the theory's."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ..estimators import ESTIMATORS
from ..helpers.formula import Formula
from ..models.model import model_of_row
from ..theory import parity
from . import flags, predicted
from .metrics import asked_for
from .naming import CURVE, LEVEL
from .thresholds import fit


def tables(
    metrics: pd.DataFrame, level: float = LEVEL, theory: Mapping[str, Any] | None = None
) -> dict[str, pd.DataFrame]:
    """`theory` is a user's exponent for some methods: a number, or a formula in k."""
    rows = metrics.query("ladder")
    if "chosen" in rows:  # the first release's metrics have no such column
        rows = asked_for(rows, CURVE)
    thresholds, exponents = fit(rows, level)
    places = thresholds[[*CURVE, "d"]].reset_index(drop=True)
    examples = places.merge(rows.drop_duplicates([*CURVE, "d"]), how="left")
    curves = places.reset_index(names="place of curve").merge(rows).groupby("place of curve")
    expected = [predicted.threshold(runs) if level == LEVEL else math.nan for _, runs in curves]
    thresholds.insert(thresholds.columns.get_loc("high") + 1, "predicted", expected)
    thresholds["noise"] = examples.get("noise", math.nan)
    first_rows = exponents[CURVE].merge(rows.drop_duplicates(CURVE), how="left", on=CURVE)
    expected = [_theory(row, theory or {}) for _, row in first_rows.iterrows()]
    exponents.insert(exponents.columns.get_loc("high") + 1, "theory", expected)
    wrong = [_has_wrong_parity(each.estimator, each.k) for each in exponents.itertuples()]
    exponents["caveat"] = exponents.pop("caveat").mask(wrong, "wrong parity for k")
    if "chosen" in rows:
        picked = rows.groupby(CURVE, dropna=False)["chosen"].transform("any")
        chosen = rows[CURVE].assign(chosen=picked).drop_duplicates()
        for table in (thresholds, exponents):
            table["chosen"] = table[CURVE].merge(chosen, how="left")["chosen"]
    exponents = exponents.sort_values("caveat", key=pd.notna, kind="stable")
    return {"thresholds": thresholds, "exponents": exponents}


def as_configured(metrics: pd.DataFrame, record: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """Return the tables for an experiment's metrics, whose record holds its part of the config."""
    experiment = record.get("experiment", {})
    return tables(metrics, experiment.get("level", LEVEL), experiment.get("theory"))


def censored(thresholds: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield a sentence for each curve that has censored thresholds, with the rows of those.

    Those on a plateau are left to `plateaus`, since more rungs would not mend them.
    """
    rising = thresholds[thresholds["censored"] & thresholds["plateau"].isna()]
    for _, rows in rising.groupby(CURVE, dropna=False, sort=False):
        row, *others = rows.itertuples()
        text = f"{_name(row)} has no threshold at d = {row.d}, since n* is {_place(row)}"
        if others:
            text += ", nor at d = " + ", ".join(f"{each.d} ({_place(each)})" for each in others)
        yield text, rows


def plateaus(thresholds: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Yield a text with a remedy for each curve that levels off, and the rows where it does."""
    for _, rows in thresholds.dropna(subset="plateau").groupby(CURVE, dropna=False, sort=False):
        first = next(rows.itertuples())
        places = ", ".join(
            f"{row.plateau:.2f} at d = {row.d} (up to n = {row.n_max:,.0f})"
            for row in rows.itertuples()
        )
        is_odd = pd.notna(first.k) and first.k % 2
        cause = ", as when some seeds never find θ* from a random start" if is_odd else ""
        half = min(first.level, rows["plateau"].min()) / 2
        unit = 10 ** math.floor(math.log10(half))
        text = (
            f"{_name(first)} reaches a plateau, with a mean overlap² of {places}. That is not "
            f"clearly above the level {first.level:g}{cause}. "
            f"Try a lower `level`, such as {half // unit * unit:.1g}"
        )
        yield text, rows


def flagged(exponents: pd.DataFrame) -> Iterator[str]:
    """Yield a sentence for each curve that has runs which are not `ok`, or over budget."""
    for _, rows in exponents.groupby(CURVE, dropna=False, sort=False):
        if text := flags.describe(rows):
            yield f"{_name(next(rows.itertuples()))} is marked for flagged runs ({text})"


def _name(row: Any) -> str:
    order = f"k = {row.k}" if pd.notna(row.k) else ""
    names = [row.model, row.link, order, row.method, row.setting, row.estimator]
    return ", ".join(n for n in names if pd.notna(n) and n not in ("", "default", "direct"))


def _place(row: Any) -> str:
    above = row.censored_because == "never crosses"
    return f"above {row.n_max:,.0f}" if above else f"below {row.n_min:,.0f}"


def _has_wrong_parity(estimator: str, k: int) -> bool:
    order = {"first_order": 1, "second_order": 2}.get(estimator)
    return order is not None and order != parity.moment_order(k)


def _theory(row: Any, given: Mapping[str, Any]) -> float:
    """Return the exponent that theory gives a curve, or NaN where it gives none."""
    if row["method"] in given:
        return float(Formula(str(given[row["method"]]), ["k"])(k=row["k"]))
    model, method = model_of_row(row), predicted.built_in(row)
    if not (method and model) or "student" in model.options:
        return math.nan
    exponent = method.exponent(model)
    estimator = ESTIMATORS.get(row["estimator"])
    return float(estimator.exponent(model.k, exponent) if estimator else exponent)
