"""The runs that are not what their curve's name says, and how many of them each curve has."""

import math

import pandas as pd

from ..helpers.formula import Formula
from .naming import CASE, VARIANT, from_column

_STATUSES = {"stuck": "stuck", "left_equator": "left the equator", "diverged": "diverged"}
WORDS = _STATUSES | {"over_budget": "over budget"}
COUNTS = ["runs", "flagged", *WORDS]
_RUN = [*CASE, *VARIANT, "d", "n", "seed"]
_ROUNDING = 1e-9  # a config's formulas are rounded to 12 digits


def with_over_budget(runs: pd.DataFrame) -> pd.DataFrame:
    """Add the column `over_budget`, unless the runs have it."""
    if "over_budget" in runs:
        return runs
    if not {"gradients", "method_keys"} <= set(runs):
        return runs.assign(over_budget=False)
    settings = runs.groupby(["method_keys", "d", "k", "n"], dropna=False)["gradients"]
    budgets = settings.transform(lambda own: _budget(*own.name))
    return runs.assign(over_budget=runs["gradients"] > budgets * (1 + _ROUNDING))


def _budget(method_keys: str, d: int, k: float, n: int) -> float:
    text = from_column(method_keys).get("budget", "none")
    try:
        return float(Formula(text, ["d", "k", "n"])(d=d, k=k, n=n))
    except ValueError:  # a word
        return math.inf


def of_runs(runs: pd.DataFrame) -> pd.DataFrame:
    """Tell for each run whether it adds to each of `COUNTS`."""
    if (status := runs.get("status")) is None:  # a user's own frame
        status = runs["overlap"].isna().map({True: "diverged", False: "ok"})
    found = pd.DataFrame({"runs": True, "flagged": status != "ok"})
    found = found.assign(**{name: status == name for name in _STATUSES})
    return found.assign(over_budget=with_over_budget(runs)["over_budget"])


def counts(rows: pd.DataFrame) -> dict[str, int]:
    """Add up runs, whose checkpoints count once, or the rows of a table that has `COUNTS`."""
    if "seed" in rows:
        rows = rows[~rows.filter(_RUN).duplicated(keep="last")]
    return _of_rows(rows).sum().astype(int).to_dict()


def any_raised(rows: pd.DataFrame) -> pd.Series:
    """Tell for each run, or each row of a table that has `COUNTS`, whether it has a flag."""
    return _of_rows(rows)[["flagged", "over_budget"]].any(axis="columns")


def _of_rows(rows: pd.DataFrame) -> pd.DataFrame:
    return of_runs(rows) if "seed" in rows else rows.reindex(columns=COUNTS)


def recounted(table: pd.DataFrame, runs: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Give each row the `COUNTS` of the runs that agree with it in the columns `by`."""
    found = runs[by].join(of_runs(runs)).groupby(by, dropna=False, as_index=False).sum()
    found = found.astype(table[by].dtypes)  # grouping changes the type of a key that is all null
    return table.drop(columns=COUNTS, errors="ignore").merge(found, how="left", on=by)


def describe(rows: pd.DataFrame) -> str:
    """Return a text such as '60 of 72 runs stuck, 7 left the equator', or none if all is well."""
    found = counts(rows)
    # The thresholds of releases up to 0.4.0 do not say why a run was flagged.
    unexplained = found["flagged"] - sum(found[name] for name in _STATUSES)
    worded = {words: found[name] for name, words in WORDS.items()}
    parts: list[str] = []
    for words, count in (worded | {"off the equator or diverged": unexplained}).items():
        if count > 0:
            share = f"{count:,}" if parts else f"{count:,} of {found['runs']:,} runs"
            parts.append(f"{share} {words}" if found["runs"] > 1 else words)
    return ", ".join(parts)
