"""The time average's overlap and the iterate's, over time: the paper's Figure 1."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..curves import flags, predicted
from ..curves.naming import CASE
from ..theory import bounds
from . import labels, looks, style
from .kinds import Wording

_RUN = [*CASE, "d", "n", "method", "setting"]
_MARKED = slice(None, None, -6)  # the checkpoints that have a marker
_HOLLOW: dict[str, Any] = {"ls": "", "mfc": "white", "mew": 0.7, "markersize": 4.5}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    everything = side_by_side(with_predictions(over_time(read)))
    rows = labels.chosen(everything, "average")
    # The iterate has its thin line, and needs a curve only if nothing else was chosen.
    alone = rows.groupby(_RUN, dropna=False)["estimator"].transform("nunique") == 1
    rows = rows[alone | (rows["estimator"] != "last")]
    rows = labels.marked(with_rates(labels.named(rows, wording)))
    look = looks.of_settings(rows)
    figure, panels = style.facets(labels.cases(rows.sort_index(), wording, "d", "n"))
    for axes, case in panels:
        thin_iterates(axes, case, everything, look)
        curves(axes, case, look)
    return style.finish(figure, rows["curve"].unique())


def cost(read: labels.Reader, wording: Wording) -> Figure:
    """Draw the overlap against the work so far, for each estimator of a run."""
    rows = labels.chosen(over_time(read), "average", "drift_average", "last")
    rows = _against_work(with_predictions(rows))
    rows = labels.marked(labels.named(rows, wording))
    figure, panels = style.facets(labels.cases(rows, wording, "d", "n"))
    for axes, case in panels:
        curves(axes, case, looks.of_curves(rows))
        axes.axhline(0.9, label="overlap 0.9", **style.GUIDE)
    return style.finish(figure, rows["curve"].unique())


def over_time(read: labels.Reader) -> pd.DataFrame:
    """Return the checkpoints. Seeds may differ in their steps, so each takes the median's."""
    rows = read("trajectories")
    rows = rows[rows["step"].notna() & ~rows["ladder"]]
    curve = [*_RUN, "estimator"]
    rows = rows.assign(place=places(rows))
    along = [name for name in ("step", "time", "gradients") if name in rows]
    return rows.assign(**rows.groupby([*curve, "place"], dropna=False)[along].transform("median"))


def places(rows: pd.DataFrame) -> pd.Series:
    """Count each run's checkpoints from its end, since seeds may differ in their steps."""
    return rows.groupby([*_RUN, "estimator", "seed"], dropna=False).cumcount(ascending=False)


def with_predictions(rows: pd.DataFrame) -> pd.DataFrame:
    """Add the root of the predicted mean of overlap², as `predicted`."""
    return rows.assign(predicted=predicted.squares(rows) ** 0.5)


def side_by_side(rows: pd.DataFrame) -> pd.DataFrame:
    """Add `x` and its label `axis`: the step, or the work where two methods' steps differ in it."""
    if rows["method"].nunique() > 1 and _counted(rows):
        return _against_work(rows)
    return rows.assign(x=rows["step"], axis="step")


def _counted(rows: pd.DataFrame) -> bool:
    """Runs up to 0.3.0 have no count, and nor has one that never calls the drift."""
    return "gradients" in rows and bool(rows["gradients"].notna().all())


def _against_work(rows: pd.DataFrame) -> pd.DataFrame:
    if not _counted(rows):
        return rows.assign(x=rows["step"] * rows["chains"].fillna(1), axis="steps × chains")
    units = rows["model"].map({"tensor_pca": "evaluations of the drift"})
    return rows.assign(x=rows["gradients"], axis=units.fillna("gradients of single samples"))


def with_rates(rows: pd.DataFrame) -> pd.DataFrame:
    """Order SGD's curves by their rate, name it, and mark those beyond the paper's assumption."""
    rates = rows[rows["method"] == "sgd"].groupby("curve")[["lr", "d"]].max()
    names = {}
    for name, (lr, d) in rates.iterrows():
        names[name] = name if "η" in name else f"{name}, η = {lr:g}"
        names[name] += "" if bounds.is_small_rate(lr, d) else " (large)"
    return rows.assign(curve=rows["curve"].replace(names)).sort_values("lr", kind="stable")


def curves(axes: Any, case: pd.DataFrame, look: dict[str, Any]) -> None:
    axes.set(xscale="log", xlim=(0.8 * case["x"].min(), 1.6 * case["x"].max()))
    looks.lines(axes, case, "x", markevery=_MARKED, markersize=4.5, **look)
    for name, curve in case.dropna(subset="predicted").groupby("curve"):
        line = curve.groupby("x")["predicted"].median()
        looks.prediction(axes, line.index, line, look["palette"][name])
    looks.overlap_axis(axes, case)
    axes.set_xlabel(case["axis"].iloc[0])
    for name, curve in case.groupby("curve"):
        # A ring at the end would also enclose any other curve that ends there.
        if flags.any_raised(curve[curve["place"] == 0]).mean() >= 0.5:
            points = curve.groupby("x")["overlap"].median().iloc[_MARKED]
            own = {"color": look["palette"][name], "marker": look["markers"][name]}
            axes.plot(points, zorder=4, **own, **_HOLLOW)
            style.key(axes, f"hollow: {looks.FLAGGED}", marker="o", **_HOLLOW)


def thin_iterates(axes: Any, case: pd.DataFrame, everything: pd.DataFrame, look: dict) -> None:
    last = everything[everything["estimator"] == "last"]
    last = last.merge(case.sort_values("seed").drop_duplicates(_RUN)[[*_RUN, "seed", "curve"]])
    if len(last):
        # The more there are, the more they recede.
        alpha = max(0.5 / last["curve"].nunique(), 0.3)
        thin: dict[str, Any] = {"linewidth": 0.5, "alpha": alpha, "zorder": 1}
        colours = {"hue": "curve", "palette": look["palette"]}
        looks.lines(axes, last, "x", estimator=None, legend=False, **colours, **thin)
        for name in last["curve"].unique():
            style.key(axes, "last iterate", color=look["palette"][name], **thin | {"alpha": 0.5})
