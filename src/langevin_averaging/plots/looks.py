"""Colours, markers and dashes. A method has one colour and one marker in every figure."""

import zlib
from collections.abc import Iterable
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns

from ..curves import flags
from ..theory import equator, parity
from . import style

# From Okabe and Ito's palette and Paul Tol's, which stay distinct for colour-blind readers.
_METHODS = {
    "langevin": ("#0072B2", "o"),
    "online_sgd": ("#D55E00", "s"),
    "label_transform": ("#009E73", "^"),
    "warm_start": ("#CC79A7", "D"),
    "smoothed_sgd": ("#E69F00", "v"),
    "sgd": ("#56B4E9", "P"),
    "limit": ("#000000", "X"),
    "power_iteration": ("#882255", "<"),
    "homotopy": ("#E69F00", ">"),
    "partial_trace": ("#332288", "h"),
    "unfolding": ("#009E73", "p"),
    "amp": ("#56B4E9", "d"),
    "averaged_gradient": ("#999933", "H"),
    "sgd_limit": ("#882255", "d"),
    "optimal_spectral": ("#332288", "<"),
    "uniform_points": ("#D55E00", "^"),
    "sir": ("#CC79A7", "p"),
    "save": ("#56B4E9", ">"),
}
_OTHER_COLOURS, _OTHER_MARKERS = ["#AA4499", "#117733", "#CC3311", "#EE7733", "#777777"], "*8sv^D"
COLOURS, MARKERS = map(list, zip(*_METHODS.values(), strict=True))
# Plain dashes come last, since a prediction has them.
_DASHES = ["", (1, 1), (4, 1, 1, 1), (2, 2.5), (4, 1.5), (7, 1.5)]
_MOST_DASHED = 3  # curves of one colour, above which they take shades of it too
_OURS = "langevin"
FLAGGED, PREDICTED = "flagged runs", "predicted†"


def of_method(name: str) -> tuple[str, str]:
    """Return a colour and a marker. Those of any other method follow from its name."""
    number = zlib.crc32(name.encode())
    return _METHODS.get(name, (_OTHER_COLOURS[number % 5], _OTHER_MARKERS[number % 6]))


def of_rate(lr: float) -> tuple[str, str]:
    """Return a colour and a marker for each half of a power of ten."""
    return list(_METHODS.values())[(round(2 * np.log10(lr)) + 2) % 7]


def of_methods(methods: Iterable[str]) -> dict[str, tuple[str, str]]:
    """Do so within one figure. A method whose colour or marker is taken gets a spare one."""
    marks: dict[str, tuple[str, str]] = {}
    for name in sorted(dict.fromkeys(methods), key=lambda name: name not in _METHODS):
        colour, marker = of_method(name)
        colours, markers = ([mark[i] for mark in marks.values()] for i in (0, 1))
        # Each takes the first that is used least. The first of the colours is Algorithm 1's alone.
        marks[name] = (
            min([colour, *_OTHER_COLOURS, *COLOURS[1:]], key=colours.count),
            min([marker, *_OTHER_MARKERS, *MARKERS[1:]], key=markers.count),
        )
    return marks


def of_settings(rows: pd.DataFrame) -> dict[str, Any]:
    """Tell the curves apart by their rate if all are SGD's, or else as `of_curves` does."""
    if not (rows["method"].eq("sgd") & rows["lr"].notna()).all():
        return of_curves(rows)
    return _dashed(rows, rows["lr"].map(of_rate))


def of_curves(rows: pd.DataFrame) -> dict[str, Any]:
    """Return seaborn's arguments for the column `curve`, with a colour and a marker a method."""
    return _dashed(rows, rows["method"].map(of_methods(rows["method"].unique())))


def _dashed(rows: pd.DataFrame, marks: pd.Series) -> dict[str, Any]:
    """Tell the curves that share a mark apart, with a key's values in one order for all marks."""
    curves = rows.assign(mark=marks.to_numpy()).drop_duplicates("curve")
    curves["other"] = ~curves["estimator"].isin(["average", "direct"])
    curves["place"] = pd.factorize(curves["varied"])[0]
    looks: dict[str, Any] = {"palette": {}, "markers": {}, "dashes": {}, "sizes": {}}
    for (colour, marker), own in curves.sort_values(["other", "place"]).groupby("mark"):
        tones = _tones(colour, len(own)) if len(own) > _MOST_DASHED else [colour] * len(own)
        for i, curve in enumerate(own.itertuples()):
            looks["palette"][curve.curve], looks["markers"][curve.curve] = tones[i], marker
            looks["dashes"][curve.curve] = _DASHES[i] if i < len(_DASHES) else (i, 1, 1, 1)
            looks["sizes"][curve.curve] = 1.9 if curve.method == _OURS and not i else 1.1
    return looks | {"hue": "curve", "style": "curve", "size": "curve"}


