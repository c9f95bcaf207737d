"""The first-order estimator beside the second-order one: the paper's Figure 2."""

from matplotlib.figure import Figure

from ..theory import parity
from . import labels, looks, style
from .kinds import Wording
from .trajectories import (
    curves,
    over_time,
    side_by_side,
    thin_iterates,
    with_predictions,
    with_rates,
)

_ORDERS = {
    "first_order": "first order: the time average",
    "second_order": "second order: the top eigenvector",
}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    everything = side_by_side(with_predictions(over_time(read)))
    everything = everything.assign(overlap=everything["overlap"].abs())
    rows = labels.chosen(everything, *_ORDERS)
    if (rows["estimator"] != "last").any():
        rows = rows[rows["estimator"] != "last"]
    # A run has one name in both panels. Any other estimator goes beside the order that suits k.
    suited = rows["k"].map(lambda k: list(_ORDERS)[parity.moment_order(k) - 1])
    paired = rows["estimator"].isin(_ORDERS)
    others = rows["estimator"].replace("average", "time average")
    rows = rows.assign(
        side=rows["estimator"].where(paired, suited), estimator=others.mask(paired, "average")
    )
    rows = labels.marked(with_rates(labels.named(rows, wording)))
    parts = [
        (f"{title}\n{_ORDERS[side]}", part)
        for title, case in labels.cases(rows.sort_index(), wording, "d", "n")
        for side, part in case.groupby("side")
    ]
    figure, panels = style.facets(parts, style.columns_for(2.4, 2))
    look = looks.of_settings(rows)
    for axes, case in panels:
        if case["side"].iloc[0] == "second_order" or len(panels) == 1:
            thin_iterates(axes, case, everything, look)
        curves(axes, case.assign(k=2), look)  # these overlaps have no sign, as at an even k
    return style.finish(figure, rows["curve"].unique())
