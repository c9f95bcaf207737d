"""Final overlaps over a grid: against d where there are several, or else one row a setting."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..analysis.curves import VARIANT
from . import labels, style

_MOST_LINES = 12


def draw(read: labels.Reader) -> Figure:
    metrics = read("metrics")
    metrics = metrics.assign(overlap=metrics["overlap"].fillna(0))  # a diverged run counts as 0
    shown = labels.chosen(metrics, "average", "direct")
    iterates = metrics[(metrics["estimator"] == "last") & ~metrics.index.isin(shown.index)]
    names = labels.variant_names(shown)
    against_d = shown["d"].nunique() >= 3 and len(names) <= _MOST_LINES
    if against_d and not shown["ladder"].any():
        figure = _against_dimension(shown, iterates, names)
    else:
        figure = _by_setting(shown, iterates, names)
    labels.footnote(figure)
    style.legend_below(figure)
    return figure


def _iterates_of(curve: pd.DataFrame, iterates: pd.DataFrame) -> pd.DataFrame:
    run = ["model", "link", "k", "method", "setting", "d", "n", "seed"]
    return iterates.merge(curve[run], on=run)


def _against_dimension(shown: pd.DataFrame, iterates: pd.DataFrame, names: dict) -> Figure:
    cases = labels.cases(shown, "n_formula")
    figure, panels = style.panels(len(cases), width=3.9)
    for axes, (title, case) in zip(panels, cases, strict=True):
        for key, curve in labels.groups(case, VARIANT):
            look = style.series(list(names).index(key))
            medians = curve.groupby("d")["overlap"].median()
            axes.plot(medians, **look, label=names[key])
            flagged = medians[(curve["status"] != "ok").groupby(curve["d"]).any()]
            _ring(axes, flagged.index, flagged)
            if len(own := _iterates_of(curve, iterates)):
                hollow = {"markerfacecolor": "white", "linestyle": ":"}
                axes.plot(own.groupby("d")["overlap"].median(), **look, **hollow)
                axes.plot([], [], "o", color="black", **hollow, label="the run's last iterate")
        band, label = labels.equator(case)
        d = np.geomspace(case["d"].min(), case["d"].max())
        low = -band / d**0.5 if labels.signed(case) else 0
        axes.fill_between(d, low, band / d**0.5, color=style.EQUATOR, zorder=0, label=label)
        style.log_axis(axes, case["d"])
        axes.set(title=title.replace(", n =", "\nn ="), xlabel="dimension d")
        axes.set(ylabel="median overlap with θ*", ylim=(None, 1.03))
    return figure


def _by_setting(shown: pd.DataFrame, iterates: pd.DataFrame, names: dict) -> Figure:
    cases = labels.cases(shown, "d", "n")
    longest = max(map(len, names.values()))
    figure, panels = style.panels(len(cases), width=3.0, height=1.1 + 0.27 * len(names))
    figure.set_figwidth(figure.get_figwidth() + 0.07 * longest)
    for axes, (title, case) in zip(panels, cases, strict=True):
        for key, curve in labels.groups(case, VARIANT):
            row = list(names).index(key)
            _dots(axes, curve, row - 0.12, style.COLOURS[0], "o", "estimate: median over seeds")
            flagged = curve[curve["status"] != "ok"]
            _ring(axes, flagged["overlap"], [row - 0.12] * len(flagged))
            if len(own := _iterates_of(curve, iterates)):
                _dots(axes, own, row + 0.18, style.COLOURS[1], "s", "the run's last iterate")
        band, label = labels.equator(case)
        band, signed = min(band / case["d"].iloc[0] ** 0.5, 1), labels.signed(case)
        axes.axvspan(-band if signed else 0, band, color=style.EQUATOR, zorder=0, label=label)
        axes.set_yticks(range(len(names)), list(names.values()))
        axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())
        axes.set(title=title, xlabel="overlap m with θ*", ylim=(len(names) - 0.4, -0.6))
        axes.set_xlim(right=1.05)
    return figure


def _dots(axes: Any, curve: pd.DataFrame, y: float, colour: str, marker: str, label: str) -> None:
    face = colour if marker == "o" else "white"
    axes.plot(curve["overlap"], [y] * len(curve), "|", color=colour, markersize=5, alpha=0.7)
    axes.plot(curve["overlap"].median(), y, marker, color=colour, mfc=face, ms=6, label=label)
    if len(curve) > 1:
        axes.plot([], [], "|", color="black", markersize=5, label="one seed")


def _ring(axes: Any, x: Any, y: Any) -> None:
    if len(x):
        label = "a run left the equator, stuck or diverged"
        axes.plot(x, y, "o", color="black", mfc="none", markersize=10, mew=0.8, label=label)
