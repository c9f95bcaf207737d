"""A ladder's further views: overlap² against n."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..curves.naming import CASE, VARIANT
from . import labels, looks, slopes, style
from .kinds import Wording
from .scaling import level_of, with_squares


def overlap(read: labels.Reader, wording: Wording) -> Figure:
    """Draw a panel for each method and setting."""
    rows = with_squares(read, wording).query("ladder")
    return _by_dimension(
        rows.assign(x=rows["n"], axis="samples n"), wording, level_of(read("thresholds"))
    )


def collapse(read: labels.Reader, wording: Wording) -> Figure:
    """Divide n by the theory's power of d, so that the lines should meet.

    A fitted exponent makes their crossings meet by construction, so it is named as such.
    """
    fits = read("exponents")
    caveats = (", " + fits["caveat"]).fillna("") if "caveat" in fits else ""
    slope = pd.Series([slopes.with_margin(fit) for fit in fits.itertuples()], fits.index)
    fitted = "dᵃ, fitted a = " + slope + caveats
    names = fits["theory"].map(labels.power_of_d).where(fits["theory"].notna(), fitted)
    powers = fits[[*CASE, *VARIANT]].assign(
        **{"power of d": fits["theory"].fillna(fits["exponent"]), "axis": "n / " + names}
    )
    rows = (
        with_squares(read, wording)
        .query("ladder")
        .merge(powers.dropna(subset="power of d"), on=[*CASE, *VARIANT], suffixes=(" key", ""))
    )
    if rows.empty:
        return style.note("None of these curves has an exponent.")
    rows["x"] = rows["n"] / rows["d"] ** rows["power of d"]
    return _by_dimension(rows, wording, level_of(read("thresholds")))


def methods(read: labels.Reader, wording: Wording) -> Figure:
    """Draw the methods side by side, at the greatest d that most of them share."""
    rows = labels.marked(with_squares(read, wording))  # a method at a fixed n is a point
    look, level = looks.of_curves(rows), level_of(read("thresholds"))
    figure, panels = style.facets(labels.cases(rows, wording))
    for axes, case in panels:
        present = case.groupby("d")["curve"].nunique()
        d = present[present == present.max()].index.max()
        _means(axes, case[case["d"] == d], "n", level, **look)
        looks.rings(axes, case[case["d"] == d], "n", "square", "mean")
        axes.set(title=f"{axes.get_title()}, d = {d}", xlabel="samples n")
    return style.finish(figure, rows["curve"].unique())


def _by_dimension(rows: pd.DataFrame, wording: Wording, level: float) -> Figure:
    """Draw a line for each d, against the column `x`, whose label is `axis`."""
    names = [f"d = {d}" for d in sorted(rows["d"].unique())]
    palette = dict(zip(names, looks.shades(len(names)), strict=True))
    rows = rows.assign(line=rows["d"].map("d = {}".format))
    parts = labels.split(labels.cases(rows, wording), "curve")
    parts = [(title + labels.mark(part), part) for title, part in parts]
    figure, panels = style.facets(parts, style.columns_for(1.75, 4))
    for axes, part in panels:
        marker = looks.of_method(part["method"].iloc[0])[1]
        _means(axes, part, "x", level, hue="line", palette=palette, marker=marker, markersize=2.5)
        axes.set_xlabel(part["axis"].iloc[0].replace(", ", ",\n"))
    return style.finish(figure, names)


def _means(axes: Any, rows: pd.DataFrame, x: str, level: float, **look: Any) -> None:
    looks.lines(axes, rows, x, "square", estimator="mean", errorbar="se", **look)
    axes.axhline(level, zorder=0, **style.GUIDE)
    subspaces = not rows["square"].equals(rows["overlap"].fillna(0) ** 2)
    name = "mean least overlap²" if subspaces else "mean overlap²"
    axes.set(xscale="log", ylim=(0, 1.03))
    style.label_y(axes, name)