def _tones(colour: str, count: int) -> list[Any]:
    """Return shades of one colour, from dark to light."""
    ends = [sns.set_hls_values(colour, l=lightness) for lightness in (0.15, 0.72)]
    return list(sns.blend_palette(ends, count))


def of_line(look: dict[str, Any], curve: pd.DataFrame) -> dict[str, Any]:
    """Return Matplotlib's arguments for one curve's rows, from those of `of_curves`."""
    name = curve["curve"].iloc[0]
    return {
        "color": look["palette"][name],
        "marker": look["markers"][name],
        "linestyle": (0, look["dashes"][name]) if look["dashes"][name] else "-",
        "linewidth": look["sizes"][name],
        "markersize": 2 + 1.5 * look["sizes"][name],
        "zorder": 3 + (curve["method"].iloc[0] == _OURS),
    }


def shades(count: int) -> list[Any]:
    """Return ordered colours, from light to dark."""
    return list(map(tuple, mpl.colormaps["viridis"](np.linspace(0.8, 0, count))))


def lines(axes: Any, rows: pd.DataFrame, x: str, y: str = "overlap", **options: Any) -> None:
    """Draw medians over seeds, with a band from the least seed to the greatest."""
    usual = {"estimator": "median", "errorbar": ("pi", 100), "legend": "full", "mew": 0}
    usual["err_kws"] = {"alpha": 0.15, "linewidth": 0}
    ours = rows.get("method", pd.Series("", rows.index)) == _OURS
    for on_top, part in rows.groupby(ours.to_numpy()):
        sns.lineplot(part, x=x, y=y, ax=axes, **usual | {"zorder": 2 + on_top} | options)


def rings(
    axes: Any,
    rows: pd.DataFrame,
    x: str,
    y: str = "overlap",
    centre: str = "median",
    least_share: float = 0,
) -> None:
    """Ring the points of `lines` where any runs, and at least this share of them, have a flag."""
    points = rows.assign(off=flags.any_raised(rows)).groupby(["curve", x], as_index=False)
    points = points.agg({y: centre, "off": "mean"})
    points = points[(points["off"] > 0) & (points["off"] >= least_share)]
    ring(axes, points[x], points[y])


def ring(axes: Any, x: Any, y: Any, colour: Any = "black") -> None:
    if len(x):
        look: dict[str, Any] = {"marker": "o", "ls": "", "mfc": "none", "markersize": 8, "mew": 0.7}
        axes.plot(x, y, color=colour, clip_on=False, zorder=5, **look)
        style.key(axes, FLAGGED, **look)


def prediction(axes: Any, x: Any, y: Any, colour: Any, **look: Any) -> None:
    """Draw a thin, dashed line under the points."""
    axes.plot(x, y, color=colour, label=PREDICTED, linewidth=0.7, dashes=(7, 2), zorder=1.5, **look)


def equator_band(rows: pd.DataFrame, d: Any) -> tuple[Any, Any]:
    """Return the ends of the equator at d, for the overlaps of one panel."""
    edge = equator.uniform_range(d)
    return -edge if parity.is_signed(rows["k"].iloc[0]) else 0, edge


EQUATOR: dict[str, Any] = {
    "color": style.SHADE,
    "linewidth": 0,
    "zorder": 0,
    "label": "equator",
}


def overlap_axis(axes: Any, rows: pd.DataFrame) -> None:
    """Make y an overlap at one d, with the equator."""
    low, high = equator_band(rows, rows["d"].iloc[0])
    axes.axhspan(low, high, **EQUATOR)
    axes.set_ylim(max(axes.get_ylim()[0], -1.04) if low else 0, 1.04)
    axes.set_ylabel("overlap with θ*" if low else "|overlap| with θ*")
