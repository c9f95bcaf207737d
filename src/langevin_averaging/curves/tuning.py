"""Pick each method's best setting on seeds of its own, and report the picks as one curve."""

import math
from typing import Any

import pandas as pd

from ..helpers.formula import Formula, round_digits
from . import flags
from .metrics import asked_for, with_failures_spread
from .naming import CASE, CURVE, KEYS, LEVEL, TUNED_KEY, from_column, setting, squares, to_column
from .predicted import built_in
from .thresholds import of_curves

_METHOD = [*CASE, "method"]
_ESTIMATOR = [*_METHOD, "estimator"]
# One pick is made for each value of these. On a ladder, n is null.
_PICK = [*_METHOD, "model_keys", "estimator", "d", "n"]
_NAMES = [*CURVE, *KEYS, "function", "chosen", "ladder", "d", "n", "n_formula"]
_OF_THRESHOLD = ["n_star", "censored_because", "n_min", "n_max"]
_SCORES = ["score", *_OF_THRESHOLD, "mean_square", "seeds", *flags.COUNTS]
_COLUMNS = [*_NAMES, *_SCORES, "picked", "at_edge", "edges"]
_TEXT = ["link", "function", "censored_because"]


def scan(metrics: pd.DataFrame, level: float = LEVEL) -> pd.DataFrame:
    """Return each setting's score in the metrics of the tuning seeds, with the picks marked."""
    rows = asked_for(with_failures_spread(metrics, _METHOD), _ESTIMATOR)
    settings = rows.groupby([*_keys_of_pick(rows), "method_keys"], dropna=False, sort=False)
    table = pd.DataFrame([_scored(runs, level) for _, runs in settings], columns=_COLUMNS)
    table = table.astype({"n": "Int64"} | dict.fromkeys(_TEXT, "string"))
    cost = table["score"].where(table["ladder"], -table["score"])
    ranked = table.assign(cost=cost).sort_values(["cost", "mean_square"], ascending=[True, False])
    table["picked"] = ~ranked.duplicated(_PICK)

    values = pd.concat(_values(own) for _, own in table.groupby("method")).loc[table.index]
    table["edges"] = to_column({})
    for _, rivals in table.groupby(_PICK, dropna=False):
        pick = rivals["picked"].idxmax()
        table.loc[pick, "edges"] = to_column(_edges(values.loc[rivals.index], pick))
    table["at_edge"] = table["edges"] != to_column({})
    return table.join(values.dropna(axis="columns", how="all").rename(columns=column_of))


def with_tuned(metrics: pd.DataFrame, scanned: pd.DataFrame) -> pd.DataFrame:
    """Add the tuned curves to metrics or trajectories, as copies of the picked settings' rows."""
    names = [*_PICK, "method_keys"]
    rows = with_failures_spread(metrics, _METHOD)
    places = rows[names].assign(n=_n_of_pick(rows), estimator=_tuned_by(rows, scanned))
    found = places.reset_index(names="place").merge(scanned.loc[scanned["picked"], names])
    curves = []
    for method, own in rows.loc[found["place"]].groupby("method", sort=False):
        rivals = scanned[scanned["method"] == method]
        varied, first = varied_keys(rivals), from_column(rivals["method_keys"].iloc[0])
        keys = {name: text for name, text in first.items() if name not in varied}
        keys[TUNED_KEY] = f"{rivals['seeds'].max()} seeds"
        models_vary = rivals.groupby(CASE, dropna=False)["model_keys"].nunique().max() > 1
        settings = own["model_keys"].map(_tuned_setting) if models_vary else "tuned"
        curves.append(own.assign(setting=settings, method_keys=to_column(keys)))
    return pd.concat([metrics, *curves], ignore_index=True).astype(metrics.dtypes)


def varied_keys(rows: pd.DataFrame) -> list[str]:
    """Return the keys in which the settings of one method differ."""
    settings = list(map(from_column, rows["method_keys"].unique()))
    names = dict.fromkeys(name for keys in settings for name in keys)
    return [name for name in names if len({keys.get(name) for keys in settings}) > 1]


def column_of(key: str) -> str:
    """Return the column of a key's values. A user's key may have the name of one of ours."""
    return f"key.{key}" if key in _COLUMNS else key


def text_of(row: Any, key: str) -> str:
    """Return a key as the config writes it, or its default if the setting does not name it."""
    method = built_in(row)
    defaults = method.defaults() if method else {}
    return str({**defaults, **from_column(row["method_keys"])}.get(key, "default"))


def _tuned_by(rows: pd.DataFrame, scanned: pd.DataFrame) -> pd.Series:
    """Return the estimator whose pick each row follows: its own if tuned, or else `average`."""
    tuned = scanned[_ESTIMATOR].drop_duplicates()
    found = rows[_ESTIMATOR].merge(tuned, how="left", indicator="in_scan")["in_scan"]
    return rows["estimator"].where(found.to_numpy() == "both", "average")


def _n_of_pick(rows: pd.DataFrame) -> pd.Series:
    return rows["n"].astype("Int64").mask(rows["ladder"])


def _keys_of_pick(rows: pd.DataFrame) -> list[Any]:
    return [_n_of_pick(rows) if name == "n" else name for name in _PICK]


def _scored(runs: pd.DataFrame, level: float) -> dict[str, Any]:
    """Describe one setting. A threshold below its ladder scores 0, and one above it infinity."""
    row = runs[_NAMES].iloc[0].to_dict()
    row["mean_square"] = row["score"] = squares(runs).groupby(runs["n"]).mean().mean()
    row |= {"seeds": runs["seed"].nunique(), **flags.counts(runs)}
    if not row["ladder"]:
        return row
    found = of_curves(runs, [], level)[0].iloc[0]
    off_ladder = {"starts above": 0.0, "never crosses": math.inf}
    score = off_ladder[found["censored_because"]] if found["censored"] else found["n_star"]
    return row | found[_OF_THRESHOLD].to_dict() | {"score": score, "n": None}


def _values(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the value of each varied key in one method's settings. That of a word is NaN."""
    keys = varied_keys(rows)
    values = [[_number(text_of(row, key), row) for key in keys] for _, row in rows.iterrows()]
    return pd.DataFrame(values, rows.index, keys, float)


def _number(text: str, row: Any) -> float:
    # A formula in n or t has no one value. It takes its place in the list at n = d² and t = 0.
    variables = {"d": row["d"], "k": row["k"], "n": row["d"] ** 2, "t": 0}
    try:
        return round_digits(float(Formula(text, variables)(**variables)))
    except ValueError:
        return math.nan


def _edges(values: pd.DataFrame, pick: Any) -> dict[str, str]:
    """Return the keys in which a pick has the least or the greatest of several values."""
    return {
        str(key): end
        for key, listed in values.items()
        for end, value in (("least", listed.min()), ("greatest", listed.max()))
        if listed.nunique() > 1 and listed[pick] == value
    }


def _tuned_setting(model_keys: str) -> str:
    keys = from_column(model_keys)
    return f"tuned, {setting(keys)}" if keys else "tuned"
