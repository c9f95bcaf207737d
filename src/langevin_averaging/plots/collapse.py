"""A ladder's overlap² against n over the theory's power of d, where the lines should meet."""

from matplotlib.figure import Figure

from ..analysis.curves import CASE, VARIANT
from . import labels, style
from .overlap import by_dimension
from .scaling import squares


def draw(read: labels.Reader) -> Figure:
    # A fitted exponent would make the lines meet by construction.
    theory = read("exponents")[[*CASE, *VARIANT, "theory"]].dropna(subset="theory")
    rows = squares(read).query("ladder").merge(theory)
    if rows.empty:
        return style.note("Theory gives none of these curves an exponent.")
    scaled = rows["n"] / rows["d"] ** rows["theory"]
    return by_dimension(rows.assign(x=scaled, axis="n / " + rows["theory"].map(labels.power_of_d)))
