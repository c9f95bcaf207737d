"""Overlap against drift evaluations, for each estimator of a run."""

from matplotlib.figure import Figure

from ..analysis.curves import VARIANT
from . import labels, style
from .trajectories import finish, median, over_time


def draw(read: labels.Reader) -> Figure:
    rows = labels.chosen(over_time(read), "average", "drift_average", "last")
    rows = rows.assign(evaluations=rows["step"] * rows["chains"].fillna(1))
    names = labels.variant_names(rows)
    cases = labels.cases(rows, "d", "n")
    figure, panels = style.panels(len(cases), 3, width=5.4, height=3.6)
    for axes, (title, case) in zip(panels, cases, strict=True):
        for key, curve in labels.groups(case, VARIANT):
            look = style.series(list(names).index(key))
            axes.plot(median(curve, "evaluations"), **look, markevery=4, label=names[key])
        axes.axhline(0.9, color="black", linewidth=0.7, linestyle=":", label="overlap 0.9")
        finish(axes, case, title, signed=labels.signed(case))
        axes.set_xlabel("drift evaluations (steps × chains)")
    labels.footnote(figure)
    style.legend_below(figure)
    return figure
