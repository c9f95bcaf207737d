"""For a data file: the label against the estimated index, on the held-out rows of one seed."""

import seaborn as sns
from matplotlib.figure import Figure

from ..analysis.curves import CASE, VARIANT
from . import labels, looks, style


def draw(read: labels.Reader) -> Figure:
    rows = labels.chosen(read("metrics"), "average", "direct").dropna(subset="p_value")
    if rows.empty:
        return style.note("No run gave a direction.")
    rows = labels.named(rows[rows["seed"] == rows.groupby("method")["seed"].transform("min")])
    rows["panel"] += "\n" + rows["curve"] + rows["p_value"].map(", p = {:.2g}".format)
    points = rows[[*CASE, *VARIANT, "seed", "panel"]].merge(read("index"))
    if points["component"].any():
        points["panel"] += (points["component"] + 1).map(", index {}".format)
    figure, panels = style.facets(points)
    for axes, part in panels:
        colour, marker = looks.of_method(part["method"].iloc[0])
        look = {"color": colour, "marker": marker, "s": 12 if len(part) < 300 else 4, "lw": 0}
        sns.scatterplot(part, x="index", y="label", ax=axes, **look)
        axes.set(xlabel="index, on held-out rows", ylabel=part["label_name"].iloc[0])
    return style.finish(figure, rows["curve"].unique())
