"""A ladder's main figure: the threshold n* against d, or against a key."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.path import Path

from ..curves import flags
from ..curves.naming import CASE, KEYS, LEVEL, VARIANT, from_column, squares, with_keys
from ..helpers.formula import Formula
from ..theory import gap
from . import labels, looks, names, slopes, style
from .kinds import Wording

_FLOOR: dict[str, Any] = {"color": "0.45", "linewidth": 0.8, "linestyle": "-.", "label": "floor†"}
_THEORY: dict[str, Any] = style.GUIDE | {"linestyle": ":", "label": "theory's slope"}
_ARROW = np.array([(0, 0), (0, 1), (-0.3, 0.6), (0, 1), (0.3, 0.6), (0, 1)])
# Where a threshold lies beyond an end of the ladder, an arrow starts at that end.
CENSORED = {"never crosses": ("n_max", Path(_ARROW)), "starts above": ("n_min", Path(-_ARROW))}
ARROWS: dict[str, Any] = {"linestyle": "", "mfc": "none", "markersize": 16, "clip_on": False}
_HEIGHTS = ["n_star", "low", "high", "n_min", "n_max", "predicted"]
_MOST_GUIDED = 3  # curves in a panel, above which the theory's slopes would be clutter
_MOST_NAMED, _MOST_LETTERS = 10, 200  # of the curves whose names fit beside a panel
_CURVE = [*CASE, *VARIANT]


def draw(read: labels.Reader, wording: Wording) -> Figure:
    runs = labels.chosen(read("metrics"), "average", "direct").query("ladder")
    key = wording.against or _listed(runs)
    points = runs.groupby([*_CURVE, "d"], dropna=False)
    shown = runs.assign(x=points[key].transform("median")).drop_duplicates([*_CURVE, "d"])
    thresholds = shown.filter([*_CURVE, "d", "x", "function"]).merge(read("thresholds"))
    thresholds = flags.recounted(thresholds, runs, [*_CURVE, "d"])  # older tables lack the counts
    if key == "d":
        return against_d(thresholds, read("exponents"), wording)
    return _against_key(thresholds, key, wording)


def against_d(thresholds: pd.DataFrame, exponents: pd.DataFrame, wording: Wording) -> Figure:
    """Draw every row of `thresholds`, within `style.page`."""
    return with_slopes(with_fits(thresholds, exponents), wording, "samples n*", samples=True)


def with_fits(thresholds: pd.DataFrame, exponents: pd.DataFrame, *sizes: str) -> pd.DataFrame:
    """Add to each threshold its curve's `exponent`, that exponent's interval, and the theory's."""
    fits = exponents.filter([*_CURVE, *sizes, "exponent", "low", "high", "theory"])
    on = [*_CURVE, *sizes]
    return with_keys(thresholds).merge(fits, how="left", on=on, suffixes=("", "_exponent"))


def with_slopes(
    rows: pd.DataFrame, wording: Wording, quantity: str, *sizes: str, samples: bool = False
) -> Figure:
    """Draw thresholds against d, each curve with its `exponent`. Only `samples` have a floor."""
    lazy = rows["model_keys"].map(lambda keys: from_column(keys).get("lazy") == "true")
    rows = rows.assign(lazy=lazy)
    rows = labels.named(rows, wording, hidden_of_method=["lazy"], hidden_of_model=["lazy"])
    rows = labels.marked(rows)
    figure, panels = _panels(rows.assign(x=rows["d"]), wording, quantity, *sizes)
    look, curves = looks.of_curves(rows), rows["curve"].unique()
    few = len(curves) <= _MOST_NAMED and sum(map(len, curves)) <= _MOST_LETTERS
    beside = len(panels) == 1 and style.columns_for(2.4, 2) > 1 and few
    for axes, case in panels:
        for (_, is_lazy), curve in labels.groups(case, ["curve", "lazy"]):
            line = looks.of_line(look, curve) | ({"mfc": "white"} if is_lazy else {})
            _curve(axes, curve, line)
            if case["curve"].nunique() <= _MOST_GUIDED:
                _theory(axes, curve)
        if case["lazy"].any():
            style.key(axes, "hollow: lazy data", marker="o", mfc="white", linestyle="")
        if samples:
            _floor(axes, case)
        style.ticks_at(axes, case["d"])
        axes.set_xlabel("dimension d")
        _name_ends(axes, case, look, beside)
    if beside:  # the panel is then off the figure's centre, and a long title would stick out
        panels[0][0].title.set(x=0, horizontalalignment="left")
    else:
        _name_in_legend(figure, rows, look)
    return style.finish(figure, curves)


