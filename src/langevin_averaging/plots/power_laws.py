"""Two further rates of the paper: the error against n, and the time that is needed against d."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..curves import flags, predicted
from ..curves.naming import CASE, CURVE, KEYS, VARIANT, squares, with_keys
from ..curves.thresholds import of_curves
from ..theory.parity import moment_order
from . import labels, looks, scaling, style
from .kinds import Wording
from .trajectories import over_time


def errors(metrics: pd.DataFrame) -> pd.DataFrame:
    """Return the runs of a ladder, each with the tangent of its angle to the truth.

    That is noise over signal, as the paper's Δ is. A sine would level off as the error nears 1.
    A run that is worse than a random direction counts as one, so that its error is finite.
    """
    rows = labels.chosen(metrics, "average", "direct").query("ladder")
    return rows.assign(error=np.sqrt(1 / squares(rows).clip(1 / rows["d"], 1) - 1))


def error(read: labels.Reader, wording: Wording) -> Figure:
    return error_against_n(errors(read("metrics")), wording)


def error_against_n(runs: pd.DataFrame, wording: Wording) -> Figure:
    """Draw every row of `errors`, within `style.page`."""
    rows = labels.marked(labels.named(with_keys(runs), wording))
    figure, panels = style.facets(labels.cases(rows, wording, "d"), style.columns_for(2.4, 2), 2.3)
    for axes, case in panels:
        axes.set(xscale="log", yscale="log")
        looks.lines(axes, case, "n", "error", markersize=4.5, **looks.of_curves(rows))
        n = np.array([case["n"].min(), case["n"].max()])
        end = case.loc[case["n"] == n[1], "error"].median()
        axes.plot(n, end * np.sqrt(n[1] / n), label="slope −½", **style.GUIDE | {"linestyle": ":"})
        axes.set_xlabel("samples n")
        style.label_y(axes, "tangent of the angle to θ*")
    return style.finish(figure, rows["curve"].unique())


def timed(read: labels.Reader) -> pd.DataFrame:
    """Return Algorithm 1's checkpoints with ε²·T over all chains as `n`, for `of_curves`."""
    rows = labels.chosen(over_time(read), "average").query("method == 'langevin' and eps > 0")
    work = rows["eps"] ** 2 * rows["time"] * rows["chains"]
    # Seeds may differ in their default ε, and must share their rungs.
    places = [rows[key] for key in (*CURVE, "n_formula", "d", "place")]
    work = work.groupby(places, dropna=False).transform("median")
    return rows.assign(data_size=rows["n"], n=work).dropna(subset="n")


def time_thresholds(rows: pd.DataFrame, curve: list[str]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the two tables that `of_curves` makes of `timed`, with the predicted times."""
    times, exponents = of_curves(rows, curve)
    ends = rows.query("place == 0")
    times = flags.recounted(times, ends, [*curve, "d"])  # not the checkpoints
    ends = ends.assign(n=ends["data_size"])
    ends["predicted"] = ends["eps"] ** 2 * predicted.times(ends) * ends["chains"]
    expected = ends.groupby([*curve, "d"], dropna=False, as_index=False)["predicted"].median()
    return times.merge(expected.astype(times.dtypes[curve]), how="left"), exponents


def time(read: labels.Reader, wording: Wording) -> Figure:
    if (rows := timed(read)).empty:
        return style.note("No run has a fixed ε and data that give a direction.")
    return time_against_d(*time_thresholds(rows, [*CASE, *VARIANT, *KEYS, "n_formula"]), wording)


def time_against_d(times: pd.DataFrame, exponents: pd.DataFrame, wording: Wording) -> Figure:
    """Draw the two tables of `time_thresholds`, within `style.page`."""
    sizes = ["n_formula"] if "n_formula" in times else []
    rows = scaling.with_fits(times, exponents, *sizes)
    rows["theory"] = rows["k"] + rows["k"].map(moment_order) - 1
    return scaling.with_slopes(rows, wording, "time ε²·T·chains", *sizes)
