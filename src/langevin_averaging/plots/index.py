"""For a data file: the best estimates, each with its fitted link, on one seed's held-out rows."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..curves.naming import CASE, VARIANT
from . import labels, looks, style
from .kinds import Wording

_MOST_ESTIMATES = 3  # for each file
_SAME = 0.99  # the correlation from which on two indices are one estimate


def draw(read: labels.Reader, wording: Wording) -> Figure:
    rows = labels.chosen(read("metrics"), "average", "direct").dropna(subset="p_value")
    if rows.empty:
        return style.note("No run gave a direction.")
    first_seed = rows.groupby("method")["seed"].transform("min")
    rows = labels.marked(labels.named(rows[rows["seed"] == first_seed], wording))
    rows["r2"] = rows.get("r2", np.nan)  # earlier releases fitted no link
    rows = rows.sort_values(["r2", "p_value"], ascending=[False, True], kind="stable")
    estimates = rows[[*CASE, *VARIANT, "seed", "curve", "r2", "p_value"]]
    points = estimates.merge(read("index"))
    best = pd.concat(_best(part) for _, part in labels.groups(points, ["model", "label_name"]))
    parts = [
        (f"{title}\n{_scores(part.iloc[0], points['component'].any())}", part)
        for title, case in labels.cases(best, wording)
        for _, part in labels.groups(case, ["label_name", "curve", "component"])
    ]
    figure, panels = style.facets(parts, style.columns_for(1.75, _MOST_ESTIMATES), height=1.8)
    for axes, part in panels:
        size = 12 if len(part) < 300 else 4
        look = {"color": looks.COLOURS[0], "s": size, "lw": 0, "alpha": 0.6}
        axes.scatter(part["index"], part["label"], label="held-out rows", **look)
        if "fitted" in part and len(line := part.dropna(subset="fitted").sort_values("index")):
            axes.plot(line["index"], line["fitted"], "k", label="link, fitted on the other rows")
        axes.set(xlabel="index", ylabel=part["label_name"].iloc[0])
    return style.finish(figure)


def _scores(row: pd.Series, numbered: bool) -> str:
    words = [f"R² = {row['r2']:.2f}"] if pd.notna(row["r2"]) else []
    words += [f"p = {row['p_value']:.2g}", *[f"index {row['component'] + 1}"] * int(numbered)]
    return f"{row['curve']}\n{', '.join(words)}"


def _best(points: pd.DataFrame) -> pd.DataFrame:
    """Keep the first few estimates that differ, each turned to point as the first does."""
    kept: list[pd.DataFrame] = []
    for _, own in labels.groups(points, [*CASE, "curve"]):
        own = own.reset_index(drop=True)
        alike = [own["index"].corr(each["index"]) for each in kept if len(each) == len(own)]
        if len(kept) < _MOST_ESTIMATES and not any(abs(value) > _SAME for value in alike):
            rising = alike[0] if alike else own["index"].cov(own["label"])
            kept.append(own.assign(index=-own["index"]) if rising < 0 else own)
    return pd.concat(kept)
