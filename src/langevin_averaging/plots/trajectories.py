"""The time average's overlap and the iterate's, over time: the paper's Figure 1."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..estimators import ESTIMATORS
from ..theory import bounds
from . import labels, style


def draw(read: labels.Reader) -> Figure:
    rows = over_time(read)
    cases = labels.cases(rows, "d", "n")
    figure, panels = style.panels(len(cases), 3, width=5.4, height=4.6)
    for axes, (title, case) in zip(panels, cases, strict=True):
        for run, label, colour, line in runs(case, rows):
            iterate = run[(run["estimator"] == "last") & (run["seed"] == run["seed"].min())]
            axes.plot(iterate["step"], iterate["overlap"], color=colour, alpha=0.3, linewidth=0.9)
            shown = labels.chosen(run, "average")
            axes.plot([], [], line, color=colour, linewidth=1.9, label=label)
            for (name,), curve in labels.groups(shown[shown["estimator"] != "last"], ["estimator"]):
                look = {} if name == "average" else mark(axes, name)
                axes.plot(median(curve), line, color=colour, linewidth=1.9, **look)
        finish(axes, case, title, signed=labels.signed(case))
        if (case["estimator"] == "average").any():
            axes.plot([], [], color="black", linewidth=1.9, label="dark: time average")
        if (case["estimator"] == "last").any():
            axes.plot([], [], color="black", alpha=0.3, linewidth=0.9, label="light: iterate")
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.16), ncols=2, fontsize=8)
    return figure


def over_time(read: labels.Reader) -> pd.DataFrame:
    rows = read("trajectories")
    return rows[rows["step"].notna() & ~rows["ladder"]]


def runs(case: pd.DataFrame, rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, str, str, str]]:
    """Yield each setting's rows, label, colour and line. A label keeps its colour in all panels."""
    names = labels.variant_names(case, with_estimator=False)
    everywhere = [
        name
        for _, other in labels.cases(rows, "d", "n")
        for name in labels.variant_names(other, with_estimator=False).values()
    ]
    order = list(dict.fromkeys(everywhere))
    for key, run in labels.groups(case, ["method", "setting"]):
        lr = run["lr"].iloc[0]
        large = pd.notna(lr) and not bounds.is_small_rate(lr, run["d"].iloc[0])
        notes = ", ".join(filter(None, ["not ≪ 1/√d" * int(large), labels.flags(run)]))
        colour = style.COLOURS[order.index(names[key]) % len(style.COLOURS)]
        yield run, names[key] + f" ({notes})" * bool(notes), colour, "--" if large else "-"


def mark(axes: Any, estimator: str) -> dict[str, Any]:
    """Return the markers that tell an estimator from others of its run, and put them in the key."""
    marker = style.series([*ESTIMATORS, estimator].index(estimator))["marker"]
    if (label := labels.estimator_name(estimator)) not in axes.get_legend_handles_labels()[1]:
        axes.plot([], [], color="black", marker=marker, label=label)
    return {"marker": marker, "markevery": 4}


def median(curve: pd.DataFrame, x: str = "step") -> pd.Series:
    """Return the median over seeds by checkpoint. Seeds may differ in their step counts."""
    place = curve.groupby("seed").cumcount(ascending=False)
    medians = curve.groupby(place)[[x, "overlap"]].median()
    return medians.set_index(x)["overlap"].sort_index()


def finish(axes: Any, case: pd.DataFrame, title: str, signed: bool) -> None:
    labels.shade_equator(axes, case, signed)
    if case["overlap"].isna().all():  # every run diverged at once, and a log axis needs a range
        axes.set_xlim(1, case["step"].max() + 1)
    bottom = max(axes.get_ylim()[0], -1.03) if signed else 0
    axes.set(xscale="log", xlabel="step", title=title, ylim=(bottom, 1.03))
    axes.set_ylabel("overlap m with θ*" if signed else "overlap |m| with θ*")
