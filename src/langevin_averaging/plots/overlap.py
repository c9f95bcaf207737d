"""A ladder's overlap² against n, with a panel for each method and setting."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from . import labels, looks, style
from .scaling import squares


def draw(read: labels.Reader) -> Figure:
    rows = squares(read).query("ladder")
    return by_dimension(rows.assign(x=rows["n"], axis="samples n"))


def by_dimension(rows: pd.DataFrame) -> Figure:
    """Draw a line for each d, against the column `x`, whose label is `axis`."""
    names = [f"d = {d}" for d in sorted(rows["d"].unique())]
    palette = dict(zip(names, looks.shades(len(names)), strict=True))
    rows = rows.assign(
        panel=rows["panel"] + "\n" + rows["curve"], line=rows["d"].map("d = {}".format)
    )
    figure, panels = style.facets(rows, style.columns_for(1.75, 4))
    for axes, part in panels:
        marker = looks.of_method(part["method"].iloc[0])[1]
        means(axes, part, "x", hue="line", palette=palette, marker=marker, markersize=2.5)
        axes.set_xlabel(part["axis"].iloc[0])
    if rows["curve"].str.contains("†").any():
        style.key(figure.axes[-1], "† beyond the paper", linestyle="")
    return style.finish(figure, names)


def means(axes: Any, rows: pd.DataFrame, x: str, **look: Any) -> None:
    looks.lines(axes, rows, x, "square", estimator="mean", errorbar="se", **look)
    axes.axhline(0.5, zorder=0, **style.GUIDE)
    axes.set(
        xscale="log", ylim=(0, 1.03), ylabel="mean overlap²" * axes.get_subplotspec().is_first_col()
    )
