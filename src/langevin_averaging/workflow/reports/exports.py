"""Exponents as Parquet and as CSV for a spreadsheet, and with the thresholds as LaTeX."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from ...plots import latex
from ...plots.kinds import Wording
from ...plots.paper_tables import PaperTables
from ..stages.writer import Writer
from ..store.storage import load_parameters, load_table


def save(
    writer: Writer,
    thresholds: pd.DataFrame,
    exponents: pd.DataFrame,
    metrics: Sequence[Path],
    outputs: Sequence[str],
) -> None:
    """Write both tables and their copies. `metrics` are the files of their experiments."""
    thresholds_file, exponents_file, csv, exponents_tex, thresholds_tex = outputs
    writer.table(thresholds, thresholds_file)
    writer.table(exponents, exponents_file)
    # A spreadsheet would run a link such as -t^2 as a formula.
    as_text = exponents.replace(r"^([=+\-@])", r"'\1", regex=True)
    writer.file(as_text.to_csv(index=False).encode("utf-8-sig"), csv)

    of_exponents, of_thresholds = {}, {}
    for file in metrics:
        record = load_parameters(file)
        name = record["name"]
        if (fits := exponents[exponents["experiment"] == name]).empty:
            continue  # it has no ladder
        tables = PaperTables(load_table(file).to_pandas(), Wording.from_record(record).legend)
        of_exponents[name] = tables.exponents(fits)
        of_thresholds[name] = tables.thresholds(thresholds[thresholds["experiment"] == name])
    writer.file(latex.guarded(_joined(of_exponents)).encode(), exponents_tex)
    writer.file(latex.guarded(_joined(of_thresholds)).encode(), thresholds_tex)


def _joined(tables: dict[str, str]) -> str:
    """Put the tables of several experiments each under its name."""
    if len(tables) < 2:
        return next(iter(tables.values()), "% No experiment has a ladder of n.\n")
    return "\n\\bigskip\n".join(
        f"\\noindent\\textbf{{{latex.text(name)}}}\\par\\nopagebreak\\noindent\n{table}"
        for name, table in tables.items()
    )
