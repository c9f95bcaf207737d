"""Overlap against drift evaluations, for each estimator of a run."""

from matplotlib.figure import Figure

from . import labels, looks, style
from .trajectories import curves, over_time


def draw(read: labels.Reader) -> Figure:
    rows = labels.chosen(over_time(read), "average", "drift_average", "last")
    rows = labels.named(rows.assign(work=rows["step"] * rows["chains"].fillna(1)), "d", "n")
    figure, panels = style.facets(rows)
    for axes, case in panels:
        curves(axes, case, looks.of_curves(rows), "work")
        axes.axhline(0.9, label="overlap 0.9", **style.GUIDE)
        axes.set_xlabel("drift evaluations (steps × chains)")
    return labels.finish(figure, rows)
