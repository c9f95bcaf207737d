"""The report's front page: claims, exponents, run times, versions and the config."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ..plots import markup
from ..store.storage import load_table
from .origin import Origin

_PACKAGES = ("matplotlib", "pandas", "pyarrow", "scipy", "snakemake")
_INTRODUCTION = """\
A reproduction of Wei, Damian and Lee, *Improved high-dimensional estimation with Langevin dynamics
and stochastic weight averaging* (ICLR 2026, arXiv 2603.06028). The figures, with their captions,
are under **Results** in the menu, and each job's run time is under **Statistics**."""
# Snakemake centres the front page in a narrow column, which hides the top of a long one.
_LAYOUT = """\
.. raw:: html

   <style>
   .h-screen:has(.prose) { align-items: start !important; justify-content: start !important; }
   .prose { max-width: 60rem !important; }
   .prose col { width: auto; }
   </style>"""
_CLAIM_COLUMNS = ["claim", "setting", "regime", "test", "predicted", "measured", "tolerance"]
_EXPONENT_COLUMNS = ["experiment", "model", "link", "k", "method", "setting", "estimator"]


def main(
    origin: Origin, metrics: Path, exponents: Path, claims: list[Path], config: str, output: str
) -> None:
    writer, sections = origin.writer(config=config), {}
    for path in claims:
        sections["Claims"] = _table(load_table(path).to_pandas()[["verdict", *_CLAIM_COLUMNS]])
    if len(fits := load_table(exponents).to_pandas()):
        numbers = ["exponent", "low", "high", "theory", "d_min", "d_max", "censored_dimensions"]
        shown = fits[[*_EXPONENT_COLUMNS, *numbers]]
        sections["Exponents, with 95% intervals"] = _table(shown.rename(columns=_spaced))
    if len(rows := load_table(metrics).to_pandas()):
        sections["Runs and their times"] = _table(_run_times(rows))
    versions = [*writer.about["provenance"].items(), *((p, version(p)) for p in _PACKAGES)]
    if sources := writer.about["simulated_by"]:
        sections["What made the simulations"] = _table(pd.DataFrame(sources))
    sections["What made this page"] = _table(pd.DataFrame(versions, columns=["item", "value"]))
    config = yaml.safe_dump(
        json.loads(config), sort_keys=False, default_flow_style=None, allow_unicode=True
    )
    sections["Config"] = markup.code_block(config)
    parts = [f"{title}\n{'=' * len(title)}\n\n{body}" for title, body in sections.items()]
    writer.file(output, "\n\n".join([_INTRODUCTION, _LAYOUT, *parts, ""]).encode())


def _run_times(metrics: pd.DataFrame) -> pd.DataFrame:
    runs = metrics.drop_duplicates([*_EXPONENT_COLUMNS[:-1], "d", "n", "seed"])
    groups = runs.groupby(["experiment", "method"], sort=False)
    statuses = groups["status"].value_counts().unstack(fill_value=0).rename(columns=_spaced)
    return groups["seconds"].agg(runs="size", seconds="sum").join(statuses).reset_index()


def _spaced(name: str) -> str:
    return name.replace("_", " ")


def _table(frame: pd.DataFrame) -> str:
    def cell(value: Any) -> str:
        return "" if pd.isna(value) else f"{value:.3g}" if isinstance(value, float) else str(value)

    rows = [list(map(cell, row)) for row in frame.itertuples(index=False)]
    return markup.table(list(frame.columns), rows)
