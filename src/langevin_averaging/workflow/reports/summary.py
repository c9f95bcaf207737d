"""The report's front page: the findings and the main figures, with the long tables behind them."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from ...curves.naming import is_tuned
from ...plots import findings, markup
from ..stages.writer import Writer
from ..store.storage import load_table

_PACKAGES = ("matplotlib", "pandas", "pyarrow", "scipy", "seaborn", "snakemake")
_INTRODUCTION = """\
A reproduction of Wei, Damian and Lee, *Improved high-dimensional estimation with Langevin dynamics
and stochastic weight averaging* (ICLR 2026, arXiv 2603.06028). *Overlap* is the cosine between an
estimate and the hidden direction θ\\*. The *equator* is where overlap is as small as a random
direction's. Ranges are 95% intervals, and † marks what is beyond the paper. Every figure is under
**Results** in the menu, with a note on how to read it."""
# Snakemake centres the front page in a narrow column, which hides the top of a long one.
_LAYOUT = """\
.. raw:: html

   <style>
   .h-screen:has(.prose) { align-items: start !important; justify-content: start !important; }
   .prose { max-width: 60rem !important; }
   .prose summary { cursor: pointer; font-weight: 600; margin: 0.5em 0; }
   .prose col { width: auto; }
   </style>"""
_CLAIM_COLUMNS = ["claim", "setting", "regime", "test", "predicted", "measured", "tolerance"]
_EXPONENT_COLUMNS = ["experiment", "model", "link", "k", "method", "setting", "estimator"]


def summary(
    writer: Writer,
    metrics: Path,
    exponents: Path,
    claims: list[Path],
    figures: list[Path],
    config: str,
) -> None:
    settings = json.loads(config)
    rows, fits = (load_table(path).to_pandas() for path in (metrics, exponents))
    parts, tables = [_INTRODUCTION, _LAYOUT], {}
    for figure in figures:
        name = figure.stem
        own = (table[table["experiment"] == name] for table in (rows, fits))
        parts += [_heading(name), _bullets(findings.of_experiment(*own))]
        parts += [markup.image(figure)] if figure.suffix != ".pdf" else []
        parts.append(markup.escape(settings["experiments"][name].get("caption", "")))
    for path in claims:
        verdicts = load_table(path).to_pandas()
        parts += [_heading("The paper's claims"), _bullets(findings.of_claims(verdicts))]
        tables["Every verdict"] = _table(verdicts[["verdict", *_CLAIM_COLUMNS]])
    if len(fits):
        shown = findings.of_fits(fits, _EXPONENT_COLUMNS)
        tables["Exponents, with 95% intervals"] = _table(shown.rename(columns=_spaced))
    if len(rows):
        tables["Runs and their times"] = _table(_run_times(rows))
    versions = [*writer.about["provenance"].items(), *((p, version(p)) for p in _PACKAGES)]
    if sources := writer.about["simulated_by"]:
        tables["What made the simulations"] = _table(pd.DataFrame(sources))
    tables["What made this page"] = _table(pd.DataFrame(versions, columns=["item", "value"]))
    config = yaml.safe_dump(settings, sort_keys=False, default_flow_style=None, allow_unicode=True)
    tables["Config"] = markup.code_block(config)
    parts += [_heading("Tables"), *(markup.folded(title, body) for title, body in tables.items())]
    writer.file("\n\n".join([*parts, ""]).encode())


def _heading(text: str) -> str:
    title = markup.escape(text)
    return f"{title}\n{'=' * 2 * len(title)}"  # some letters are two columns wide


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {markup.escape(sentence)}" for sentence in sentences)


def _run_times(metrics: pd.DataFrame) -> pd.DataFrame:
    metrics = metrics[~is_tuned(metrics)]  # those are copies of other runs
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
