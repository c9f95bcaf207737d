"""Sample-complexity curves: a row of four panels for each model, link and k."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..analysis.curves import CASE, VARIANT
from . import labels, style

_SHOWN = ("average", "drift_average", "direct")
_SLOPE_LINES = [(0, (9, 2)), (0, (2, 4)), (0, (1, 1.5)), (0, (5, 1.5, 1, 1.5)), (0, (4, 2))]


def draw(read: labels.Reader) -> Figure:
    metrics = labels.chosen(read("metrics"), *_SHOWN)
    metrics = metrics.assign(square=metrics["overlap"].fillna(0) ** 2)
    thresholds, exponents = read("thresholds"), read("exponents")
    names = labels.variant_names(metrics)
    cases = [(title, case) for title, case in labels.cases(metrics) if case["ladder"].any()]
    figure, rows = style.grid(len(cases), 4, width=3.5, height=3.2)
    for axes, (title, case) in zip(rows, cases, strict=True):
        ladders = case[case["ladder"]]  # a method at a fixed n is a point in the last panel
        curves = ladders[[*CASE, *VARIANT]].drop_duplicates()
        fits = curves.merge(exponents)
        lead_key, lead = next(labels.groups(ladders, VARIANT))
        _by_dimension(axes[0], lead, 0)
        axes[0].set_title(f"{title}\n{names[lead_key]}")
        _collapsed(axes[1], lead, fits.iloc[0])
        _thresholds(axes[2], curves.merge(thresholds), fits, names)
        _side_by_side(axes[3], case, names)
    if (metrics["status"] != "ok").any():
        runs = metrics.drop_duplicates([*CASE, "method", "setting", "d", "n", "seed"])
        runs = runs[runs["iterate_rms"].notna() | (runs["status"] != "ok")]
        flagged = (runs["status"] != "ok").sum()
        note = f"{flagged} of {len(runs)} runs of the dynamics are not on the equator"
        figure.axes[-1].plot([], [], " ", label=note)
    labels.footnote(figure)
    # Each of the first two panels has a legend of its own, for d.
    style.legend_below(figure, [axes for row in rows for axes in row[2:]])
    return figure


def _overlap_axes(axes: Any, xlabel: str) -> None:
    axes.axhline(0.5, color="#888888", linewidth=0.7, zorder=0)
    axes.set(xscale="log", xlabel=xlabel, ylabel="mean overlap²", ylim=(0, 1.02))
    low, high = axes.get_xlim()
    if high > 20 * low:  # a shorter ladder needs its minor ticks labelled
        axes.xaxis.set_minor_formatter(mpl.ticker.NullFormatter())


def _by_dimension(axes: Any, curve: pd.DataFrame, exponent: float) -> None:
    count = curve["d"].nunique()
    colours = mpl.colormaps["viridis"](np.linspace(0.85, 0, count))
    for index, (d, rows) in enumerate(curve.groupby("d")):
        means = rows.groupby("n")["square"].mean()
        look = style.series(index) | {"color": colours[index]}
        axes.plot(means.index / d**exponent, means, **look, label=f"{d}")
    _overlap_axes(axes, "samples n")
    if not exponent:
        axes.legend(title="d", loc="center left", bbox_to_anchor=(1, 0.5), handlelength=1.2)


def _collapsed(axes: Any, curve: pd.DataFrame, fit: pd.Series) -> None:
    fitted = pd.notna(fit["exponent"])
    exponent = fit["exponent"] if fitted else np.nan_to_num(fit["theory"], nan=1.0)
    _by_dimension(axes, curve, exponent)
    interval = f" [{fit['low']:.2f}, {fit['high']:.2f}]" if pd.notna(fit["low"]) else ""
    title = (
        f"fitted exponent {exponent:.2f}{interval}"
        if fitted
        else "no fit: fewer than two thresholds"
    )
    theory = f"\ntheory: {fit['theory']:g}" if pd.notna(fit["theory"]) else ""
    axes.set(title=title + theory, xlabel=f"n / $d^{{{exponent:.2f}}}$")


def _thresholds(axes: Any, thresholds: pd.DataFrame, fits: pd.DataFrame, names: dict) -> None:
    for key, curve in labels.groups(thresholds.sort_values("d", kind="stable"), VARIANT):
        look = style.series(list(names).index(key))
        axes.plot(curve["d"], curve["n_star"], **look, label=names[key])
        low, high = curve["low"].fillna(curve["n_min"]), curve["high"].fillna(curve["n_max"])
        known = ~curve["censored"] & (curve["seeds"] > 1)
        axes.vlines(curve["d"][known], low[known], high[known], look["color"], lw=0.8, alpha=0.6)
        for reason, end, marker in (
            ("never crosses", "n_max", "↑"),
            ("starts above", "n_min", "↓"),
        ):
            if len(part := curve[curve["censored_because"].fillna("") == reason]):
                arrow = {"marker": f"${marker}$", "linestyle": "", "markersize": 9}
                axes.plot(part["d"], part[end], color=look["color"], **arrow)
                axes.plot([], [], color="black", **arrow, label=f"censored: {reason} ½")
    # Each slope is drawn through the middle of the first curve that theory gives it to.
    for _, fit in (
        fits[fits["dimensions"] > 0].dropna(subset="theory").drop_duplicates("theory").iterrows()
    ):
        curve = thresholds.merge(fit[VARIANT].to_frame().T).dropna(subset="n_star")
        d = np.array([thresholds["d"].min(), thresholds["d"].max()], float)
        height = np.exp(np.mean(np.log(curve["n_star"] / curve["d"] ** fit["theory"])))
        line = _SLOPE_LINES[round(2 * fit["theory"]) % len(_SLOPE_LINES)]
        label = f"slope {fit['theory']:g}"
        axes.plot(d, height * d ** fit["theory"], color="#777777", ls=line, lw=1, label=label)
    style.log_axis(axes, thresholds["d"])
    axes.set(yscale="log", xlabel="dimension d", ylabel="threshold n*")
    axes.set_title("thresholds, with 95% intervals,\nand the theory's slopes")


def _side_by_side(axes: Any, case: pd.DataFrame, names: dict) -> None:
    present = case.drop_duplicates([*VARIANT, "d"])["d"].value_counts()
    d = present[present == present.max()].index.max()
    for key, curve in labels.groups(case[case["d"] == d], VARIANT):
        look = style.series(list(names).index(key))
        axes.plot(curve.groupby("n")["square"].mean(), **look, label=names[key])
    _overlap_axes(axes, "samples n")
    axes.set_title(f"all methods at d = {d}")
