"""One figure for each study of the paper's claims."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter

from ..claims.verdict import INTEGRATOR_BIAS, WITHIN
from ..theory.equator import CLAIM_WIDTH
from . import style

_GUIDE: dict[str, Any] = {"color": "0.35", "linestyle": "--", "linewidth": 1}


def draw(study: str, rows: pd.DataFrame) -> Figure:
    """Return the figure of a study in `claims.STUDIES`, from the rows that it measured."""
    figure = _FIGURES[study](rows)
    style.legend_below(figure)
    return figure


def _looks(names: Any) -> dict[Any, dict[str, Any]]:
    return {
        name: {"color": style.COLOURS[i], "marker": style.MARKERS[i], "label": name}
        for i, name in enumerate(dict.fromkeys(names))
    }


def _log_ticks(axes: Any, values: Any) -> None:
    ticks = sorted(set(values))
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_formatter(NullFormatter())


def _log_y(axes: Any) -> None:
    axes.set_yscale("log")
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())


def _theorem(rows: pd.DataFrame) -> Figure:
    estimators, rows = rows[rows["kind"] == "estimators"], rows[rows["kind"] == "average"]
    figure, axes = style.grid(1, 3 if len(estimators) else 2, width=3.9, height=3.2)
    direction, size = axes[0, :2]
    looks = _looks(rows["case"])
    for case, group in rows.groupby("case", sort=False):
        chains = int(group["chains"].iloc[0])
        look = looks[case] | {"label": f"{case}, {chains} chain{'s' * (chains > 1)}"}
        path = group[group["eps"] == group["eps"].min()]
        direction.plot(path["time_over_bound"], path["angle"], linestyle="none", **look)
        direction.plot(path["time_over_bound"], path["noise_angle"], color=look["color"], lw=0.8)
        ends = group[group["final"].astype(bool)]
        size.errorbar(ends["eps"], ends["size"], ends["size_error"], **look | {"label": None})
    proved = rows[rows["regime"] == WITHIN]
    least = proved[proved["eps"] == proved.groupby("case")["eps"].transform("min")]
    ends = proved[proved["final"].astype(bool)]
    ring = {"s": 75, "facecolors": "none", "edgecolors": "black", "linewidths": 0.7}
    direction.scatter(least["time_over_bound"], least["angle"], **ring)
    size.scatter(ends["eps"], ends["size"], label="within the proved range", **ring)
    direction.plot([], [], color="0.35", lw=0.8, label="Brownian noise alone")
    _log_y(direction)
    direction.set(xscale="log", title="Direction, at each case's least ε")
    direction.set(xlabel="chains · T, over the bound on T", ylabel="angle to prediction (radians)")
    size.axhline(1, label="predicted size", **_GUIDE)
    size.set(title="Size", xlabel="ε", ylabel="measured / predicted (± 1 s.e.)")
    _log_ticks(size, rows["eps"])
    if len(estimators):
        _estimators(axes[0, 2], estimators)
    return figure


def _estimators(axes: Any, rows: pd.DataFrame) -> None:
    for i, (case, group) in enumerate(rows.groupby("case", sort=False)):
        look = {"color": style.COLOURS[7 + i], "marker": style.MARKERS[7 + i], "linestyle": "none"}
        offsets = 0.4 * i - 0.2 + np.linspace(-0.12, 0.12, len(group))
        axes.plot(offsets, group["first_order"], label=case, **look)
        axes.plot(1 + offsets, group["second_order"], **look)
    axes.axhline(1 / rows["d"].iloc[0], color="0.35", linestyle=":", label="chance, 1/d")
    axes.set_xticks([0, 1], ["first order", "second order"])
    axes.set(xlabel="estimator", ylabel="squared overlap with θ*", ylim=(-0.03, 1.03))
    axes.set_title("Recovery, one point a data set")


def _coupling(rows: pd.DataFrame) -> Figure:
    from ..claims.coupling import CONSTANT

    figure, ((linear, bounded),) = style.grid(1, 2)
    pairs = rows[rows["kind"] == "pair"]
    for case, look in _looks(rows["case"]).items():
        linear.plot(pairs[pairs["case"] == case].groupby("eps")["distance"].mean(), **look)
        path = rows[(rows["kind"] == "path") & (rows["case"] == case)]
        bounded.plot(path["T"], path["ratio"], color=look["color"])
    eps = np.unique(pairs["eps"])
    guide = 2 * eps * (pairs["distance"] / pairs["eps"]).max()
    linear.plot(eps, guide, color="0.35", linestyle=":", label="slope 1")
    linear.set(yscale="log", xlabel="ε", ylabel="sup‖θ − β‖, mean over pairs", title="Linear in ε")
    _log_ticks(linear, eps)
    bounded.axhline(CONSTANT, label="the constant tested", **_GUIDE)
    bounded.set(xscale="log", xlabel="T", ylabel="sup‖θ − β‖ / (ε·sup‖b‖/d)", ylim=(0, None))
    bounded.set_title("The worst pair so far")
    return figure


def _ergodic(rows: pd.DataFrame) -> Figure:
    from ..claims.ergodic import CONSTANT

    figure, axes = style.grid(2, 3, width=3.2, height=2.5)
    # Lemma 9's cases also name the model, which the other two do not depend on.
    rows = rows.assign(run="d=" + rows["case"].str.split("d=").str[-1], square=rows["miss"] ** 2)
    looks = _looks(rows["run"])
    titles = {9: "b(β)", 10: "β", 11: "ββᵀ"}
    for (top, bottom), (lemma, group) in zip(axes.T, rows.groupby("lemma"), strict=True):
        for run, part in group.groupby("run", sort=False):
            by_time, look = part.groupby("T"), looks[run]
            top.plot(np.sqrt(by_time["square"].mean()), linestyle="none", **look)
            if lemma != 9:
                top.plot(by_time["exact"].first(), color=look["color"], lw=0.8)
            else:
                root = np.sqrt(by_time["T"].first())
                guide = np.sqrt(by_time["square"].mean().iloc[0]) * root.iloc[0] / root
                top.plot(guide, color="0.35", linestyle=":", lw=0.8, label="slope −1/2")
            bottom.plot(by_time["ratio"].quantile(1 - 1 / part["d"].iloc[0]), **look)
        _log_y(top)
        top.set(xscale="log", xlabel="T", ylabel="rms error")
        top.set_title(f"Lemma {lemma}: average of {titles[lemma]}")
        bottom.axhline(CONSTANT, label="the constant tested", **_GUIDE)
        unit = "sup‖b‖/√(Td)" if lemma == 9 else "1/√(Td)"
        bottom.set(xscale="log", xlabel="T", ylim=(0, None))
        bottom.set_ylabel(f"1 − 1/d quantile of the error,\nin units of {unit}")
    axes[0, 1].plot([], [], color="0.35", lw=0.8, label="exact law")
    return figure


def _gibbs(rows: pd.DataFrame) -> Figure:
    figure, ((law, iterate, average),) = style.grid(1, 3)
    looks = _looks(rows["case"])
    for case, group in rows[rows["kind"] == "law"].groupby("case", sort=False):
        edges = group["edge"].to_numpy()
        centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        law.plot(centres, np.diff(group["measured"]) / widths, linestyle="none", **looks[case])
        law.plot(centres, np.diff(group["gibbs"]) / widths, color=looks[case]["color"], lw=0.8)
    law.plot([], [], color="0.35", lw=0.8, label="Gibbs law")
    law.plot(centres, np.diff(group["uniform"]) / widths, ":", color="0.35", label="uniform law")
    law.set(xlabel="overlap θ·θ*", ylabel="density", title="The stationary law")
    for case, group in rows[rows["kind"] == "recovery"].groupby("case", sort=False):
        colour = looks[case]["color"]
        for i, (_, path) in enumerate(group.groupby("replicate")):
            line = {"color": colour, "lw": 0.9, "alpha": 0.7}
            iterate.plot(path["fraction"], path["width"], label=None if i else case, **line)
            average.plot(path["fraction"], path["square"], **line)
    iterate.axhline(CLAIM_WIDTH, label="edge of the equator", **_GUIDE)
    iterate.set(ylabel="rms overlap · √d", ylim=(0, None), title="The iterate, a line a data set")
    average.set(ylabel="squared overlap with θ*", ylim=(0, 1.02), title="Its average")
    for axes in (iterate, average):
        axes.set(xscale="log", xlabel="fraction of the default T")
    return figure


def _sgd_conjecture(rows: pd.DataFrame) -> Figure:
    figure, axes = style.grid(2, rows["case"].nunique(), width=3.9, height=2.6)
    labels = {
        "sgd": "SGD",
        "matched": "Algorithm 1 at ε = 1/(ηv)",
        "literal": "Algorithm 1 at ε = 1/η",
    }
    looks = _looks(labels.values())
    for (top, bottom), (case, group) in zip(axes.T, rows.groupby("case", sort=False), strict=True):
        for key, label in labels.items():
            top.errorbar(
                group["lr"], group[f"{key}_size"], group[f"{key}_size_error"], **looks[label]
            )
            bottom.plot(group["lr"], group[f"{key}_width"], **looks[label])
        top.set(title=f"{case}, v={group['v'].iloc[0]:.2f}", ylabel="mean · θ* (± 1 s.e.)")
        if group["k"].iloc[0] > 1:
            _log_y(top)
        bottom.axhline(1, label="a uniform point", **_GUIDE)
        bottom.set(ylabel="iterate's rms overlap · √d", ylim=(0, None))
        for panel in (top, bottom):
            panel.set_xlabel("learning rate η")
            _log_ticks(panel, group["lr"])
    return figure


def _step_size(rows: pd.DataFrame) -> Figure:
    figure, axes = style.grid(1, rows["law"].nunique(), width=3.9, height=3.1)
    rows = rows.assign(h=(rows["d"] - 1) * rows["dt"], percent=100 * rows["bias"])
    looks = _looks(f"ε = {eps:g}" for eps in rows["eps"])
    band = 100 * INTEGRATOR_BIAS
    for panel, (law, group) in zip(axes[0], rows.groupby("law", sort=False), strict=True):
        panel.axhspan(-band, band, color=style.EQUATOR, label=f"within {band:g}%")
        for eps, part in group.groupby("eps"):
            panel.errorbar(part["h"], part["percent"], 100 * part["error"], **looks[f"ε = {eps:g}"])
        default, warned = group[group["default"]], group[group["warned"]]
        ring = {"s": 110, "facecolors": "none", "edgecolors": "black", "zorder": 3}
        panel.scatter(default["h"], default["percent"], label="default step", **ring)
        cross = {"s": 60, "marker": "x", "color": "black", "zorder": 3}
        panel.scatter(warned["h"], warned["percent"], label="StepSizeWarning", **cross)
        panel.set_yscale("symlog", linthresh=band)
        panel.set_yticks(ticks := [-100, -30, -10, -3, 0, 3, 10, 30, 100], map(str, ticks))
        reach = 1.5 * max(rows["percent"].abs().max(), 10)
        panel.set(xscale="log", xlabel="step h = (d − 1)·dt", ylim=(-reach, reach))
        quantity = "E (θ·μ)² − 1/d" if law == "Watson" else "E θ·μ"
        panel.set(title=f"{law}, d={group['d'].iloc[0]}", ylabel=f"bias of {quantity} (%)")
    return figure


_FIGURES: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "theorem2": _theorem,
    "theorem3": _theorem,
    "coupling": _coupling,
    "ergodic": _ergodic,
    "gibbs": _gibbs,
    "sgd_conjecture": _sgd_conjecture,
    "step_size": _step_size,
}
