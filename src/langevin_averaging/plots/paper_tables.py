"""One experiment's exponents and thresholds, as tables that go into a paper."""

import json
from collections.abc import Mapping
from string import ascii_lowercase
from typing import Any

import pandas as pd

from ..curves import flags
from ..curves.naming import CASE, KEYS, VARIANT, together
from ..method import METHODS
from ..theory import parity
from . import labels, latex, names, slopes
from .kinds import Wording

_OPEN = "An end marked ? is open: the sample sizes or the seeds that ran do not bound it."
_CENSORED = "Censored: $n^*$ lies outside the sample sizes that ran, and the nearest is given."
_LEFT_OUT = "The fit leaves out each $d$ whose $n^*$ lies outside the sample sizes that ran."
_TWO_POINTS = "The fit has two values of $d$ only."
_NO_FIT = "No fit: $n^*$ was found at fewer than two values of $d$."
_PLATEAU = "The mean squared overlap levels off near or below the level, so $n^*$ means little."
_WRONG_PARITY = "This estimator has the wrong parity for $k$."
_FLAGGED = {
    "stuck": "Runs that stuck near a single sample.",
    "left_equator": "Runs whose iterate left the equator.",
    "diverged": "Runs that diverged, which count as overlap 0.",
    "over_budget": "Runs that spent more gradients than their budget.",
}
_ORDERS = {1: "first_order", 2: "second_order"}
_INTERVAL = r"95\% interval"
_MARKS = "marks"  # a row's notes, which are no column
_ALIGNMENT = {"method": "l", "setting": "l", "estimator": "l"}


class PaperTables:
    """The tables of an experiment with these metrics, whose `legend` names some methods."""

    def __init__(self, metrics: pd.DataFrame, legend: Mapping[str, str] | None) -> None:
        self._runs = metrics.query("ladder")
        # A user's method does not get the label of one of ours.
        own = metrics["method"][metrics["function"].notna()].unique()
        self._legend = {name: name for name in own if name in METHODS} | dict(legend or {})

    def exponents(self, exponents: pd.DataFrame) -> str:
        # The stored rows with a caveat come last, apart from their method's others.
        shown = flags.recounted(_shown(exponents), self._runs, [*CASE, *VARIANT])
        shown = pd.concat([rows for _, rows in labels.groups(shown, ["method"])] or [shown])
        note = r"The exponent is the slope of $\log n^*$ on $\log d$."
        return self._table(shown, list(map(_of_exponent, shown.itertuples())), "exponent", note)

    def thresholds(self, thresholds: pd.DataFrame) -> str:
        shown = flags.recounted(_shown(thresholds), self._runs, [*CASE, *VARIANT, "d"])
        level = thresholds["level"].iloc[0]
        note = f"$n^*$ is the sample size at which the mean squared overlap reaches {level:g}."
        return self._table(shown, list(map(_of_threshold, shown.itertuples())), "$n^*$", note)

    def _table(
        self, rows: pd.DataFrame, numbers: list[dict[str, Any]], marked: str, definition: str
    ) -> str:
        """Put each curve's names before its numbers, and its marks on the column `marked`."""
        if rows.empty:
            return "% No curve is shown.\n"
        rows = rows.reset_index(drop=True)
        settings, shared = self._settings(rows)
        estimators = rows["estimator"].map(lambda name: _ours(names.of_estimator(name)))
        usual = rows["estimator"].isin(["average", "direct"])
        curves = pd.DataFrame({"method": rows["method"].map(self._method), "setting": settings})
        curves["estimator"] = estimators.mask(usual.all() | (rows["estimator"] == "direct"), "")

        values = pd.DataFrame(numbers)
        raised = [
            {note: row[flag] for flag, note in _FLAGGED.items() if row[flag]}
            for _, row in rows.iterrows()
        ]
        marks = values.pop(_MARKS) + pd.Series(map(list, raised))
        letters = dict(zip(marks.explode().dropna().unique(), ascii_lowercase, strict=False))
        values[marked] += [_mark(sorted(letters[note] for note in notes)) for notes in marks]
        values["flagged runs"] = [
            ", ".join(f"{count}/{runs}{_mark([letters[note]])}" for note, count in own.items())
            for own, runs in zip(raised, rows["runs"], strict=True)
        ]
        cells = pd.concat([curves, values], axis="columns")
        cells = cells.loc[:, (cells != "").any()]

        cases = labels.cases(rows, Wording())
        sections: dict[str, list[Any]] = {}
        for title, case in cases:
            heading = _heading(title, case["link"].iloc[0]) if len(cases) > 1 else ""
            sections.setdefault(heading, []).extend(cells.loc[case.index].to_numpy().tolist())
        if len(cases) == 1:
            definition += f" Model: {_heading(cases[0][0], rows['link'].iloc[0])}."
        notes = [f"{_mark([letter])}{note}" for note, letter in letters.items()]
        columns = {name: _ALIGNMENT.get(name, "r") for name in cells.columns}
        naming = len(cells.columns.intersection(curves.columns))
        return latex.table(columns, sections, [definition, *shared, *notes], naming)

    def _method(self, name: str) -> str:
        own = self._legend.get(name)
        return latex.text(own) if own else _ours(names.of_method(name))

    def _settings(self, rows: pd.DataFrame) -> tuple[pd.Series, list[str]]:
        """Return the keys that tell a method's rows apart, and notes with the shared ones."""
        settings, notes = pd.Series("", rows.index), []
        for (method,), own in labels.groups(rows, ["method"]):
            pairs = [list(map(json.loads, pair)) for pair in own[KEYS].to_numpy()]
            taken = {name for of_method, _ in pairs for name in of_method}
            given = [together(of_method, of_model, taken) for of_method, of_model in pairs]
            worded = [[_key(*item) for item in keys.items()] for keys in given]
            shared = [key for key in worded[0] if all(key in keys for keys in worded)]
            settings[own.index] = [", ".join(k for k in keys if k not in shared) for keys in worded]
            if shared:
                notes.append(f"{self._method(method)}: {', '.join(shared)}.")
        return settings, notes


