"""The page: a figure's size and fonts, its panels, its ticks and its one legend."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib import colors, pyplot, ticker
from matplotlib.figure import Figure
from matplotlib.legend_handler import HandlerTuple
from matplotlib.lines import Line2D

from .kinds import FONT_SIZE, WIDTH

GUIDE: dict[str, Any] = {"color": "0.4", "linestyle": "--", "linewidth": 0.8}
_END_WIDTH = 1.4  # inches, for the text at the end of a line
SHADE = "#E3E3E3"
# Font type 42 is TrueType.
_SAVING = {"pdf.fonttype": 42, "ps.fonttype": 42, "savefig.dpi": 200, "svg.hashsalt": ""}
_SAVED = r"^(font|savefig|pdf|ps|svg|text)\."  # Matplotlib reads these again as it saves
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


@contextmanager
def page(width: float = WIDTH, font_size: float = FONT_SIZE) -> Iterator[None]:
    """Draw at this width in inches, with all text at one size. Of the rcParams, keep the font."""
    font: Any = dict(mpl.rcParams.find_all(r"^font\."))
    families = [*font["font.family"], "DejaVu Sans"]  # the last has θ, ₃ and †
    font["font.family"] = list(dict.fromkeys(families))
    settings = {
        "figure.figsize": (width, 1),
        "font.size": font_size,
        "axes.titlesize": font_size,
        "axes.labelpad": 2,
        "axes.titlepad": 4,
        **{f"{axis}tick.major.{name}": 2.5 for axis in "xy" for name in ("size", "pad")},
        **{f"{axis}tick.minor.size": 1.5 for axis in "xy"},
        "axes.spines.top": False,
        "axes.spines.right": False,
        "text.parse_math": False,  # users' text stays text
        "legend.frameon": False,
        "legend.columnspacing": 1.0,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0.25,
        "legend.borderpad": 0.1,
        "legend.handlelength": 2.4,
        "lines.linewidth": 1.1,
        "lines.markersize": 3.5,
    }
    with pyplot.style.context(["default", font, settings, _SAVING]), pyplot.ioff():
        yield


def columns_for(inches: float, most: int) -> int:
    """Return how many panels fit side by side, if each needs so many inches at the usual font."""
    return max(1, min(most, int(mpl.rcParams["figure.figsize"][0] / (inches * _scale()))))


def facets(
    parts: Sequence[tuple[str, pd.DataFrame]], columns: int = 0, height: float = 0
) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """Return a figure with a panel for each title and its rows, and each panel with its rows."""
    figure, found = panels([title for title, _ in parts], columns, height)
    return figure, [(axes, rows) for axes, (_, rows) in zip(found, parts, strict=True)]


def panels(titles: Sequence[str], columns: int = 0, height: float = 0) -> tuple[Figure, list[Any]]:
    """Return a figure with a panel for each title. `height` is in inches, for one panel."""
    columns = _filled(min(columns or columns_for(2.4, 3), len(titles)), len(titles))
    rows, width = math.ceil(len(titles) / columns), mpl.rcParams["figure.figsize"][0] / columns
    height = height * _scale() or min(
        0.4 * width + (2 if rows == 1 else 1.4) * _scale(), 3.5 * _scale()
    )
    figure = pyplot.figure(figsize=(width * columns, height * rows), layout="constrained")
    pyplot.close(figure)  # it is the caller's to show or save
    figure.savefig = partial(_save, figure, mpl.rcParams.find_all(_SAVED))  # type: ignore[method-assign]
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[i], title=title) for i, title in enumerate(titles)]


def _filled(columns: int, count: int) -> int:
    """Take a column less or more where that leaves no place empty."""
    near = (columns, max(columns - 1, 2), columns + 1)
    return next((each for each in near if count % each == 0), columns)


def note(text: str) -> Figure:
    """Return a figure that says why there is nothing to draw."""
    figure, (axes,) = panels([text], height=0.8)
    axes.set_axis_off()
    return finish(figure)


def key(axes: Any, label: str, **look: Any) -> None:
    """Explain a kind of mark in the legend."""
    axes.plot([], [], label=label, **{"color": "0.2"} | look)


def ticks_at(axes: Any, values: Any) -> None:
    """Put the ticks of a logarithmic x axis at a few values."""
    ticks = sorted(set(values))
    inches = axes.figure.get_figwidth() * axes.get_position().width / _scale()
    letter = np.log(ticks[-1] / ticks[0]) * 0.085 / inches  # its width along the axis
    kept = ticks[:1]
    for tick in ticks[1:]:
        if np.log(tick / kept[-1]) > letter * (len(f"{tick:g}") + 0.5):
            kept.append(tick)
    axes.set_xscale("log")
    axes.set_xticks(kept, [f"{tick:g}" for tick in kept])
    axes.set_xticks([], minor=True)


def label_y(axes: Any, text: str) -> None:
    """Label the y axis once in each row of panels."""
    axes.set_ylabel(text if axes.get_subplotspec().is_first_col() else "")


def heading(figure: Figure, text: str) -> None:
    text = _wrap(text, 0.85 * figure.get_figwidth())
    figure.suptitle(text, fontsize="medium", fontweight="bold")
    figure.set_figheight(figure.get_figheight() + (text.count("\n") + 1.5) * 0.135 * _scale())


def name_ends(axes: Any, ends: Sequence[tuple[Any, str, Any]], heading: str = "") -> None:
    """Write a text to the right of the panel for each line's last point, text and colour."""
    if not ends:
        return
    axes.autoscale_view()
    across, places = (axes.transScale + axes.transLimits).transform([end[0] for end in ends]).T
    order = np.argsort(places)
    texts = [_wrap(ends[i][1], _END_WIDTH * _scale()) for i in order]
    line = 0.135 * _scale() / (axes.get_position().height * axes.figure.get_figheight())
    heights = line * np.array([text.count("\n") + 1 for text in texts])
    # Stack the texts, then raise each as near to its line as keeps their order.
    stacked = np.cumsum(heights) - heights / 2
    rise = places[order] - stacked
    rise = (np.maximum.accumulate(rise) + np.minimum.accumulate(rise[::-1])[::-1]) / 2
    rise = np.minimum(rise.clip(0), 1 - heights.sum() - line * bool(heading))
    for i, text, place in zip(order, texts, stacked + rise, strict=True):
        point, _, colour = ends[i]
        leader = {"arrowstyle": "-", "color": "0.7", "lw": 0.4, "relpos": (0, 0.5), "shrinkA": 0}
        # A long leader would read as a curve that flattens, so there the colour must do.
        look = {"color": colour, "va": "center", "arrowprops": leader if across[i] > 0.9 else None}
        axes.annotate(text, point, (1.03, place), textcoords="axes fraction", **look)
    axes.text(1.03, 1, heading, transform=axes.transAxes, va="top", style="italic")


