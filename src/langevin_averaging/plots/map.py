"""The heat map over ε and T. A run's checkpoints give every shorter T at no cost."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..curves.naming import has_method_key
from ..theory import bounds
from . import heat, labels, names, style
from .kinds import Wording
from .trajectories import over_time

_THEOREM: dict[str, Any] = {"color": "#882255", "linestyle": "--", "linewidth": 1.6}
_EVEN_FROM = 16  # steps. Earlier checkpoints are so far apart that gaps would show between them
_STAR = {"marker": "*", "ms": 10, "mfc": "white", "mec": "black", "ls": ""}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    rows = over_time(read)
    rows = rows[(rows["method"] == "langevin") & (rows["eps"] > 0) & rows["time"].notna()]
    if rows.empty:
        return style.note("No run has a fixed ε and data that give a direction.")
    rows = labels.chosen(rows[(rows["step"] >= _EVEN_FROM) | (rows["place"] == 0)], "average")
    rows = rows.assign(x=heat.typical(rows, "eps"), y=rows["time"] * rows["chains"])
    parts = labels.cases(rows, wording, "d", "n")
    if (rows["estimator"] != "average").any():
        parts = labels.split(parts, "estimator", names.of_estimator)
    grids = [
        (title + labels.sampled(case) + labels.mark(case), _grid(case)) for title, case in parts
    ]
    figure, panels = heat.shade(grids, wording.level)
    for (axes, grid), (_, case) in zip(panels, parts, strict=True):
        heat.predictions(axes, grid, wording.level)
        _theorem(axes, int(case["k"].iloc[0]), int(case["d"].iloc[0]))
        if _is_given(grid).all() and len(default := case[~_is_given(case)]):
            axes.plot(default["x"].median(), default["y"].max(), label="default", **_STAR)
        axes.set(xlabel="ε", ylabel="T × chains")
    return style.finish(figure)


def _is_given(rows: pd.DataFrame) -> pd.Series:
    return has_method_key(rows, "eps")


def _grid(case: pd.DataFrame) -> pd.DataFrame:
    """Keep the longest setting at each ε that was given, or at the default ε if none was."""
    rows = case[given] if (given := _is_given(case)).any() else case
    return rows.merge(rows.sort_values("y").drop_duplicates("x", keep="last")[["x", "setting"]])


def _theorem(axes: Any, k: int, d: int) -> None:
    eps = np.geomspace(*axes.get_xlim())
    times = [bounds.least_time(k, d, value) for value in eps]
    if min(times) < axes.get_ylim()[1]:
        axes.plot(eps, times, label="the theorem's T", **_THEOREM)
    if eps[0] < (proved := bounds.eps_scale(k, d)) < eps[-1]:
        axes.axvline(proved, color="black", linestyle=":", label="the proof's ε")
