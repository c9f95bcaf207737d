"""The averaged estimator's overlap against SGD's learning rate."""

from matplotlib.figure import Figure

from ..analysis.curves import VARIANT
from ..theory import bounds
from . import labels, style


def draw(read: labels.Reader) -> Figure:
    metrics = read("metrics")
    rows = labels.chosen(metrics[(metrics["method"] == "sgd") & ~metrics["ladder"]], "average")
    rows = rows.assign(
        overlap=rows["overlap"].fillna(0), setting=rows["setting"].map(_without_rate)
    )
    names = labels.variant_names(rows)
    cases = labels.cases(rows, "d", "n")
    figure, panels = style.panels(len(cases), 3, width=4.2, height=3.2)
    for axes, (title, case) in zip(panels, cases, strict=True):
        for key, curve in labels.groups(case, VARIANT):
            look = style.series(list(names).index(key))
            medians = curve.groupby("lr")["overlap"].median()
            axes.plot(medians, **look, markersize=5, label=names[key])
            off = medians[(curve["status"] != "ok").groupby(curve["lr"]).mean() >= 0.5]
            if len(off):
                axes.plot(off, ls="", **look, mfc="white", markersize=5)
                label = "hollow: the iterate left the equator in most runs"
                axes.plot([], [], "o", color="black", mfc="white", label=label)
        signed = labels.signed(case)
        labels.shade_equator(axes, case, signed)
        scale = bounds.rate_scale(case["d"].iloc[0])
        axes.axvline(scale, color="black", ls=":", lw=0.9, label="η = 1/√d")
        axes.set(xscale="log", xlabel="learning rate η", ylabel="median overlap with θ*")
        axes.set(title=title, ylim=(max(axes.get_ylim()[0], -1.05) if signed else 0, 1.05))
    labels.footnote(figure)
    style.legend_below(figure)
    return figure


def _without_rate(setting: str) -> str:
    """Drop the rate, which is the x axis, and always name the batch size."""
    parts = [part for part in labels.parameters(setting) if not part.startswith("lr=")]
    if not any(part.startswith("batch_size=") for part in parts):
        parts.insert(0, "batch_size=1")
    return ", ".join(parts)
