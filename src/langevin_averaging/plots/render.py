"""From an experiment's tables to a figure of any kind."""

import pandas as pd
from matplotlib.figure import Figure

from ..curves.flags import with_over_budget
from ..curves.naming import CASE, is_tuned, method_key_names, with_keys
from . import (
    grid,
    heat,
    index,
    kinds,
    labels,
    ladder_views,
    parity,
    power_laws,
    rates,
    scaling,
    style,
    trajectories,
    tuning,
)
from . import map as heat_map

_DRAW = {
    "grid": grid.draw,
    "trajectories": trajectories.draw,
    "parity": parity.draw,
    "scaling": scaling.draw,
    "overlap": ladder_views.overlap,
    "collapse": ladder_views.collapse,
    "methods": ladder_views.methods,
    "index": index.draw,
    "cost": trajectories.cost,
    "heat": heat.draw,
    "map": heat_map.draw,
    "rates": rates.draw,
    "error": power_laws.error,
    "time": power_laws.time,
    "tuning": tuning.draw,
}


def render(
    kind: str,
    read: labels.Reader,
    width: float,
    font_size: float,
    wording: kinds.Wording | None = None,
) -> Figure:
    wording = wording or kinds.Wording()

    def scored(table: str) -> pd.DataFrame:
        """Leave out a model without a truth, whose missing overlaps would be drawn as 0."""
        rows = with_keys(read(table))
        if table not in ("metrics", "trajectories"):
            return rows
        rows = with_over_budget(rows)  # releases up to 0.4.0 stored no such column
        if kind == "index":
            return rows
        rows = (
            rows[~is_tuned(rows)]
            if _compares_settings(kind, wording, rows)
            else labels.tuned_alone(rows)
        )
        blind = rows["overlap"].isna() & (rows["status"] != "diverged")
        return rows[~rows["model"].isin(rows["model"][blind])]

    with style.page(width, font_size):
        if (rows := scored("metrics")).empty:
            return style.note("The model gives no truth, so there is no overlap to draw.")
        try:
            kinds.choose(kind, settings_of(rows))
        except ValueError as error:  # a user's method may turn out to return no run
            return style.note(f"The figure {error}.")
        figure = _DRAW[kind](scored, wording)
        # With a single case, the panels have the title themselves.
        if wording.title and len(rows.drop_duplicates(CASE)) > 1:
            style.heading(figure, wording.title)
        return figure


def _compares_settings(kind: str, wording: kinds.Wording, rows: pd.DataFrame) -> bool:
    """Tell whether a figure has a method's key on an axis, and so needs every setting."""
    keys = method_key_names(rows)
    return kind in ("heat", "map", "rates") or (kind == "scaling" and wording.against in keys)


def settings_of(metrics: pd.DataFrame) -> list[kinds.MethodSetting]:
    settings = metrics.drop_duplicates([*CASE, "method", "setting", "d", "n", "ladder"])
    tuned = is_tuned(with_keys(settings)).any()
    return [
        kinds.MethodSetting(
            method=row.method,
            d=row.d,
            ladder=row.ladder,
            file="p_value" in metrics,
            timed=row.estimator != "direct",
            eps=getattr(row, "eps", None),
            tuned=tuned,
        )
        for row in settings.itertuples()
    ]
