"""The averaged estimator's overlap against SGD's learning rate."""

from matplotlib.figure import Figure

from ..theory import bounds
from . import labels, looks, style
from .kinds import Wording


def draw(read: labels.Reader, wording: Wording) -> Figure:
    metrics = read("metrics")
    rows = metrics[metrics["method"].isin(["sgd", "sgd_limit"]) & ~metrics["ladder"]]
    rows = labels.chosen(rows, "average", "direct")
    rows = rows.assign(overlap=rows["overlap"].fillna(0))
    rows = labels.named(rows, wording, hidden_of_method=["lr"], hidden_of_model=["lr"])
    rows = labels.marked(rows)
    figure, panels = style.facets(labels.cases(rows, wording, "d", "n"))
    for axes, case in panels:
        scale = bounds.rate_scale(case["d"].iloc[0])
        axes.set(xscale="log", xlim=(case["lr"].min() / 1.5, 1.5 * max(case["lr"].max(), scale)))
        looks.lines(axes, case, "lr", markersize=4.5, **looks.of_curves(rows))
        looks.rings(axes, case, "lr", least_share=0.5)
        axes.axvline(scale, label="η = 1/√d", **style.GUIDE)
        looks.overlap_axis(axes, case)
        axes.set_xlabel("learning rate η")
    return style.finish(figure, rows["curve"].unique())
