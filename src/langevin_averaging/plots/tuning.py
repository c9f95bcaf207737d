"""The scan behind `tune`: each setting's score on the tuning seeds, against its keys."""

from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ..curves import flags, tuning
from ..curves.naming import CASE, method_key_names
from . import labels, looks, names, style
from .kinds import Wording
from .scaling import ARROWS, CENSORED

_PANEL = [*CASE, "method", "model_keys", "estimator"]
_PICK: dict[str, Any] = {"marker": "o", "linestyle": "", "mfc": "none", "markersize": 9}
_FLAGGED: dict[str, Any] = {"marker": "x", "ls": "", "markersize": 6, "label": looks.FLAGGED}


def draw(read: labels.Reader, wording: Wording) -> Figure:
    scanned = labels.chosen(read("tuning"), "average", "direct")
    # A model's title needs all of its columns, which the metrics have.
    examples = read("metrics").merge(scanned[_PANEL].drop_duplicates()).drop_duplicates(_PANEL)
    named = labels.named(examples, wording, hidden_of_method=method_key_names(examples))
    scanned = scanned.merge(named[[*_PANEL, "curve"]])
    sizes = "n = " + scanned["n_formula"].str.replace(" * ", "·")
    scanned["n_formula"] = sizes.mask(scanned["ladder"], "")
    parts = labels.split(labels.split(labels.cases(scanned, wording), "curve"), "n_formula")
    views = [
        (title + labels.mark(part), part, key)
        for title, part in parts
        for key in tuning.varied_keys(part)
    ]
    if not views:
        return style.note("No method has two settings on the same data.")
    titles = [title for title, _, _ in views]
    figure, panels = style.panels(titles, columns=style.columns_for(2.4, 2))
    dimensions = sorted(scanned["d"].unique())
    palette = dict(zip(dimensions, looks.shades(len(dimensions)), strict=True))
    for axes, (_, part, key) in zip(panels, views, strict=True):
        _against(axes, part, key, palette)
    style.key(panels[-1], "the pick", **_PICK)
    return style.finish(figure, [f"d = {d}" for d in dimensions])


def _against(axes: Any, rows: pd.DataFrame, key: str, palette: dict[int, Any]) -> None:
    """Draw the score at each value of a key, where the method's other keys are at their best."""
    ladder, others = rows["ladder"].iloc[0], len(tuning.varied_keys(rows)) > 1
    rows = rows.assign(x=_places(axes, rows, key), y=rows["score"])
    if ladder:
        rows["y"] = rows["score"].clip(rows["n_min"], rows["n_max"])
    best = rows.sort_values(["picked", "score"], ascending=[False, ladder])
    for d, line in best.drop_duplicates(["d", "x"]).sort_values("x").groupby("d"):
        axes.plot(line["x"], line["y"], marker="o", color=palette[d], label=f"d = {d}")
        pick = line[line["picked"]]
        axes.plot(pick["x"], pick["y"], color="black", **_PICK)
        if len(flagged := line[flags.any_raised(line)]):
            axes.plot(flagged["x"], flagged["y"], color="black", **_FLAGGED)
        for reason, (_, marker) in CENSORED.items():
            if len(part := line[line["censored_because"].fillna("") == reason]):
                axes.plot(part["x"], part["y"], color=palette[d], marker=marker, **ARROWS)
    axes.set_xlabel(names.of_key_alone(key) + (",\nwith the other keys at their best" * others))
    if ladder:
        axes.set(yscale="log", ylabel="samples n*")
    else:
        axes.set(ylim=(-0.05, 1.08), ylabel="mean overlap²")
    axes.margins(0.1)


def _places(axes: Any, rows: pd.DataFrame, key: str) -> Any:
    """Set up the x axis, and return each row's place on it. A list with a word is evenly spaced."""
    values = rows.get(tuning.column_of(key))
    if values is not None and values.notna().all():
        axes.set_xscale("log" if values.min() > 0 else "linear")
        return values
    places, texts = pd.factorize(rows.apply(tuning.text_of, axis="columns", key=key))
    axes.set_xticks(range(len(texts)), [text.strip("'").replace(" * ", "·") for text in texts])
    return places
