"""Which curves a figure shows, and what it calls them."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd

from ..analysis.curves import CASE, VARIANT
from ..estimators import ESTIMATORS, applicable
from ..method import METHODS
from ..models.model import Model
from ..theory import equator as bands
from ..theory import parity
from . import style

# Gives one of an experiment's tables by its name.
Reader = Callable[[str], pd.DataFrame]

STATUSES = {"left_equator": "left the equator", "stuck": "stuck", "diverged": "diverged"}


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


def cases(rows: pd.DataFrame, *more: str) -> list[tuple[str, pd.DataFrame]]:
    """Split into panels by model, link, k and any of d and n, each with its title."""
    panels = []
    for key, part in groups(rows.sort_index(), [*CASE, *more]):
        title = Model.from_record(part.iloc[0].dropna()).label()
        sizes = [_size(name, value) for name, value in zip(more, key[len(CASE) :], strict=True)]
        panels.append(
            (title + ("\n" if len(sizes) > 1 else ", ") * bool(sizes) + ", ".join(sizes), part)
        )
    return panels


def variant_names(rows: pd.DataFrame, with_estimator: bool = True) -> dict[tuple[str, ...], str]:
    """Name each method, setting and estimator by what tells it from the others in `rows`."""
    keys = VARIANT if with_estimator else VARIANT[:2]
    variants = list(dict.fromkeys(rows[keys].itertuples(index=False, name=None)))
    names = {}
    for method, setting, *estimator in variants:
        siblings = [set(parameters(other[1])) for other in variants if other[0] == method]
        common = {part for part in set.intersection(*siblings) if not part.startswith("start=")}
        words = [pretty(part) for part in parameters(setting) if part not in common]
        words += [estimator_name(name) for name in estimator if name not in ("average", "direct")]
        only_noise = all(word.startswith("noise") for word in words)
        if (
            only_noise
            or any(other[0] != method for other in variants)
            or len(siblings) == 1
            or (estimator and len({other[1] for other in variants}) == 1)
        ):
            words.insert(0, _method_label(method))
        names[method, setting, *estimator] = _short(", ".join(words), 90)
    return names


def parameters(setting: str) -> list[str]:
    """Split a setting into its name=value parts. A formula may hold commas of its own."""
    parts: list[str] = []
    for piece in setting.split(", "):
        if "=" in piece or not parts:
            parts.append(piece)
        else:
            parts[-1] += f", {piece}"
    return [] if setting == "default" else parts


def pretty(part: str) -> str:
    name, _, value = part.partition("=")
    if name == "start":
        return {"theory": "start at m = 1/√d", "random": "random start"}.get(value, part)
    if name == "sampling":
        return {"fresh": "fresh data", "sign_control": "sign control"}.get(value, part)
    name = {"eps": "ε", "lr": "η", "batch_size": "batch"}.get(name, name)
    return f"{name} = {value.replace(' * ', '·')}"


def flags(rows: pd.DataFrame) -> str:
    """Say how many of these runs were not `ok`, and why."""
    runs = rows.drop_duplicates(["seed", "d", "n"])["status"]
    counts = [(int((runs == status).sum()), words) for status, words in STATUSES.items()]
    return ", ".join(
        words if count == len(runs) else f"{count} of {len(runs)} {words}"
        for count, words in counts
        if count
    )


def equator(rows: pd.DataFrame) -> tuple[float, str]:
    """Return the band within which rms overlap counts as the equator, times √d, and its label."""
    band = max(map(bands.band, rows["method"].unique()))
    return band, f"equator, |m| < {band:g}/√d"


def signed(rows: pd.DataFrame) -> bool:
    """Tell whether the overlaps of one panel have a sign."""
    return parity.is_signed(rows["k"].iloc[0])


def shade_equator(axes: Any, rows: pd.DataFrame, signed: bool) -> None:
    band, label = equator(rows)
    band = min(band / rows["d"].iloc[0] ** 0.5, 1)
    axes.axhspan(-band if signed else 0, band, color=style.EQUATOR, zorder=0, label=label)


def footnote(figure: Any) -> None:
    labels = [label for axes in figure.axes for label in axes.get_legend_handles_labels()[1]]
    ticks = [tick.get_text() for axes in figure.axes for tick in axes.get_yticklabels(minor=False)]
    if any("†" in label for label in labels + ticks):
        figure.axes[-1].plot([], [], " ", label="† beyond the paper")


def _method_label(name: str) -> str:
    return (name in METHODS and METHODS[name].label) or name.replace("_", " ")


def _size(key: str, value: Any) -> str:
    if key == "n_formula":
        return "n = " + _short(value.replace(" * ", "·"))
    return f"{key} = {value:,}"


def _short(text: str, longest: int = 36) -> str:
    """Keep users' text short, and out of Matplotlib's mathematics."""
    return (text if len(text) <= longest else text[: longest - 1] + "…").replace("$", r"\$")
