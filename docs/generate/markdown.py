"""Markdown tables, and the marked places in a page that generated text goes in."""

import re

import pandas as pd

from langevin_averaging.plots import slopes

_PLACE = re.compile(r"<!--=(\w+)-->.*?<!--/-->", re.DOTALL)


def table(frame):
    def row(cells):
        texts = ("" if pd.isna(cell) else str(cell).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    body = [row(cells) for cells in frame.itertuples(index=False)]
    return "\n".join(["", "", row(frame.columns), row(["---"] * frame.shape[1]), *body, "", ""])


def interval(value, low, high, spell="{:.2f}".format):
    """An open end is a question mark."""
    value, low, high = ("?" if pd.isna(x) else spell(x) for x in (value, low, high))
    return f"{value} [{low}, {high}]"


def rounded(number):
    """Return two digits of it."""
    short = float(f"{number:.2g}")
    return f"{short:,.0f}" if short >= 10 else f"{short:#.2g}"


def threshold(row, unit=1):
    """Return n* in some unit with its interval, or the side of the ladder on which it lies."""
    if row.censored:
        above = row.censored_because == "never crosses"
        return (
            f"over {rounded(row.n_max / unit)}" if above else f"under {rounded(row.n_min / unit)}"
        )
    return interval(row.n_star / unit, row.low / unit, row.high / unit, rounded)


def slope(fit):
    return "{} [{}, {}]".format(*slopes.digits(fit))


def exponent(fit):
    if pd.isna(fit.exponent):
        return "no fit"
    shown = pd.notna(fit.caveat) and fit.caveat != "no closed interval"  # a ? says that
    return slope(fit) + (f", {fit.caveat}" if shown else "")


def span(values, spell="{:.2f}".format):
    return " to ".join(dict.fromkeys(map(spell, (min(values), max(values)))))


def fill(page, texts):
    """Replace what stands between <!--=name--> and <!--/--> by texts[name]."""
    return _PLACE.sub(lambda place: f"<!--={place[1]}-->{texts[place[1]]}<!--/-->", page)
