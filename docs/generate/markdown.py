"""Markdown tables, and the marked places in a page that generated text goes in."""

import re

import pandas as pd

_PLACE = re.compile(r"<!--=(\w+)-->.*?<!--/-->", re.DOTALL)


def table(frame):
    def row(cells):
        texts = ("" if pd.isna(cell) else str(cell).replace("|", r"\|") for cell in cells)
        return f"| {' | '.join(texts)} |"

    body = [row(cells) for cells in frame.itertuples(index=False)]
    return "\n".join(["", "", row(frame.columns), row(["---"] * frame.shape[1]), *body, "", ""])


def interval(value, low, high):
    """An end that fell off its ladder is a question mark."""
    value, low, high = ("?" if pd.isna(x) else f"{x:.2f}" for x in (value, low, high))
    return f"{value} [{low}, {high}]"


def rounded(count):
    return "censored" if pd.isna(count) else f"{float(f'{count:.2g}'):,.0f}"


def fill(page, texts):
    """Replace what stands between <!--=name--> and <!--/--> by texts[name]."""
    return _PLACE.sub(lambda place: f"<!--={place[1]}-->{texts[place[1]]}<!--/-->", page)
