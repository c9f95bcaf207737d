"""Final overlaps over a grid: against d where there are several, or else one row a setting."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure

from ..curves import flags
from ..curves.naming import CASE
from . import labels, looks, style
from .kinds import Wording

_MOST_LINES, _LABEL_LETTERS = 12, 34
_RUN = [*CASE, "method", "setting", "d", "n", "seed"]
_HOLLOW: dict[str, Any] = {"markerfacecolor": "white", "markeredgewidth": 0.8}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    metrics = read("metrics")
    metrics = metrics.assign(overlap=metrics["overlap"].fillna(0))  # a diverged run counts as 0
    rows = labels.chosen(metrics, "average", "direct")
    last = metrics[(metrics["estimator"] == "last") & ~metrics.index.isin(rows.index)]
    rows = labels.marked(labels.named(rows, wording))
    count = rows["curve"].nunique()
    if rows["d"].nunique() >= 3 and count <= _MOST_LINES and not rows["ladder"].any():
        panel = _against_dimension
        figure, panels = style.facets(labels.cases(rows, wording, "n_formula"))
    else:
        parts, panel = labels.cases(rows, wording, "d", "n"), _by_setting
        lines = max(len(textwrap.wrap(name, _LABEL_LETTERS)) for name in rows["curve"].unique())
        height = max(0.8 + (0.1 + 0.14 * lines) * count, 2)
        figure, panels = style.facets(parts, style.columns_for(2.4, 2), height)
    for axes, case in panels:
        iterates = last.merge(case[[*_RUN, "curve"]])
        panel(axes, case, iterates, rows)
        if len(iterates):
            style.key(axes, "last iterate", marker="o", linestyle="", **_HOLLOW)
    return style.finish(figure, rows["curve"].unique())


def _against_dimension(axes: Any, case: pd.DataFrame, last: pd.DataFrame, rows: Any) -> None:
    look = looks.of_curves(rows)
    axes.set_xscale("log")
    looks.lines(axes, case, "d", **look)
    for name, iterates in last.groupby("curve"):
        colour, marker = look["palette"][name], look["markers"][name]
        medians = iterates.groupby("d")["overlap"].median()
        axes.plot(medians, color=colour, marker=marker, linewidth=0.4, **_HOLLOW)
    looks.rings(axes, case, "d")
    d = np.geomspace(case["d"].min(), case["d"].max())
    axes.fill_between(d, *looks.equator_band(case, d), **looks.EQUATOR)
    style.ticks_at(axes, case["d"])
    axes.set(xlabel="dimension d", ylabel="overlap with θ*", ylim=(None, 1.04))


def _by_setting(axes: Any, case: pd.DataFrame, last: pd.DataFrame, rows: Any) -> None:
    names = list(rows["curve"].unique())
    marks = looks.of_methods(rows["method"].unique())
    for part, face in ((last, _HOLLOW), (case, {})):
        for (method,), own in labels.groups(part, ["method"]):
            colour, marker = marks[method]
            look = {"color": colour, "marker": marker, "markersize": 4.5, "linewidth": 1, **face}
            # A hollow marker's range would run into the filled one's.
            spread = {"estimator": "median", "errorbar": None if face else ("pi", 100)}
            sns.pointplot(
                own, x="overlap", y="curve", order=names, ls="", ax=axes, **spread, **look
            )
    flagged = case[flags.any_raised(case)]
    looks.ring(axes, flagged["overlap"], list(map(names.index, flagged["curve"])))
    axes.axvspan(*looks.equator_band(case, case["d"].iloc[0]), **looks.EQUATOR)
    axes.set_yticks(range(len(names)), [textwrap.fill(name, _LABEL_LETTERS) for name in names])
    axes.tick_params(labelleft=axes.get_subplotspec().is_first_col())
    axes.set(xlabel="overlap with θ*", ylabel="", ylim=(len(names) - 0.5, -0.5))
    axes.set_xlim(right=1.06)
