"""From an experiment's tables to a figure of any kind."""

from importlib import import_module

import pandas as pd
from matplotlib.figure import Figure

from . import labels, style
from .kinds import MOST_OVER_TIME, Runs


def render(kind: str, read: labels.Reader, width: float, font_size: float) -> Figure:
    def scored(table: str) -> pd.DataFrame:
        """Leave out a model without a truth, whose missing overlaps would be drawn as 0."""
        rows = read(table)
        if kind == "index" or "overlap" not in rows:
            return rows
        blind = rows["overlap"].isna() & (rows["status"] != "diverged")
        return rows[~rows["model"].isin(rows["model"][blind])]

    with style.page(width, font_size):
        if (rows := scored("metrics")).empty:
            return style.note("The model gives no truth, so there is no overlap to draw.")
        try:
            describe(rows).require(kind)
        except ValueError as error:  # a user's method may turn out to return no run
            return style.note(f"The figure {error}.")
        return import_module(f".{kind}", __package__).draw(scored)


def describe(metrics: pd.DataFrame) -> Runs:
    fixed = metrics[~metrics["ladder"]]
    timed = fixed["estimator"] != "direct"
    settings = len(fixed.drop_duplicates(["model", "link", "k", "n", "method", "setting"]))
    return Runs(
        ladder=metrics["ladder"].any(),
        file="p_value" in metrics,
        timed=set(fixed[timed]["method"]),
        direct=not timed.all(),
        drifts=any((fixed["method"] == "langevin") & (fixed["eps"] != 0)),
        few=metrics["d"].nunique() == 1 and settings <= MOST_OVER_TIME,
    )
