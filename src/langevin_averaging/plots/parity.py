"""The first-order estimator beside the second-order one: the paper's Figure 2."""

from matplotlib.figure import Figure

from ..theory import parity
from . import labels, style
from .trajectories import finish, mark, median, over_time, runs


def draw(read: labels.Reader) -> Figure:
    rows = over_time(read)
    cases = labels.cases(rows, "d", "n")
    figure, axes = style.grid(len(cases), 2, width=5.2, height=3.6)
    for (first, second), (title, case) in zip(axes, cases, strict=True):
        case = case.assign(overlap=case["overlap"].abs())
        for run, label, colour, _ in runs(case, rows):
            for panel, name in ((first, "first_order"), (second, "second_order")):
                curve = median(run[run["estimator"] == name])
                panel.plot(curve, color=colour, linewidth=1.9, label=label)
            # Any other estimator that was chosen goes beside the order that suits k.
            panel = first if parity.moment_order(case["k"].iloc[0]) == 1 else second
            others = run[~run["estimator"].isin(["first_order", "second_order", "last"])]
            for (name,), curve in labels.groups(labels.chosen(others), ["estimator"]):
                panel.plot(median(curve), color=colour, linewidth=1.1, **mark(panel, name))
            iterate = run[(run["estimator"] == "last") & (run["seed"] == run["seed"].min())]
            second.plot(iterate["step"], iterate["overlap"], ":", color=colour, linewidth=1.1)
        finish(first, case, f"(a) first order: the time average\n{_one_line(title)}", False)
        finish(second, case, f"(b) second order: the top eigenvector\n{_one_line(title)}", False)
        second.plot([], [], color="black", linewidth=1.9, label="solid: estimator")
        if (case["estimator"] == "last").any():
            second.plot([], [], ":", color="black", linewidth=1.1, label="dotted: iterate")
    style.legend_below(figure)
    return figure


def _one_line(title: str) -> str:
    return title.replace("\n", ", ")
