"""From a table as it was read to features and a label. What could be misread is refused."""

import re
import textwrap
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ..helpers import checks
from .totals import totals

_MOST_LEVELS = 1000
_NO_NUMBER = r"(?i)^\s*(#?n/?a( n/a)?|<na>|-?nan|null|none|-?1\.#(ind|qnan))\s*$"
# The options under which text would be a number, each with the pattern that all of it must fit.
_FORMATS = {
    'decimal: "."': r"\d*\.?\d*",
    'decimal: ","': r"\d*,?\d*",
    **{f'thousands: "{m}"': rf"(\d{{1,3}}({m}\d{{3}})*|\d*)(\.\d*)?" for m in ", '"},
    **{f'decimal: ",", thousands: "{m}"': rf"(\d{{1,3}}([{m}]\d{{3}})*|\d*)(,\d*)?" for m in ". "},
}


class Roles(NamedTuple):
    """The keys of a file's entry that say what its columns are."""

    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()
    missing: str = "refuse"
    groups: str | None = None
    level_case: str | None = None


class Table(NamedTuple):
    """Features and a label in finite float64, any groups, and the rows that were dropped."""

    X: pd.DataFrame
    y: pd.Series
    groups: np.ndarray | None
    dropped: int


def find(key: str, name: str, names: Sequence[str]) -> int:
    """Return a column's place. Its letter case matters only where two would fit."""
    if name in names:
        return names.index(name)
    fitting = [each for each in names if each.lower() == name.lower()]
    if len(fitting) > 1:
        raise ValueError(f"{key} {name!r} could be {fitting[0]!r} or {fitting[1]!r}: spell it so")
    if fitting:
        return names.index(fitting[0])
    hint = textwrap.shorten(checks.suggestion(name, list(filter(None, names))), 160)
    raise ValueError(f"{key} {name!r} is not among the columns; {hint}")


def require_distinct(names: Iterable[str]) -> None:
    for name, times in Counter(names).items():
        if times > 1:
            raise ValueError(f"several columns are named {name!r}: rename them, or give `names`")


def arranged(table: pd.DataFrame, label: str, roles: Roles, marks: dict[str, str]) -> Table:
    """`marks` are the replacements that make a number of an entry that is text."""
    cells = table.reset_index(allow_duplicates=True)  # with the names of the rows
    table = _named(table.reset_index(drop=True))
    names = list(table.columns)
    label = names[find("the label", label, names)]
    ignored, categorical, groups = (
        [names[find(f"`{key}`:", name, names)] for name in listed]
        for key, listed in (
            ("ignore", roles.ignore),
            ("categorical", roles.categorical),
            ("groups", [roles.groups] if roles.groups else []),
        )
    )
    if label in (*ignored, *categorical, *groups):
        raise ValueError(f"{label!r} is the label, and cannot be ignored, categorical or `groups`")
    table = table.drop(columns=[name for name in ignored if name not in groups])
    texts = [name for name in table if name in (*categorical, *groups)]
    for name in texts:
        table[name] = _levels(table[name], roles.level_case)
    table = table.replace(r"^\s*$", np.nan, regex=True)
    numbers = _numbers(table.drop(columns=texts).replace(_NO_NUMBER, np.nan, regex=True), marks)
    gaps = pd.concat([numbers, table[texts]], axis="columns").isna()
    dropped = gaps.any(axis="columns") & (roles.missing == "drop")
    if (summing := totals(cells, numbers) & ~dropped).any():
        raise ValueError(
            f"{_row(summing)} holds the totals or means of the rows above it. Delete it, or in a "
            "text file leave it out, as by `read: {skipfooter: 1}`. If it is a sample, move it up"
        )
    if roles.missing != "drop" and gaps.any(axis=None):
        name, count = gaps.any().idxmax(), gaps.any(axis="columns").sum()
        raise ValueError(
            f"{_where(gaps[name])} has no value. Fill it in, or add `missing: drop`, which leaves "
            f"out {count:,} of the {len(gaps):,} rows"
        )
    if not (kept := ~dropped.to_numpy()).any():
        raise ValueError(f"no row is complete: ignore a column such as {gaps.sum().idxmax()!r}")
    table, numbers = (each[kept].reset_index(drop=True) for each in (table, numbers))
    parts = [
        _indicators(table[name]) if name in categorical else numbers[[name]]
        for name in table
        if name != label and name not in ignored and (name in categorical or name in numbers)
    ]
    if not parts:
        raise ValueError(f"there is no column beside the label {label!r}")
    codes = pd.factorize(table[groups[0]])[0] if groups else None
    return Table(pd.concat(parts, axis="columns"), numbers[label], codes, int(dropped.sum()))


def row_counters(X: pd.DataFrame) -> list[str]:
    """Return the columns that only number the rows, with some gaps or none."""
    return [name for name in X if _counts_rows(X[name]) and np.ptp(X[name]) < 2 * len(X)]


