"""Which curves a figure shows, and what it calls them."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ..analysis.curves import CASE
from ..estimators import ESTIMATORS, applicable
from ..method import METHODS
from ..models.model import Model
from . import style

# Gives one of an experiment's tables by its name.
Reader = Callable[[str], pd.DataFrame]


def chosen(rows: pd.DataFrame, *defaults: str) -> pd.DataFrame:
    """Keep the estimators that the config picked, or `defaults` where it left them all in."""
    picked = rows["chosen"] if "chosen" in rows else _some_left_out(rows)
    return rows[picked | rows["estimator"].isin(defaults)]


def _some_left_out(rows: pd.DataFrame) -> pd.Series:
    """Stand in for the column `chosen`, which thresholds and exponents do not have."""
    picked = pd.Series(False, rows.index)
    for (_, method, _), part in groups(rows, ["experiment", "method", "setting"]):
        everything = applicable(getattr(METHODS.get(method), "has_drift", False))
        picked[part.index] = not set(everything) <= set(part["estimator"])
    return picked


def estimator_name(name: str) -> str:
    return (ESTIMATORS[name].label or "time average") if name in ESTIMATORS else name


def groups(rows: pd.DataFrame, keys: list[str]) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Group in the config's order. A tensor's link is null, and is a key like any other."""
    return iter(rows.groupby(keys, dropna=False, sort=False))


def named(rows: pd.DataFrame, *sizes: str) -> pd.DataFrame:
    """Add `panel` (the model, link and k, with any of d and n), `curve`, and its `varied` keys."""
    rows = rows.sort_index()
    varied = _varied(rows)
    rows = rows.assign(
        varied=[varied[key] for key in zip(rows["method"], rows["setting"], strict=True)]
    )
    panel = pd.Series("", rows.index)
    for key, part in groups(rows, [*CASE, *sizes]):
        title = Model.from_record(part.iloc[0].dropna()).label()
        given = ", ".join(map(_size, sizes, key[len(CASE) :]))
        panel[part.index] = f"{title}\n{given}".strip()
    variants = list(rows[["method", "varied", "estimator"]].itertuples(index=False, name=None))
    names = _names(list(dict.fromkeys(variants)))
    return rows.assign(panel=panel, curve=[names[variant] for variant in variants])


def _varied(rows: pd.DataFrame) -> dict[tuple[str, str], str]:
    """Reduce each method's settings to the keys that differ for some one model, link and k."""
    reduced = {}
    for (method,), own in groups(rows.drop_duplicates([*CASE, "method", "setting"]), ["method"]):
        keys = {"start"}
        for _, case in groups(own, CASE):
            parts = [set(parameters(setting)) for setting in case["setting"]]
            keys |= {part.split("=")[0] for part in set.union(*parts) - set.intersection(*parts)}
        usual = {key.name: METHODS[method].default(key) for key in _keys_of(method)}
        for setting in own["setting"]:
            given = dict(part.partition("=")[::2] for part in parameters(setting))
            # A default number is named too. A default word, such as `auto`, goes without saying.
            given |= {k: v for k, v in usual.items() if k not in given and type(v) in (int, float)}
            kept = [pretty(f"{name}={value}") for name, value in given.items() if name in keys]
            reduced[method, setting] = ", ".join(kept)
    return reduced


def _keys_of(method: str) -> tuple[Any, ...]:
    return METHODS[method].keys if method in METHODS else ()


def _names(variants: list[tuple[str, str, str]]) -> dict[tuple[str, str, str], str]:
    """Name each method, setting and estimator by what tells it from the others."""
    methods, settings, _ = map(set, zip(*variants, strict=True)) if variants else ((), (), ())
    names = {}
    for method, setting, estimator in variants:
        words = [setting, estimator_name(estimator) * (estimator not in ("average", "direct"))]
        if len(methods) > 1 or len(settings) == 1 or not setting or setting.startswith("noise"):
            words.insert(0, method_label(method))
        names[method, setting, estimator] = ", ".join(filter(None, words))
    return names


def parameters(setting: str) -> list[str]:
    """Split a setting into its name=value parts. A formula may hold commas of its own."""
    parts: list[str] = []
    for piece in setting.split(", "):
        if "=" in piece or not parts:
            parts.append(piece)
        else:
            parts[-1] += f", {piece}"
    return [] if setting in ("default", "") else parts


def pretty(part: str) -> str:
    name, _, value = part.partition("=")
    if name == "start":
        return {"theory": "start at overlap 1/√d", "random": "random start"}.get(value, part)
    if name == "sampling":
        return {"fresh": "fresh data", "sign_control": "sign control"}.get(value, part)
    name = {"eps": "ε", "lr": "η", "batch_size": "batch"}.get(name, name)
    return f"{name} = {value.replace(' * ', '·')}"


def flags(statuses: pd.Series) -> str:
    """Say how many of some runs were not `ok`, and why."""
    counts = statuses[statuses != "ok"].value_counts()
    return ", ".join(
        f"{count} of {len(statuses)} " * (len(statuses) > 1) + status.replace("_", " the ")
        for status, count in counts.items()
    )


def finish(figure: Any, rows: pd.DataFrame) -> Any:
    """Finish a figure of the curves in `rows`."""
    if rows["curve"].str.contains("†").any():
        style.key(figure.axes[-1], "† beyond the paper", linestyle="")
    return style.finish(figure, rows["curve"].unique())


def power_of_d(exponent: float) -> str:
    return "d" + {1.0: "", 2.0: "²", 3.0: "³", 4.0: "⁴"}.get(exponent, f"^{exponent:g}")


def method_label(name: str) -> str:
    return (name in METHODS and METHODS[name].label) or name.replace("_", " ")


def _size(key: str, value: Any) -> str:
    if key == "n_formula":
        return "n = " + value.replace(" * ", "·")
    return f"{key} = {value:,}"
