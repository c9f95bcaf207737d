"""An exponents table as Parquet, as CSV for a spreadsheet, and as LaTeX for a paper."""

import pandas as pd

from ..plots import markup
from .origin import Writer


def save_exponents(writer: Writer, table: pd.DataFrame, outputs: list[str]) -> None:
    parquet, csv, tex = outputs
    writer.table(parquet, table)
    # A spreadsheet would run a link such as -t^2 as a formula.
    as_text = table.replace(r"^([=+\-@])", r"'\1", regex=True)
    writer.file(csv, as_text.to_csv(index=False).encode("utf-8-sig"))
    writer.file(tex, markup.latex(_for_a_paper(table)).encode())


def _for_a_paper(table: pd.DataFrame) -> pd.DataFrame:
    """Keep the names that differ between rows, and the curves without a caveat if there are any."""
    if table.empty:
        return pd.DataFrame(columns=["method", "exponent"])
    if table["caveat"].isna().any():
        table = table[table["caveat"].isna()]
    names = ["experiment", "model", "link", "k", "method", "setting", "estimator"]
    shown = table[[n for n in names if n == "method" or table[n].nunique(dropna=False) > 1]]
    shown = shown.astype("string").replace({"default": "", "direct": ""})
    for header, pattern, columns in (
        ("d", "{:g}--{:g}", ["d_min", "d_max"]),
        ("exponent", "{:.2f}", ["exponent"]),
        ("95% interval", "[{:.2f}, {:.2f}]", ["low", "high"]),
        ("theory", "{:g}", ["theory"]),
        ("caveat", "{}", ["caveat"]),
    ):
        known = table[columns].dropna()
        if len(known):
            shown[header] = known.apply(lambda row, text=pattern: text.format(*row), axis=1)
    return shown.fillna("")
