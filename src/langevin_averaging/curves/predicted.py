"""What theory predicts for the rows of the tables, from their model and their settings alone."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from ..method import METHODS, Method
from ..models.model import model_of_row
from ..theory import averaging, parity
from .columns import FLAGS
from .naming import CASE, KEYS, TUNED_KEY, from_column

_RUN_NUMBERS = ["eps", "T", "dt"]  # as defaults, they differ from seed to seed
_FAR = 20  # the logarithm of a ratio that stands for an infinite one


def built_in(row: Any) -> Method | None:
    """A user's method may have the name of one of ours."""
    return None if pd.notna(row.get("function")) else METHODS.get(row["method"])


def threshold(runs: pd.DataFrame) -> float:
    """Return the n* that is predicted for one curve at one d, or NaN where there is none.

    A setting may change from rung to rung, as the default ε does. The answer is then the n that
    equals the threshold at its own settings.
    """
    rungs = typical(runs, ["n"]).sort_values("n")
    found = np.array([at_settings(row) for _, row in rungs.iterrows()])
    log_n = np.log(rungs["n"].to_numpy(float))
    excess = np.maximum(log_n - np.log(found), -_FAR)
    above = np.flatnonzero(excess >= 0)
    if not above.size or found[above[0]] == found[0]:
        n_star = found[0 if above.size else -1]
    else:
        ends = [above[0] - 1, above[0]]
        n_star = math.exp(np.interp(0, excess[ends], log_n[ends]))
    return n_star if math.isfinite(n_star) else math.nan


def typical(runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return a row for each group, with the median settings of its seeds."""
    groups = runs.groupby(by, dropna=False)
    medians = groups[list(runs.columns.intersection(_RUN_NUMBERS))].transform("median")
    return runs.assign(**medians).drop_duplicates(by)


def at_settings(row: Any) -> float:
    """Return the n* that is predicted at a run's settings. It may be infinite."""
    model, method = model_of_row(row), built_in(row)
    if not (method and model and _is_plain(row)):
        return math.nan
    defaults = method.defaults()
    numbers = {name: row[name] for name in defaults if pd.notna(row.get(name))}
    options = {**defaults, **from_column(row["method_keys"]), **numbers}
    return float(np.maximum(method.threshold(model, options), 1))


def squares(rows: pd.DataFrame) -> pd.Series:
    """Return Algorithm 1's mean overlap² at each row's checkpoint. It is NaN for other methods."""
    found = pd.Series(math.nan, rows.index)
    for runs, own in _of_algorithm_1(rows):
        n, T = (each.to_numpy(float) for each in (own["n"], own.get("time", own["T"])))
        found[own.index] = runs.squared_overlap(n, T)
    return found


def times(rows: pd.DataFrame) -> pd.Series:
    """Return the time at which each row's run of Algorithm 1 reaches a mean overlap² of ½."""
    found = pd.Series(math.nan, rows.index)
    for runs, own in _of_algorithm_1(rows):
        found[own.index] = own["n"].map(runs.time_needed)
    return found.where(np.isfinite(found))


def widths(rows: pd.DataFrame) -> pd.Series:
    """Return the rms overlap times √d of Algorithm 1's iterate."""
    found = pd.Series(math.nan, rows.index)
    for runs, own in _of_algorithm_1(rows.assign(estimator="average")):
        found[own.index] = runs.width
    return found


def _of_algorithm_1(rows: pd.DataFrame) -> Iterator[tuple[averaging.Runs, pd.DataFrame]]:
    """Yield the prediction for each setting that has one, with its rows. A schedule has no ε."""
    rows = rows.reindex(columns=rows.columns.union([*_RUN_NUMBERS, "chains"]))
    rows = rows[rows["method"] == "langevin"].dropna(subset=["eps", "dt"])
    settings = [*CASE, *KEYS, "estimator", "d", "eps", "dt", "chains"]
    for _, own in rows.groupby(settings, dropna=False):
        row = own.iloc[0]
        model = model_of_row(row)
        if built_in(row) and model and _is_plain(row) and (landscape := averaging.of_model(model)):
            burn_in = row["burn_in"] if pd.notna(row.get("burn_in")) else 0
            yield averaging.Runs(landscape, row["eps"], row["chains"], row["dt"], burn_in), own


def _is_plain(row: Any) -> bool:
    """Tell whether a row is a method's own estimate, from a run with one setting and no bias."""
    suited = "first_order" if pd.notna(row["k"]) and parity.is_signed(row["k"]) else "second_order"
    is_biased = any(pd.notna(row.get(flag)) and row[flag] for flag in FLAGS)
    is_tuned = TUNED_KEY in from_column(row["method_keys"])
    return row["estimator"] in ("average", "direct", suited) and not (is_biased or is_tuned)