def _against_key(rows: pd.DataFrame, key: str, wording: Wording) -> Figure:
    rows = labels.named(rows, wording, hidden_of_method=[key], hidden_of_model=[key])
    several = rows["d"].nunique() > 1
    if several:
        for column in ("curve", "varied"):
            rows[column] += rows["d"].map(", d = {}".format)
    rows = labels.marked(rows)
    figure, panels = _panels(rows, wording, "samples n*", *([] if several else ["d"]))
    look, values = looks.of_curves(rows), rows["x"].dropna()
    for axes, case in panels:
        for _, curve in labels.groups(case, ["curve"]):
            line = looks.of_line(look, curve)
            if curve["x"].isna().all():  # a method without this key is a level line
                curve = pd.concat(curve.assign(x=end) for end in (values.min(), values.max()))
                line["marker"] = ""
            _curve(axes, curve, line)
        if values.max() > 20 * values.min() > 0:
            style.ticks_at(axes, values)
        axes.set_xlabel(names.of_key_alone(key))
    _name_in_legend(figure, rows, look)
    return style.finish(figure, rows["curve"].unique())


def level_of(thresholds: pd.DataFrame) -> float:
    return next(iter(thresholds.get("level", [LEVEL])))  # earlier releases have no such column


def with_squares(read: labels.Reader, wording: Wording) -> pd.DataFrame:
    """Return the runs that a ladder's figures show, with overlap², which is 0 if one diverged."""
    rows = labels.named(labels.chosen(read("metrics"), "average", "direct"), wording)
    return rows.assign(square=squares(rows))


def _listed(runs: pd.DataFrame) -> str:
    """Return d, or at a single d the first numeric key to which the config gives a list."""
    if runs["d"].nunique() > 1:
        return "d"
    numeric = runs.select_dtypes("number")
    for _, own in labels.groups(runs, [*CASE, "method"]):
        for column in KEYS:
            texts = pd.DataFrame(map(from_column, own[column].unique()))
            for key in texts.columns.intersection(numeric.columns):
                if texts[key].nunique(dropna=False) > 1 and own[key].nunique() > 1:
                    return key
    return "d"


def divided(rows: pd.DataFrame, power: Any) -> pd.DataFrame:
    """Divide thresholds by a power of d, which is kept as the column `per`."""
    heights = rows.reindex(columns=_HEIGHTS).astype(float)  # the first release predicted none
    return rows.assign(per=power, **heights.div(rows["d"].astype(float) ** power, axis="index"))


