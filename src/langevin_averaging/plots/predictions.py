"""The figures that hold measurements against a closed form."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..claims import theorem1
from ..curves.naming import method_key_names
from ..theory import bounds
from . import labels, looks, names, scaling, style
from .kinds import Wording

_FARTHEST = 2000


def three_parts(thresholds: pd.DataFrame) -> Figure:
    rows = theorem1.curves(thresholds)
    if rows.empty or rows["n_star"].isna().all():
        return style.panels(["No ladder of Algorithm 1 or its limit has a threshold."], height=1)[0]
    rows = labels.named(
        rows.reset_index(drop=True), Wording(), hidden_of_method=method_key_names(rows)
    )
    rows = scaling.divided(labels.marked(rows), rows["k"].map(bounds.averaging_exponent))
    parts = labels.cases(rows, Wording())
    if rows["noise"].nunique() > 1:
        parts = labels.split(parts, "noise", lambda noise: f"noise {noise:g}" * pd.notna(noise))
    figure, panels = style.facets(parts, style.columns_for(1.75, 4), height=2)
    for axes, case in panels:
        first = case.iloc[0]
        power, d = (
            bounds.averaging_exponent(first["k"]),
            np.geomspace(case["d"].min(), _FARTHEST, 12),
        )
        sizes = np.unique(d.round().astype(int)).tolist()
        heights = [theorem1.predicted(first, size) / size**power for size in sizes]
        looks.prediction(axes, sizes, heights, looks.of_method("limit")[0])
        look = looks.of_curves(rows)
        for (name,), curve in labels.groups(case.sort_values("d"), ["curve"]):
            line = looks.of_line(look, curve)
            axes.plot(curve["d"], curve["n_star"], label=name, **line)
            scaling.intervals(axes, curve, line["color"])
        axes.set(xscale="log", yscale="log", xlabel="dimension d")
        low, high = axes.get_ylim()
        # A narrow range would make noise look like a trend.
        spare = np.sqrt(max(12 * low / high, 1))
        axes.set_ylim(low / spare, high * spare)
        axes.set_ylabel(f"n* / {labels.power_of_d(power)}")
    return figure


def sgd_parts(rows: pd.DataFrame) -> Figure:
    cases = [(title.removeprefix("single-index, "), own) for title, own in rows.groupby("case")]
    figure, panels = style.facets(cases, style.columns_for(1.75, 3), height=2.1)
    for axes, case in panels:
        runs, chain = (case[case["kind"] == kind] for kind in ("run", "chain"))
        colour, marker = looks.of_method("sgd")
        look = {"color": colour, "marker": marker, "ls": "", "markersize": 5.5, "zorder": 4}
        looks.lines(axes, runs, "lr", "size", label="SGD", errorbar=None, **look)
        axes.plot(chain["lr"], chain["size"], color="black", lw=0.9, label="SGD on fresh data")
        for column, method, line, label in (
            ("limit_size", "sgd_limit", "--", names.of_method("sgd_limit")),
            ("langevin_size", "langevin", ":", "its Langevin part"),
        ):
            look = {"color": looks.of_method(method)[0], "ls": line, "label": label}
            looks.lines(axes, runs, "lr", column, errorbar=None, **look)
        axes.axhline(0, color="0.7", linewidth=0.5, zorder=0)
        axes.set_yscale("symlog", linthresh=0.01)
        axes.set_yticks(ticks := [-0.01, 0, 0.01, 0.1], [f"{tick:g}" for tick in ticks])
        axes.set(xscale="log", xlabel="learning rate η", ylim=(-0.03, 0.9))
        axes.set_ylabel("average along θ*, symlog scale")
    style.heading(figure, "SGD's signal is not its Langevin part alone")
    return figure