def finish(figure: Figure, first: Sequence[str] = ()) -> Figure:
    """Fit the text to the width, and gather the labels in one legend, with `first` at its head."""
    entries: dict[str, Any] = dict.fromkeys(first)
    rows, by_colour = defaultdict(list), defaultdict[str, dict[str, Line2D]](dict)
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
        for label, handle in zip(labels, handles, strict=True):
            if isinstance(handle, Line2D) and handle.get_marker() in ("", "None"):
                by_colour[label].setdefault(colors.to_hex(handle.get_color()), handle)
        if legend := axes.get_legend():
            legend.remove()
        axes.tick_params(which="both", labelsize=mpl.rcParams["font.size"])
        for axis in (axes.xaxis, axes.yaxis):
            if isinstance(axis.get_major_formatter(), ticker.LogFormatter):
                _plain_log_ticks(axis)
        if place := axes.get_subplotspec():
            rows[place.rowspan.start].append(axes)
    # A label that lines of several colours share gets a piece of each.
    entries |= {label: tuple(own.values()) for label, own in by_colour.items() if len(own) > 1}
    height = figure.get_figheight() + sum(map(_wrap_titles, rows.values())) * 0.135 * _scale()
    below = _legend(figure, {label: handle for label, handle in entries.items() if handle})
    figure.set_figheight(max(height, 3 * below) + below)  # the legend takes a quarter at most
    return figure


def _scale() -> float:
    return mpl.rcParams["font.size"] / FONT_SIZE


def _wrap(text: str, inches: float) -> str:
    letters = max(int(inches / (0.06 * _scale())), 8)
    lines = text.replace(" = ", "\xa0=\xa0").split("\n")  # a name stays with its value
    return "\n".join(textwrap.fill(line, letters) for line in lines).replace("\xa0", " ")


def _wrap_titles(row: list[Any]) -> int:
    """Return their lines."""
    width, columns = row[0].figure.get_figwidth(), row[0].get_subplotspec().get_geometry()[1]
    for axes in row:
        axes.title.set_text(_wrap(axes.get_title(), width / columns - 0.5))
    return max(len(axes.get_title().splitlines()) for axes in row)


def _legend(figure: Figure, entries: dict[str, Any]) -> float:
    """Put it under the panels, in as many columns as fit, and return its height in inches."""
    if not entries:
        return 0
    labels = [_wrap(label, figure.get_figwidth() - 0.8) for label in entries]
    inches = figure.dpi_scale_trans.inverted()
    look: dict[str, Any] = {"loc": "outside lower center"}
    look["handler_map"] = {tuple: HandlerTuple(ndivide=None, pad=0)}
    for columns in range(min(len(labels), 6), 0, -1):
        legend = figure.legend(entries.values(), labels, ncols=columns, **look)
        width, height = legend.get_window_extent().transformed(inches).size
        if width < figure.get_figwidth() - 0.1 or columns == 1:
            break
        legend.remove()
    return height


def _plain_log_ticks(axis: Any) -> None:
    """Write powers of ten in plain text. Matplotlib's own have exponents in a smaller font."""
    low, high = sorted(axis.get_view_interval())
    short = high < 100 * low
    axis.set_major_locator(ticker.LogLocator(subs=(1, 3) if short else (1,), numticks=7))
    axis.set_major_formatter("{x:,g}" if short and 1e-3 < low < high < 1e5 else _power_of_ten)
    axis.set_minor_formatter(ticker.NullFormatter())
    if high < 10 * low:
        axis.set_major_locator(ticker.MaxNLocator(4))


def _power_of_ten(value: float, _: Any) -> str:
    mantissa, exponent = f"{value:.2e}".split("e")
    factor = f"{float(mantissa):g}·".removeprefix("1·")
    return f"{factor}10{str(int(exponent)).translate(_SUPERSCRIPTS)}"


def _save(figure: Figure, settings: Any, *arguments: Any, **options: Any) -> None:
    with mpl.rc_context(settings):
        Figure.savefig(figure, *arguments, **options)
