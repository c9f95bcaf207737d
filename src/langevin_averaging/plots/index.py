"""For a data file: the label against the estimated index, on the held-out rows of one seed."""

from matplotlib.figure import Figure

from ..analysis.curves import CASE, VARIANT
from . import labels, style


def draw(read: labels.Reader) -> Figure:
    metrics = labels.chosen(read("metrics"), "average", "direct").dropna(subset="p_value")
    metrics = metrics[metrics["seed"] == metrics.groupby("method")["seed"].transform("min")]
    points, names = read("index"), labels.variant_names(metrics)
    shown = [
        (f"{title}\n{names[key]}, p = {curve['p_value'].iloc[0]:.2g}", part)
        for title, case in labels.cases(metrics)
        for key, curve in labels.groups(case, VARIANT)
        for _, part in points.merge(curve[[*CASE, *VARIANT, "seed"]]).groupby("component")
    ]
    if not shown:
        return style.note("no run gave a direction")
    figure, panels = style.panels(len(shown), 3, width=3.2)
    for axes, (title, part) in zip(panels, shown, strict=True):
        axes.plot(part["index"], part["label"], "o", markersize=3 if len(part) < 300 else 1.5)
        number = f" {part['component'].iloc[0] + 1}" * int(points["component"].max() > 0)
        axes.set(title=title, xlabel=f"index{number}, on held-out rows")
        axes.set_ylabel(part["label_name"].iloc[0], parse_math=False)
    labels.footnote(figure)
    style.legend_below(figure)
    return figure
