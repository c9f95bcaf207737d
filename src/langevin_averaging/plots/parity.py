"""The first-order estimator beside the second-order one: the paper's Figure 2."""

from matplotlib.figure import Figure

from . import labels, style
from .trajectories import finish, median, over_time, runs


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
            iterate = run[(run["estimator"] == "last") & (run["seed"] == run["seed"].min())]
            second.plot(iterate["step"], iterate["overlap"], ":", color=colour, linewidth=1.1)
        finish(first, case, f"(a) first order: the time average\n{_one_line(title)}", False)
        finish(second, case, f"(b) second order: the top eigenvector\n{_one_line(title)}", False)
        second.plot([], [], color="black", linewidth=1.9, label="solid: estimator")
        second.plot([], [], ":", color="black", linewidth=1.1, label="dotted: iterate")
    style.legend_below(figure)
    return figure


def _one_line(title: str) -> str:
    return title.replace("\n", ", ")
