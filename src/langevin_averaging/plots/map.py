"""Overlap over ε and T. A run's checkpoints give every shorter T at no cost."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..theory import bounds
from . import labels, style
from .trajectories import median, over_time

_GOAL = 0.8
_MARKS = {"left_equator": "^", "stuck": "X", "diverged": "s"}


def draw(read: labels.Reader) -> Figure:
    rows = over_time(read)
    rows = rows[(rows["method"] == "langevin") & (rows["eps"] > 0) & rows["time"].notna()]
    if rows.empty:
        return style.note("no run started: the data give no direction")
    rows = labels.chosen(rows, "average").assign(total=lambda rows: rows["time"] * rows["chains"])
    named = (rows["estimator"] != "average").any()
    cases = [
        (f"{title}\n{labels.estimator_name(name)}" if named else title, part)
        for title, case in labels.cases(rows, "d", "n")
        for (name,), part in labels.groups(case, ["estimator"])
    ]
    figure, axes = style.grid(2, len(cases), width=3.8, height=3.2)
    for (above, below), (title, case) in zip(axes.T, cases, strict=True):
        given = case["setting"].str.contains("eps=")
        grid = case[given] if given.any() else case
        curves = {eps: median(_longest(runs), "total") for eps, runs in grid.groupby("eps")}
        image = _heat(above, curves, grid)
        _needed(below, curves, int(case["d"].iloc[0]), int(case["k"].iloc[0]))
        if given.any() and not given.all():
            default = case[~given].groupby("seed")[["eps", "total"]].max().median()
            for panel in (above, below):
                star = {"marker": "*", "ms": 13, "mfc": "white", "mec": "black", "ls": ""}
                panel.plot(*default, **star, label="default ε and T")
        above.set_title(title)
    figure.colorbar(image, ax=axes[0], label="median overlap with θ*")
    style.legend_below(figure)
    return figure


def _longest(runs: pd.DataFrame) -> pd.DataFrame:
    return runs[runs["setting"] == runs.loc[runs["total"].idxmax(), "setting"]]


def _heat(axes: Any, curves: dict[float, pd.Series], grid: pd.DataFrame) -> Any:
    eps = np.array(list(curves))
    times = np.geomspace(
        max(curve.index[0] for curve in curves.values()), grid["total"].max() * 1.01, 25
    )
    middles = np.log(times[:-1] * times[1:]) / 2
    overlaps = [np.interp(middles, np.log(c.index), c, right=np.nan) for c in curves.values()]
    logs = np.log(eps)
    edges = np.exp([logs[0] - 0.3, *(logs[:-1] + logs[1:]) / 2, logs[-1] + 0.3])
    image = axes.pcolormesh(edges, times, np.transpose(overlaps), cmap="cividis", vmin=0, vmax=1)
    runs = grid.drop_duplicates(["eps", "setting", "seed"])
    for level, (status, marker) in enumerate(_MARKS.items(), start=1):
        if len(where := runs[runs["status"] == status]["eps"].unique()):
            height = times[-1] * (times[-1] / times[0]) ** (0.045 * level)
            label = f"a run at this ε: {labels.STATUSES[status]}"
            look = {"color": style.COLOURS[level], "ms": 6, "label": label}
            axes.plot(where, [height] * len(where), marker, **look)
    axes.set(xscale="log", yscale="log", xlabel="ε", ylabel="T × chains")
    return image


def _needed(axes: Any, curves: dict[float, pd.Series], d: int, k: int) -> None:
    eps = np.array(list(curves))
    needed = [time_to_reach(curve, _GOAL) for curve in curves.values()]
    axes.plot(eps, needed, "o-", label=f"time to stay above overlap {_GOAL}")
    least = [bounds.least_time(k, d, value) for value in eps]
    axes.plot(eps, least, "--", color="black", label="the theorem's T, with constant 1")
    proved = bounds.eps_scale(k, d)
    axes.axvline(proved, color="#888888", ls=":", label="the proof needs ε well below this")
    axes.set(xscale="log", yscale="log", xlabel="ε", ylabel="T × chains")


def time_to_reach(curve: pd.Series, goal: float) -> float:
    """Return the first checkpoint from which the curve stays at `goal` or above, or NaN."""
    stays = (curve >= goal)[::-1].cummin()
    return float(stays.index[stays].min()) if stays.any() else np.nan
