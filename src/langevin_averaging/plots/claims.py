"""One figure for each study of the paper's claims."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..claims.averages import regime_of_row
from ..claims.verdict import INTEGRATOR_BIAS, WITHIN
from ..theory import equator
from . import predictions, style
from .kinds import FONT_SIZE, WIDTH
from .looks import COLOURS, MARKERS, of_method
from .style import GUIDE


def draw(
    study: str, rows: pd.DataFrame, width: float = WIDTH, font_size: float = FONT_SIZE
) -> Figure:
    """Return the figure of a study in `claims.STUDIES`, from the rows that it measured."""
    with style.page(width, font_size):
        return style.finish(_FIGURES[study](rows))


def _looks(names: Any) -> dict[Any, dict[str, Any]]:
    return {
        name: {"color": COLOURS[i], "marker": MARKERS[i], "label": name}
        for i, name in enumerate(dict.fromkeys(names))
    }


def _theorem(rows: pd.DataFrame) -> Figure:
    estimators, rows = rows[rows["kind"] == "estimators"], rows[rows["kind"] == "average"]
    titles = ["Direction, at each case's least ε", "Size", "Recovery, one point a data set"]
    figure, (direction, size, *recovery) = style.panels(titles[: 3 if len(estimators) else 2])
    looks = _looks(rows["case"])
    for case, group in rows.groupby("case", sort=False):
        chains = int(group["chains"].iloc[0])
        look = looks[case] | {"label": f"{case}, {chains} {'chains' if chains > 1 else 'chain'}"}
        path = group[group["eps"] == group["eps"].min()]
        direction.plot(path["time_over_bound"], path["angle"], linestyle="none", **look)
        direction.plot(path["time_over_bound"], path["noise_angle"], color=look["color"], lw=0.8)
        ends = group[group["final"].astype(bool)]
        size.errorbar(ends["eps"], ends["size"], ends["size_error"], **look | {"label": None})
    proved = rows[rows.apply(regime_of_row, axis="columns") == WITHIN]
    least = proved[proved["eps"] == proved.groupby("case")["eps"].transform("min")]
    ends = proved[proved["final"].astype(bool)]
    ring = {"s": 50, "facecolors": "none", "edgecolors": "black", "linewidths": 0.7}
    direction.scatter(least["time_over_bound"], least["angle"], **ring)
    size.scatter(ends["eps"], ends["size"], label="within the proved range", **ring)
    direction.plot([], [], color="0.35", lw=0.8, label="Brownian noise alone")
    direction.set(xscale="log", yscale="log")
    direction.set(xlabel="chains · T, over the bound on T", ylabel="angle to prediction (rad)")
    size.axhline(1, label="predicted size", **GUIDE)
    size.set(xlabel="ε", ylabel="measured / predicted\n(± 1 s.e.)")
    style.ticks_at(size, rows["eps"])
    if len(estimators):
        _estimators(recovery[0], estimators)
    return figure


def _estimators(axes: Any, rows: pd.DataFrame) -> None:
    for i, (case, group) in enumerate(rows.groupby("case", sort=False)):
        look = {"color": COLOURS[6 + i], "marker": MARKERS[6 + i], "linestyle": "none"}
        offsets = 0.4 * i - 0.2 + np.linspace(-0.12, 0.12, len(group))
        axes.plot(offsets, group["first_order"], label=case, **look)
        axes.plot(1 + offsets, group["second_order"], **look)
    axes.axhline(1 / rows["d"].iloc[0], color="0.35", linestyle=":", label="chance, 1/d")
    axes.set_xticks([0, 1], ["first order", "second order"])
    axes.set(xlabel="estimator", ylabel="squared overlap with θ*", ylim=(-0.03, 1.03))


def _coupling(rows: pd.DataFrame) -> Figure:
    from ..claims.coupling import CONSTANT

    figure, (linear, bounded) = style.panels(["Linear in ε", "The worst pair so far"])
    pairs = rows[rows["kind"] == "pair"]
    for case, look in _looks(rows["case"]).items():
        linear.plot(pairs[pairs["case"] == case].groupby("eps")["distance"].mean(), **look)
        path = rows[(rows["kind"] == "path") & (rows["case"] == case)]
        bounded.plot(path["T"], path["ratio"], color=look["color"])
    eps = np.unique(pairs["eps"])
    guide = 2 * eps * (pairs["distance"] / pairs["eps"]).max()
    linear.plot(eps, guide, color="0.35", linestyle=":", label="slope 1")
    linear.set(yscale="log", xlabel="ε", ylabel="mean of sup‖θ − β‖")
    style.ticks_at(linear, eps)
    bounded.axhline(CONSTANT, label="the constant tested", **GUIDE)
    bounded.set(xscale="log", xlabel="T", ylabel="sup‖θ − β‖ / (ε·sup‖b‖/d)", ylim=(0, None))
    return figure


def _ergodic(rows: pd.DataFrame) -> Figure:
    from ..claims.ergodic import CONSTANT

    subjects = {9: "b(β)", 10: "β", 11: "ββᵀ"}
    titles = [
        f"Lemma {lemma}: {what}"
        for lemma, subject in subjects.items()
        for what in (f"the average of {subject}", "the error over its bound")
    ]
    figure, axes = style.panels(titles, columns=style.columns_for(2.4, 2), height=1.6)
    # Lemma 9's cases also name the model, which the other two do not depend on.
    rows = rows.assign(run="d=" + rows["case"].str.split("d=").str[-1], square=rows["miss"] ** 2)
    looks = _looks(rows["run"])
    for top, bottom, (lemma, group) in zip(
        axes[::2], axes[1::2], rows.groupby("lemma"), strict=True
    ):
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
        top.set(xscale="log", yscale="log", xlabel="T", ylabel="rms error")
        bottom.axhline(CONSTANT, label="the constant tested", **GUIDE)
        unit = "sup‖b‖/√(Td)" if lemma == 9 else "1/√(Td)"
        bottom.set(xscale="log", xlabel="T", ylim=(0, None))
        bottom.set_ylabel(f"1 − 1/d quantile,\nover {unit}")
    axes[1].plot([], [], color="0.35", lw=0.8, label="exact law")
    return figure


def _gibbs(rows: pd.DataFrame) -> Figure:
    titles = ["The chains follow the Gibbs law", "At the default ε and T, the average finds θ*"]
    figure, (law, recovery) = style.panels(titles, height=2.2)
    looks = _looks(rows["case"])
    for case, group in rows[rows["kind"] == "law"].groupby("case", sort=False):
        edges = group["edge"].to_numpy()
        centres, widths = (edges[1:] + edges[:-1]) / 2, np.diff(edges)
        law.plot(centres, np.diff(group["measured"]) / widths, linestyle="none", **looks[case])
        law.plot(centres, np.diff(group["gibbs"]) / widths, color=looks[case]["color"], lw=0.8)
    law.plot([], [], color="0.35", lw=0.8, label="Gibbs law")
    law.plot(centres, np.diff(group["uniform"]) / widths, ":", color="0.35", label="uniform law")
    law.set(xlabel="overlap θ·θ*", ylabel="density")
    ends = rows[rows["kind"] == "recovery"].groupby(["case", "replicate"]).tail(1)
    for case, group in ends.groupby("case", sort=False):
        recovery.plot(group["width"], group["square"], linestyle="none", **looks[case])
    recovery.axvspan(0, equator.WIDTH, color=style.SHADE, zorder=0, label="on the equator")
    recovery.set(xlabel="the iterate's rms overlap · √d", ylabel="the average's overlap²")
    recovery.set(xlim=(0.8, max(1.2 * equator.WIDTH, ends["width"].max())), ylim=(0, 1.03))
    return figure


def _sgd_conjecture(rows: pd.DataFrame) -> Figure:
    cases = [group for _, group in rows.groupby("case", sort=False)]
    titles = [
        f"{group['case'].iloc[0]}, v={group['v'].iloc[0]:.2f}\nthe {what}"
        for group in cases
        for what in ("average", "iterate")
    ]
    figure, axes = style.panels(titles, columns=style.columns_for(2.4, 2), height=1.7)
    labels = {
        "sgd": "SGD",
        "matched": "Algorithm 1 at ε = 1/(ηv)",
        "literal": "Algorithm 1 at ε = 1/η",
    }
    looks = {}
    for label, method, line in zip(
        labels.values(), ("sgd", "langevin", "langevin"), "--:", strict=True
    ):
        colour, marker = of_method(method)
        looks[label] = {"color": colour, "marker": marker, "linestyle": line, "label": label}
    for top, bottom, group in zip(axes[::2], axes[1::2], cases, strict=True):
        for key, label in labels.items():
            top.errorbar(
                group["lr"], group[f"{key}_size"], group[f"{key}_size_error"], **looks[label]
            )
            bottom.plot(group["lr"], group[f"{key}_width"], **looks[label])
        top.set(ylabel="mean · θ* (± 1 s.e.)", yscale="log" if group["k"].iloc[0] > 1 else "linear")
        bottom.axhline(1, label="a uniform point", **GUIDE)
        bottom.set(ylabel="rms overlap · √d", ylim=(0, None))
        for panel in (top, bottom):
            panel.set_xlabel("learning rate η")
            style.ticks_at(panel, group["lr"])
    return figure


def _step_size(rows: pd.DataFrame) -> Figure:
    rows = rows.assign(h=(rows["d"] - 1) * rows["dt"], percent=100 * rows["bias"])
    laws = rows.groupby(["law", "d"], sort=False)
    figure, panels = style.facets([(f"{law}, d={d}", part) for (law, d), part in laws])
    looks = _looks(f"ε = {eps:g}" for eps in rows["eps"])
    band = 100 * INTEGRATOR_BIAS
    for panel, group in panels:
        panel.axhspan(-band, band, color=style.SHADE, label=f"within {band:g}%")
        for eps, part in group.groupby("eps"):
            panel.errorbar(part["h"], part["percent"], 100 * part["error"], **looks[f"ε = {eps:g}"])
        default, warned = group[group["default"]], group[group["warned"]]
        ring = {"s": 70, "facecolors": "none", "edgecolors": "black", "zorder": 3}
        panel.scatter(default["h"], default["percent"], label="default step", **ring)
        cross = {"s": 30, "marker": "x", "color": "black", "zorder": 3}
        panel.scatter(warned["h"], warned["percent"], label="StepSizeWarning", **cross)
        panel.set_yscale("symlog", linthresh=band)
        panel.set_yticks(ticks := [-100, -30, -10, -3, 0, 3, 10, 30, 100], map(str, ticks))
        reach = 1.5 * max(rows["percent"].abs().max(), 10)
        panel.set(xscale="log", xlabel="step h = (d − 1)·dt", ylim=(-reach, reach))
        quantity = "E (θ·μ)² − 1/d" if group["law"].iloc[0] == "Watson" else "E θ·μ"
        panel.set(ylabel=f"bias of {quantity} (%, symlog)")
    return figure


def _batch_size(rows: pd.DataFrame) -> Figure:
    from ..claims.batch_size import LEAST_COSINE, MOST_BIAS

    sizes = list(rows["size"].unique())
    titles = [f"{size} the threshold: {what}" for what in ("size", "direction") for size in sizes]
    figure, axes = style.panels([title.capitalize() for title in titles], columns=2, height=1.9)
    looks = _looks(rows["case"])
    for size, upper, lower in zip(sizes, axes[:2], axes[2:], strict=True):
        for case, group in rows[rows["size"] == size].groupby("case", sort=False):
            by_share = group.groupby("share")
            ratio = by_share["ratio"].agg(["mean", "sem"])
            upper.errorbar(ratio.index, ratio["mean"], ratio["sem"], **looks[case])
            lower.plot(1 - by_share["cosine"].mean(), **looks[case])
        upper.axhspan(1 - MOST_BIAS, 1 + MOST_BIAS, color=style.SHADE, label="allowed")
        upper.set(ylabel="signal over the exact\ndrift's (± 1 s.e.)")
        lower.axhspan(0, 1 - LEAST_COSINE, color=style.SHADE)
        lower.set(yscale="log", ylabel="1 − cosine with\nthe exact drift's")
        for panel in (upper, lower):
            style.ticks_at(panel, rows["share"])
            panel.set_xlabel("batch, over the automatic one")
    return figure


_FIGURES: dict[str, Callable[[pd.DataFrame], Figure]] = {
    "theorem1": predictions.three_parts,
    "sgd_signal": predictions.sgd_parts,
    "theorem2": _theorem,
    "theorem3": _theorem,
    "proved_range": _theorem,
    "coupling": _coupling,
    "ergodic": _ergodic,
    "gibbs": _gibbs,
    "sgd_conjecture": _sgd_conjecture,
    "step_size": _step_size,
    "batch_size": _batch_size,
}
