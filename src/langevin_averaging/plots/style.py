"""The look that all figures share."""

import math
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

# Okabe and Ito's palette, then Paul Tol's: both stay distinct for colour-blind readers.
COLOURS = [
    "#0072B2",
    "#D55E00",
    "#009E73",
    "#CC79A7",
    "#E69F00",
    "#56B4E9",
    "#000000",
    "#882255",
    "#999933",
    "#332288",
    "#44AA99",
    "#888888",
]
MARKERS = ["o", "s", "^", "D", "v", "P", "X", "<", ">", "h", "*", "p", "d"]
EQUATOR = "#DDDDDD"

mpl.rcParams.update(
    {
        "font.size": 9,
        "axes.titlesize": 9.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=COLOURS),
        "legend.frameon": False,
        "lines.linewidth": 1.4,
        "lines.markersize": 4,
        "savefig.dpi": 130,
    }
)


def grid(rows: int, columns: int, width: float = 3.6, height: float = 2.9) -> tuple[Figure, Any]:
    """Return a figure and its axes (rows, columns). Sizes are for one panel, in inches."""
    figure = Figure(figsize=(max(width * columns, 6), height * rows + 0.8), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False)


def panels(count: int, most_columns: int = 4, **size: float) -> tuple[Figure, list[Any]]:
    """Return a figure and `count` axes, in even rows."""
    rows = math.ceil(count / most_columns)
    figure, axes = grid(rows, math.ceil(count / rows), **size)
    for spare in axes.flat[count:]:
        spare.remove()
    return figure, list(axes.flat[:count])


def note(text: str) -> Figure:
    """Return a figure that says why there is nothing to draw."""
    figure, axes = grid(1, 1)
    axes[0, 0].set_axis_off()
    axes[0, 0].set_title(text)
    return figure


def legend_below(figure: Figure, sources: list[Any] | None = None) -> None:
    """Gather every panel's labels in one legend under the panels, clear of the data."""
    entries: dict[str, Any] = {}
    for axes in sources or figure.axes:
        for handle, label in zip(*axes.get_legend_handles_labels(), strict=True):
            entries.setdefault(label, handle)
    if not entries:
        return
    # Take the most columns that fit, judging each by its longest label.
    lengths = np.array([max(map(len, label.splitlines())) for label in entries])
    columns = len(entries)
    while columns > 1:
        inches = sum(0.068 * part.max() + 0.7 for part in np.array_split(lengths, columns))
        if inches < figure.get_figwidth():
            break
        columns -= 1
    figure.legend(entries.values(), entries, loc="outside lower center", ncols=columns)
    figure.set_figheight(figure.get_figheight() + 0.19 * (math.ceil(len(entries) / columns) - 1))


def series(index: int) -> dict[str, str]:
    """Return a colour and a marker. Their cycles differ in length, so pairs stay distinct."""
    return {"color": COLOURS[index % len(COLOURS)], "marker": MARKERS[index % len(MARKERS)]}


def log_axis(axes: Any, values: Any) -> None:
    """Make the x axis logarithmic, with a tick at each of a few values."""
    ticks = sorted(set(values))
    ticks = ticks[:: math.ceil(len(ticks) / 9) or 1]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_xticks([], minor=True)
