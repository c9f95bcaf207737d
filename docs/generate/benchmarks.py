"""The tables that the scripts in benchmarks/ write."""

import pandas as pd

import langevin_averaging as la

from .extract import DATA, read_runs
from .markdown import span, table, threshold

_OURS = "langevin_averaging"
_HARDWARE = ["Processor", "Cores used", "Memory", "System"]


def texts():
    tables = {
        file.stem: pd.read_csv(file, dtype=str).drop(columns="version")
        for file in DATA.glob("benchmark_*.csv")
    }
    tables["benchmark_steps"] = _beside_ours(tables["benchmark_steps"])
    tables["benchmark_machine"] = tables["benchmark_machine"].query("Item in @_HARDWARE")
    tables["benchmark_sliced"] = _sliced()
    shares = tables["benchmark_coverage"].filter(like="covered").stack().str.rstrip("%").astype(int)
    coverage = span(shares, "{}%".format)
    return {name: table(rows) for name, rows in tables.items()} | {"coverage": coverage}


def _sliced():
    rows = la.thresholds(read_runs("benchmark_sliced"), by=["link", "method"])[0]
    rows["cell"] = list(map(threshold, rows.itertuples()))
    cells = rows.pivot_table("cell", "link", "method", aggfunc="first", sort=False)
    return cells.rename(columns="`{}`".format).reset_index()


def _beside_ours(steps):
    """Give each piece of work one row, with the other libraries' times as ratios."""
    ours = steps[steps["Implementation"] == _OURS].set_index("Work")
    ratios = steps.pivot(index="Work", columns="Implementation", values="Time / ours")
    ratios = ratios[["NumPy", "JAX", "geoopt"]].dropna(how="all").add_suffix(" / ours")
    return ours[["Step (µs)"]].join(ratios, how="inner").reset_index()