def _counts_rows(column: pd.Series) -> bool:
    return bool((column % 1 == 0).all() and (column.diff().iloc[1:] > 0).all())


def _named(table: pd.DataFrame) -> pd.DataFrame:
    """Drop the columns without a name that are empty or name the rows, and refuse the others."""
    if table.empty:
        raise ValueError("there are no rows of data")
    for j in np.flatnonzero(table.columns == ""):
        column = table.iloc[:, j]
        numeric = column.dtype.kind in "fiu"
        names_rows = (
            not any(table.columns[:j])
            and column.is_unique
            and (not numeric or (column % 1 == 0).all())
        )
        if column.notna().any() and not names_rows:
            raise ValueError(
                f"{_where(column.notna().rename(int(j) + 1))} has a value but no name. Name it, or "
                "mend the line: decimal commas need a separator other than the comma"
            )
    table = table.loc[:, table.columns != ""]
    require_distinct(table.columns)
    return table


def _numbers(table: pd.DataFrame, marks: dict[str, str]) -> pd.DataFrame:
    """Return the table in float64, or name the first entry that is there and no finite number."""
    numbers = {}
    for name, column in table.items():
        if column.dtype.kind in "mMc":
            raise ValueError(f"column {name!r} holds {column.dtype}: list it under `ignore`")
        plain = column.dtype.kind in "fiub"
        values = column if plain else column.astype(object).map(partial(_number, marks))
        numbers[name] = values.astype(np.float64)
        if (bad := column.notna() & ~np.isfinite(numbers[name])).any():
            entry = str(column[bad].iloc[0]).strip()
            fault = f"{_where(bad)} holds {entry[:40]!r}, which is no finite number"
            raise ValueError(f"{fault}: {_remedy(table, entry, marks)}")
    return pd.DataFrame(numbers, index=table.index)


def _number(marks: dict[str, str], entry: Any) -> float:
    if isinstance(entry, str):
        entry = entry.translate(str.maketrans(marks | {"_": "?"}))  # float would take 1_0 for 10
    try:
        return float(entry)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _remedy(table: pd.DataFrame, entry: str, marks: dict[str, str]) -> str:
    """Suggest a format only if every number that was left as text fits it."""
    entries = table.select_dtypes(exclude=["number", "bool"]).to_numpy().ravel()
    texts = {text.strip().lstrip("+-") for text in entries if isinstance(text, str)}
    texts = {text for text in texts if re.fullmatch(r"[\d., ']*\d", text)}
    fits = [each for each in _FORMATS if all(re.fullmatch(_FORMATS[each], text) for text in texts)]
    fits = [
        each for each in fits if not (each.startswith('decimal: ",",') and 'decimal: ","' in fits)
    ]
    if (table.select_dtypes("float") % 1 > 0).mean().max() > 0.5:  # so the decimal mark is right
        fits = [each for each in fits if each.startswith('decimal: ","') == (marks.get(",") == ".")]
    if fits and entry.lstrip("+-") in texts:
        return " or ".join(f"use `read: {{{each}}}`" for each in fits)
    return (
        "list the column under `categorical` or `ignore`. Or, in `read`, list the value under "
        "na_values, true_values or false_values, or leave its line out by skiprows or skipfooter"
    )


def _levels(column: pd.Series, level_case: str | None) -> pd.Series:
    """Return text. Entries that are one level take their commonest spelling."""
    texts = column.astype(object).map(lambda entry: str(entry).strip(), na_action="ignore")
    commonest: dict[str, str] = {}
    spellings = {}
    for text, _ in Counter(texts.dropna()).most_common():
        level = _evenly_spaced(text)
        first = commonest.setdefault(level if level_case == "keep" else level.casefold(), text)
        if level_case is None and _evenly_spaced(first) != level:
            raise ValueError(
                f"column {column.name!r} has {first!r} and {text!r}, which differ only in letter "
                "case. Add `level_case: keep` if they are two levels, or `level_case: ignore` if "
                "they are one"
            )
        spellings[text] = first
    return texts.map(spellings)


def _evenly_spaced(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _indicators(levels: pd.Series) -> pd.DataFrame:
    """Return a 0/1 column for each level but the first, which the others determine."""
    if not 1 < (count := levels.nunique()) <= _MOST_LEVELS:
        raise ValueError(f"column {levels.name!r} has {count:,} level(s): list it under `ignore`")
    return pd.get_dummies(levels, levels.name, "=", drop_first=True, dtype=np.float64)


def _where(marked: pd.Series) -> str:
    others = f" (the first of {marked.sum():,})" if marked.sum() > 1 else ""
    return f"{_row(marked)}, column {marked.name!r}{others}"


def _row(marked: pd.Series) -> str:
    return f"data row {marked.to_numpy().argmax() + 1}"