def _panels(
    rows: pd.DataFrame, wording: Wording, quantity: str, *sizes: str
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """Return the panels with their y axes, and their rows in the order of `x`, divided by `per`."""
    power = Formula(str(wording.per or 0), ["k"])(k=rows["k"].astype(float))
    if not np.isfinite(power).all():
        raise ValueError(f"per is {wording.per}, which is no number at some k of these models")
    rows = divided(rows, power)
    parts = labels.cases(rows, wording, *sizes)
    figure, panels = style.facets(parts, style.columns_for(2.4, 2))
    for axes, case in panels:
        axes.set_yscale("log")
        over = f" / {labels.power_of_d(case['per'].iloc[0])}" if case["per"].any() else ""
        text = f"{quantity}{over}, for overlap² = {level_of(rows):g}"
        if rows["per"].nunique() > 1:
            axes.set_ylabel(text)
        else:
            style.label_y(axes, text)
    return figure, [(axes, case.sort_values("x", kind="stable")) for axes, case in panels]


def _curve(axes: Any, curve: pd.DataFrame, line: dict[str, Any]) -> None:
    """Join the points. A fitted line would hide where they bend."""
    axes.plot(curve["x"], curve["n_star"], **line)
    intervals(axes, curve, line["color"], "x")
    flagged = curve[flags.any_raised(curve)].dropna(subset="n_star")
    looks.ring(axes, flagged["x"], flagged["n_star"], line["color"])
    if curve["predicted"].count() > 1:
        name = f"predicted {curve['method'].iloc[0]}"
        looks.prediction(axes, curve["x"], curve["predicted"], line["color"], gid=name)


def intervals(axes: Any, curve: pd.DataFrame, colour: Any, x: str = "d") -> None:
    """Draw one curve's 95% intervals, and an arrow for each censored threshold."""
    known = curve[~curve["censored"] & (curve["seeds"] > 1)]
    for end, edge in (("low", "n_min"), ("high", "n_max")):
        dashes = np.where(known[end].isna(), ":", "-").tolist() or "-"
        reach = known[end].fillna(known[edge])
        axes.vlines(known[x], known["n_star"], reach, [colour], dashes, linewidth=0.6)
    for reason, (end, marker) in CENSORED.items():
        if len(part := curve[curve["censored_because"].isin([reason])]):
            axes.plot(part[x], part[end], color=colour, marker=marker, **ARROWS)


def _floor(axes: Any, case: pd.DataFrame) -> None:
    first, last = case.iloc[0], case.iloc[-1]
    if first["model"] == "tensor_pca" and first["k"] >= gap.LEAST_ORDER:
        ends = [int(first["d"]), int(last["d"])]
        heights = [gap.floor(d, int(first["k"])) / d ** first["per"] for d in ends]
        axes.plot(ends, heights, **_FLOOR)


def _theory(axes: Any, curve: pd.DataFrame) -> None:
    """Draw the theory's slope through the middle of a curve that has no prediction."""
    known = curve.dropna(subset=["n_star", "theory"])
    if len(known) > 1 and curve["predicted"].isna().all():
        middle = np.exp(np.log(known[["d", "n_star"]].astype(float)).mean())
        heights = middle["n_star"] * (known["d"] / middle["d"]) ** (known["theory"] - known["per"])
        axes.plot(known["d"], heights, zorder=1, **_THEORY)


def _name_ends(axes: Any, case: pd.DataFrame, look: dict[str, Any], with_names: bool) -> None:
    """Write each curve's slope as drawn. Of a lazy and a stored line, take the longer."""
    ends = []
    for (name,), curve in labels.groups(case, ["curve"]):
        known = curve.dropna(subset="n_star")
        last = (known if len(known) else curve).iloc[-1]
        bound = CENSORED[last["censored_because"]][0] if known.empty else "n_star"
        fit = last[["exponent", "low_exponent", "high_exponent"]] - last["per"]
        fit.index = ["exponent", "low", "high"]
        words = [slopes.with_margin(fit)] if pd.notna(fit.exponent) else []
        if text := " ".join([*words, name] if with_names else words):
            if style.columns_for(2.4, 2) == 1:  # a narrow page has more height to spare than width
                text = text.replace("±", "\n±")
            ends.append(((last["d"], last[bound]), text, look["palette"][name]))
    style.name_ends(axes, ends, "slope" if case["exponent"].notna().any() else "")


def _name_in_legend(figure: Figure, rows: pd.DataFrame, look: dict[str, Any]) -> None:
    for (name,), curve in labels.groups(rows, ["curve"]):
        style.key(figure.axes[0], name, **looks.of_line(look, curve))
