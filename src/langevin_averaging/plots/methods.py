"""A ladder's methods side by side, at the greatest d that most of them share."""

from matplotlib.figure import Figure

from . import labels, looks, style
from .overlap import means
from .scaling import squares


def draw(read: labels.Reader) -> Figure:
    rows = squares(read)  # a method at a fixed n is a point
    figure, panels = style.facets(rows)
    for axes, case in panels:
        present = case.groupby("d")["curve"].nunique()
        d = present[present == present.max()].index.max()
        for ours, part in case[case["d"] == d].groupby(case["method"] == "langevin"):
            means(axes, part, "n", zorder=2 + ours, linewidth=1 + ours, **looks.of_curves(rows))
        axes.set(title=f"{axes.get_title()}, d = {d}", xlabel="samples n")
    return labels.finish(figure, rows)
