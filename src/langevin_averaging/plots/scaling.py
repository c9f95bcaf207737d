"""A ladder's main figure: the threshold n* against d, beside the theory's slopes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..analysis.curves import CASE, VARIANT, squares
from . import labels, looks, style

PREDICTION: dict[str, Any] = {"color": "#DDCC77", "linewidth": 4, "zorder": 0.5}
PREDICTION["label"] = "predicted for the limit†"
_FLOOR = {"label": "predicted for the limit†, too low", "dashes": (1, 0.6)}
_SLOPE_NAME = {"va": "center", "color": "0.3", "bbox": {"fc": "white", "lw": 0, "pad": 0}}
_CENSORED = {"never crosses": ("n_max", "^", "above"), "starts above": ("n_min", "v", "below")}


def draw(read: labels.Reader) -> Figure:
    ladders = with_squares(read).query("ladder")
    curves = ladders[[*CASE, *VARIANT, "panel", "curve"]].drop_duplicates()
    rows = curves.merge(read("thresholds")).merge(read("exponents")[[*CASE, *VARIANT, "theory"]])
    figure, panels = style.facets(rows, height=2.5)
    look = looks.of_curves(ladders)
    for axes, case in panels:
        axes.set(xscale="log", yscale="log")
        # Algorithm 1 comes last and boldest, since other methods often have its thresholds.
        for ours, part in case.groupby(case["method"] == "langevin"):
            size = {"linewidth": 2, "markersize": 5.5} if ours else {"linewidth": 0.9}
            looks.lines(axes, part, "d", "n_star", estimator=None, zorder=2 + ours, **look, **size)
        intervals(axes, case, look["palette"])
        if "predicted" in case:  # the first release's tables have none
            _prediction(axes, case.dropna(subset="predicted"))
        _slopes(axes, case.dropna(subset=["n_star", "theory"]), case["d"].min(), case["d"].max())
        style.ticks_at(axes, case["d"])
        axes.set(xlabel="dimension d", ylabel="threshold n*")
    runs = ladders[ladders["iterate_rms"].notna() | (ladders["status"] != "ok")]
    runs = runs.drop_duplicates([*CASE, "method", "setting", "d", "n", "seed"])
    if flags := labels.flags(runs["status"]):
        style.key(figure.axes[0], "runs: " + flags.replace(", ", ",\n"), linestyle="")
    if "not_converged" in ladders and (count := ladders["not_converged"].sum()):
        style.key(figure.axes[0], f"iterations that did not converge: {count}", linestyle="")
    return style.finish(figure, ladders["curve"].unique())


def with_squares(read: labels.Reader) -> pd.DataFrame:
    """Return the runs that a ladder's figures show, with overlap², which is 0 if one diverged."""
    rows = labels.named(labels.chosen(read("metrics"), "average", "direct"))
    return rows.assign(square=squares(rows))


def intervals(axes: Any, case: pd.DataFrame, palette: dict[str, Any]) -> None:
    for (name,), curve in labels.groups(case, ["curve"]):
        known = curve[~curve["censored"] & (curve["seeds"] > 1)]
        for end, edge in (("low", "n_min"), ("high", "n_max")):
            off, reach = known[end].isna(), known[end].fillna(known[edge])
            dashes = np.where(off, ":", "-").tolist() or "-"
            axes.vlines(known["d"], known["n_star"], reach, palette[name], dashes, linewidth=0.7)
            if off.any():
                style.key(axes, "the interval runs off the ladder", linestyle=":", linewidth=0.7)
        for reason, (end, marker, side) in _CENSORED.items():
            if len(part := curve[curve["censored_because"].fillna("") == reason]):
                hollow = {"marker": marker, "linestyle": "", "mfc": "white", "markersize": 5}
                axes.plot(part["d"], part[end], color=palette[name], **hollow)
                style.key(axes, f"n* is {side} the ladder", **hollow)


def prediction_look(case: pd.DataFrame) -> dict[str, Any]:
    """Draw it apart for an even Hermite link, whose heavy samples it leaves out."""
    floor = (case["link"].eq("hermite").fillna(False) & (case["k"] % 2 == 0)).any()
    return PREDICTION | (_FLOOR if floor else {})


def _prediction(axes: Any, rows: pd.DataFrame) -> None:
    """Draw a line for each data set's limit, and one for its partial trace, which may differ."""
    for _, curve in rows.groupby([rows["model_keys"], rows["method"] == "partial_trace"]):
        curve = curve.drop_duplicates("d").sort_values("d")
        axes.plot(curve["d"], curve["predicted"], **prediction_look(curve))


def _slopes(axes: Any, rows: pd.DataFrame, least_d: float, most_d: float) -> None:
    """Draw each through the middle of the first curve that theory gives it to."""
    for place, (slope, sharing) in enumerate(rows.groupby("theory")):
        curve = sharing[sharing["curve"] == sharing["curve"].iloc[0]]
        height = np.exp(np.mean(np.log(curve["n_star"] / curve["d"] ** slope)))
        beyond = max(most_d / least_d, 1.5) ** (0.06 + 0.14 * place)  # keeps the names apart
        d = np.array([curve["d"].min(), most_d * beyond])
        axes.plot(d, height * d**slope, zorder=1, label="the theory's slope", **style.GUIDE)
        end = (d[1], height * d[1] ** slope)
        axes.annotate(f" {slope:g}", end, annotation_clip=False, **_SLOPE_NAME)