def _heading(title: str, link: Any) -> str:
    """Set a title's link as mathematics, if it is a formula."""
    if pd.isna(link) or not (math := latex.formula(link)) or f", {link}" not in title:
        return latex.text(title)
    before, _, after = title.partition(f", {link}")
    return f"{latex.text(before)}, {math}{latex.text(after)}"


def _shown(rows: pd.DataFrame) -> pd.DataFrame:
    """Keep what the figures show. `average` is one of the two orders, which is not repeated."""
    rows = labels.chosen(labels.tuned_alone(rows), "average", "direct")
    repeats = pd.Series(False, rows.index)
    for _, own in labels.groups(rows, [*CASE, "method", *KEYS]):
        k = own["k"].iloc[0]
        if pd.notna(k) and (own["estimator"] == "average").any():
            repeats[own.index] = own["estimator"] == _ORDERS[parity.moment_order(int(k))]
    return rows[~repeats]


def _ours(name: str) -> str:
    """Our dagger for what is beyond the paper would mean nothing in another paper."""
    return latex.text(name.removesuffix("†"))


def _key(key: str, value: str) -> str:
    math = latex.formula(value)
    if math is None:
        return latex.text(names.of_key(key, value))
    return f"{latex.text(names.of_key_alone(key))}~=~{math}"


def _of_exponent(row: Any) -> dict[str, Any]:
    fitted = pd.notna(row.exponent)
    applies = {
        _NO_FIT: not fitted,
        _TWO_POINTS: row.dimensions == 2,
        _LEFT_OUT: fitted and row.censored_dimensions > 0,
        _OPEN: fitted and pd.isna(row.low + row.high),
        _PLATEAU: pd.notna(row.caveat) and row.caveat == "plateau at some d",
        _WRONG_PARITY: pd.notna(row.caveat) and row.caveat == "wrong parity for k",
    }
    slope, low, high = slopes.digits(row)
    return {
        "$d$": f"{_count(row.d_min)}--{_count(row.d_max)}" if fitted else "",
        "exponent": f"${slope}$" if fitted else "--",
        _INTERVAL: _interval(low, high) if fitted else "",
        "theory": f"${row.theory:g}$" if pd.notna(row.theory) else "",
        _MARKS: [note for note in applies if applies[note]],
    }


def _of_threshold(row: Any) -> dict[str, Any]:
    if not row.censored:
        value, marks = _size(row.n_star), [_OPEN] if pd.isna(row.low + row.high) else []
    elif row.censored_because == "never crosses":
        value, marks = f"{{>}}\\,{_size(row.n_max)}", [_CENSORED]
    else:
        value, marks = f"{{<}}\\,{_size(row.n_min)}", [_CENSORED]
    if pd.notna(getattr(row, "plateau", None)):  # releases up to 0.4.0 have no such column
        marks.append(_PLATEAU)
    ends = ("?" if pd.isna(end) else _size(end) for end in (row.low, row.high))
    return {
        "$d$": _count(row.d),
        "$n^*$": f"${value}$",
        _INTERVAL: "" if row.censored else _interval(*ends),
        "predicted": f"${_size(row.predicted)}$" if pd.notna(row.predicted) else "",
        "seeds": str(row.seeds),
        _MARKS: marks,
    }


def _interval(low: str, high: str) -> str:
    return f"$[{low},\\ {high}]$".replace("?", "{?}")


def _count(number: float) -> str:
    return f"{number:,.0f}".replace(",", r"\,")


def _size(n: float) -> str:
    """Spell a sample size to three digits, for math mode."""
    digits, power = f"{n:.2e}".split("e")
    if int(power) >= 6:
        return rf"{digits} \cdot 10^{{{int(power)}}}\,"  # a mark must not join the power
    return _count(float(f"{n:.3g}")) if n >= 100 else f"{n:.3g}"


def _mark(letters: list[str]) -> str:
    return rf"\textsuperscript{{{','.join(letters)}}}" if letters else ""
