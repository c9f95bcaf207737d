"""The mean overlap² over two numeric keys: a phase diagram."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.tri import Triangulation

from ..curves import flags, predicted
from ..curves.naming import CASE, KEYS, LEVEL, has_method_key, method_key_names, squares
from ..theory import equator
from . import labels, looks, names, style
from .kinds import Wording

# It darkens steadily, so it reads in grey, and it stops where black lines would be lost.
_COLOURS = ListedColormap(mpl.colormaps["GnBu"](np.linspace(0, 0.8, 256)))
_SHADING: dict[str, Any] = {"cmap": _COLOURS, "norm": Normalize(0, 1)}
_HATCHES = {"left_equator": "////", "stuck": "....", "diverged": "xxxx", "over_budget": "||||"}
_HATCHED = {"facecolor": "none", "edgecolor": "0.2", "linewidth": 0, "hatch_linewidth": 0.4}
_LEVEL_LINE: dict[str, Any] = {"color": "black", "linewidth": 1.6}
_NOT_RUN = "0.72"  # white would pass for an overlap of 0
_MOST_REACH = np.log10(2)  # of a cell from its middle, on a logarithmic axis
_UNEVEN = 1.4  # a gap this much wider than usual is uneven spacing. A missing value makes it 2
_MOST_TICKED = 4  # whole values, up to which each has a tick
_AXIS_NAMES = {"n": "samples n", "d": "dimension d"}
_PREDICTED = _LEVEL_LINE | {"linewidth": 0.6}
_EDGE = {"color": "#D55E00", "linewidth": 0.9}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    rows = labels.chosen(read("metrics"), "average", "direct")
    x, y = wording.axes
    rows = rows.assign(x=typical(rows, x), y=typical(rows, y))
    rows = _spread(_spread(rows, "x", x), "y", y).dropna(subset=["x", "y"])
    if rows.empty:
        return style.note(f"No run has a value of both {x} and {y}.")
    # Where a method and the model both have a key of that name, the axis is the method's.
    of_model = {x, y} - method_key_names(rows)
    named = labels.named(rows, wording, hidden_of_method=[x, y], hidden_of_model=of_model)
    rows["curve"] = named["curve"]
    cases = _cases(rows, wording)
    # What all panels share is said once, above them.
    parts = labels.split(cases if len(cases) > 1 else [("", rows)], "curve")
    parts = [(title + labels.mark(part), part) for title, part in parts]
    figure, panels = shade(parts, wording.level)
    for axes, part in panels:
        predictions(axes, part, wording.level)
        axes.set(xlabel=_axis_name(x), ylabel=_axis_name(y))
    if len(cases) == 1:
        style.heading(figure, cases[0][0].replace("\n", ", "))
    return style.finish(figure)


def typical(rows: pd.DataFrame, key: str) -> pd.Series:
    """Return a key's median over seeds, since a default such as ε's follows the data."""
    same = rows.groupby([*CASE, "method", *KEYS, "d", "n"], dropna=False)
    return same[key].transform("median").astype(float)


def shade(parts: labels.Parts, level: float) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    """Return a figure whose panels have a cell for each value of the columns `x` and `y`."""
    figure, panels = style.facets(parts, style.columns_for(2, 3), height=2.1)
    for axes, rows in panels:
        _panel(axes, rows, level)
    subspaces = any(not squares(rows).equals(rows["overlap"].fillna(0) ** 2) for _, rows in parts)
    name = "mean least overlap²" if subspaces else "mean overlap²"
    bar = figure.colorbar(
        ScalarMappable(**_SHADING), ax=figure.axes, label=name, aspect=35, pad=0.02
    )
    bar.ax.axhline(level, **_LEVEL_LINE)
    return figure, panels


def _axis_name(key: str) -> str:
    return _AXIS_NAMES.get(key, names.of_key_alone(key))


def _spread(rows: pd.DataFrame, axis: str, key: str) -> pd.DataFrame:
    """Repeat the runs of a method that has no such key at each value that the others have."""
    # A key that is given may have no one value, as a formula in t has none.
    has_key = rows[axis].notna() | has_method_key(rows, key)
    counts = has_key.groupby([rows["model"], rows["method"]]).transform("sum")
    values = rows[[axis]].dropna().drop_duplicates()
    repeated = rows[counts == 0].drop(columns=axis).merge(values, how="cross")
    return pd.concat([rows[counts > 0], repeated], ignore_index=True)


def _cases(rows: pd.DataFrame, wording: Wording) -> labels.Parts:
    """Part the rows by their model, and by each of k, d and n that is on no axis."""
    if "k" in wording.axes:
        models = labels.groups(rows, ["model", "link"])
        parts = [(", ".join(filter(pd.notna, key)).replace("_", " "), own) for key, own in models]
    else:
        parts = labels.cases(rows, wording)
    if "d" not in wording.axes:
        parts = labels.split(parts, "d", "d = {}".format)
    if "n" not in wording.axes:
        # A formula in a key on an axis gives each cell its own n.
        size = "n" if rows["ladder"].any() or "n_formula" not in rows else "n_formula"
        parts = labels.split(parts, size, lambda n: f"n = {n}".replace(" * ", "·"))
    return parts


def _panel(axes: Any, rows: pd.DataFrame, level: float) -> None:
    shares = flags.of_runs(rows)[list(_HATCHES)]
    cells = rows[["x", "y"]].assign(square=squares(rows), **shares)
    cells = cells.groupby(["x", "y"], as_index=False).mean()
    for axis, values in ((axes.xaxis, cells["x"]), (axes.yaxis, cells["y"])):
        axes.set(**{f"{axis.axis_name}scale": "log" if values.min() > 0 else "linear"})
        if len(ticks := values.unique()) <= _MOST_TICKED and (ticks % 1 == 0).all():
            axis.set_ticks(ticks, [f"{tick:,.0f}" for tick in ticks])
            axis.set_ticks([], minor=True)
    corners = _corners(axes, cells)
    look = {"array": cells["square"], "edgecolor": "face", "linewidth": 0.3, **_SHADING}
    axes.add_collection(PolyCollection(list(corners), **look))
    low, high = corners.min(axis=(0, 1)), corners.max(axis=(0, 1))
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    if not _cover_panel(axes, corners):
        axes.set_facecolor(_NOT_RUN)
        axes.fill([], [], label="not run", facecolor=_NOT_RUN)
    _contour(axes, cells, cells["square"] - level, f"overlap² = {level:g}", **_LEVEL_LINE)
    for status, hatch in _HATCHES.items():
        if (most := cells[status] > 0.5).any():
            look = {"hatch": hatch, **_HATCHED}
            axes.add_collection(PolyCollection(list(corners[most]), **look))
            axes.fill([], [], label=flags.WORDS[status], **look)


def _strips(cells: pd.DataFrame) -> tuple[str, str]:
    """Return the axis that parts the cells into strips, and then the one along the strips.

    The second's values may differ from strip to strip, as those of 0.1 * d do from d to d.
    """
    return ("x", "y") if cells["x"].nunique() <= cells["y"].nunique() else ("y", "x")


def _scaled(axes: Any, cells: pd.DataFrame) -> pd.DataFrame:
    """Return the cells' places after the axes' scales, in which distances are as they look."""
    return pd.DataFrame(axes.transScale.transform(cells[["x", "y"]]), cells.index, ["x", "y"])


def _corners(axes: Any, cells: pd.DataFrame) -> np.ndarray:
    """Return the four corners of each cell."""
    places = _scaled(axes, cells)
    across, along = _strips(cells)
    is_log = {"x": axes.get_xscale() == "log", "y": axes.get_yscale() == "log"}
    sides = {
        across: _sides([places[across]], is_log[across]),
        along: _sides([strip for _, strip in places.groupby(across)[along]], is_log[along]),
    }
    x = sides["x"].loc[cells.index, ["low", "high", "high", "low"]]
    y = sides["y"].loc[cells.index, ["low", "low", "high", "high"]]
    corners = np.stack([x, y], axis=-1)
    return axes.transScale.inverted().transform(corners.reshape(-1, 2)).reshape(corners.shape)


def _cover_panel(axes: Any, corners: np.ndarray) -> bool:
    shares = (axes.transScale + axes.transLimits).transform(corners.reshape(-1, 2))
    return bool(np.isclose(np.ptp(shares.reshape(corners.shape), axis=1).prod(axis=1).sum(), 1))


def _sides(strips: list[pd.Series], is_log: bool) -> pd.DataFrame:
    """Let each cell reach half way to its neighbours, but over no gap that is wider than usual."""
    gaps = np.concatenate([np.diff(np.unique(strip)) for strip in strips])
    reach = np.quantile(gaps, 0.5, method="lower") / 2 if len(gaps) else 0.1
    reach = min(reach, _MOST_REACH) if is_log else reach
    sides = []
    for places in strips:
        middles, which = np.unique(places, return_inverse=True)
        halves = np.diff(middles) / 2
        halves = np.pad(np.where(halves < _UNEVEN * reach, halves, reach), 1, constant_values=reach)
        sides.append(
            pd.DataFrame({"low": places - halves[which], "high": places + halves[which + 1]})
        )
    return pd.concat(sides)


def _contour(axes: Any, cells: pd.DataFrame, heights: pd.Series, label: str, **look: Any) -> None:
    """Draw the line on which the heights pass 0, between the middles of the cells."""
    cells, heights = cells[np.isfinite(heights)], heights[np.isfinite(heights)]
    across, along = _strips(cells)
    if not (1 < cells[across].nunique() < len(cells) and heights.min() < 0 < heights.max()):
        return
    places = _scaled(axes, cells)
    # With the strips set far apart, the triangles join each strip to the next.
    strip = places[across].rank(method="dense").to_numpy()
    triangles = Triangulation(strip, places[along] / np.ptp(places[along])).triangles
    mesh = Triangulation(places["x"], places["y"], triangles, np.ptp(strip[triangles], axis=1) > 1)
    plural = {f"{name}s": value for name, value in look.items()}
    axes.tricontour(mesh, heights, [0], transform=axes.transLimits + axes.transAxes, **plural)
    style.key(axes, label, **look)


def predictions(axes: Any, rows: pd.DataFrame, level: float) -> None:
    """Draw where the level is predicted, and where Algorithm 1 should leave the equator."""
    cells = predicted.typical(rows, ["x", "y"])
    excess = predicted.squares(cells) - level
    if level == LEVEL and not (cells["method"] == "langevin").any():  # only its threshold is known
        thresholds = cells.apply(predicted.at_settings, axis="columns")
        excess = np.log(cells["n"].astype(float)) - np.log(thresholds)
    _contour(axes, cells, excess, looks.PREDICTED, **_PREDICTED)
    widths = predicted.widths(cells)
    _contour(axes, cells, 1 / widths - 1 / equator.WIDTH, "predicted edge of the equator†", **_EDGE)
