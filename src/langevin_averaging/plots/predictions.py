"""The figures that hold measurements against a closed form."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..claims import theorem1
from ..claims.studies import sgd_signal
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
    cases = [case for _, case in rows.groupby("case", sort=False)]
    titles = [f"{case['case'].iloc[0]}\n{what}" for case in cases for what in ("direction", "size")]
    figure, axes = style.panels(titles, columns=style.columns_for(2.4, 2), height=1.7)
    for direction, size, case in zip(axes[::2], axes[1::2], cases, strict=True):
        runs, chain = (case[case["kind"] == kind] for kind in ("run", "chain"))
        for method, prefix, line in (("sgd", "", "-"), ("sgd_limit", "limit_", "--")):
            colour, marker = looks.of_method(method)
            look = {"color": colour, "marker": marker, "ls": line, "markersize": 4.5}
            look["label"] = names.of_method(method)
            looks.lines(direction, runs, "lr", f"{prefix}overlap", **look)
            looks.lines(size, runs, "lr", f"{prefix}size", **look)
        look = {"color": looks.of_method("langevin")[0], "ls": ":", "label": "its Langevin part"}
        looks.lines(size, runs, "lr", "langevin_size", **look)
        size.plot(chain["lr"], chain["size"], color="black", lw=0.7, label="SGD on fresh data")
        size.axhline(0, color="0.7", linewidth=0.5, zorder=0)
        size.set_yscale("symlog", linthresh=0.01)
        size.set_yticks(ticks := [-0.01, 0, 0.01, 0.1], [f"{tick:g}" for tick in ticks])
        size.set(ylim=(-0.03, 0.9), ylabel="the average's size along θ*")
        looks.overlap_axis(direction, runs.assign(d=sgd_signal.D))
        for panel in (direction, size):
            panel.set(xscale="log", xlabel="learning rate η")
    return figure
