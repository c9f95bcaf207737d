"""Judge the paper's claims from the studies' measurements and the measured exponents."""

from dataclasses import asdict
from importlib import import_module
from typing import Any

import pandas as pd

from ..claims import rates
from ..pipeline import paths
from ..pipeline.storage import load_table, save_table

_FIRST = ["claim", "predicted", "measured", "tolerance", "verdict"]


def main(spec: dict[str, Any], output: str) -> None:
    verdicts = {
        study: import_module(f"..claims.{study}", __package__).judge(load_table(file).to_pylist())
        for study, file in spec["files"].items()
    }
    verdicts["rates"] = rates.judge(load_table(paths.ALL_EXPONENTS).to_pylist())
    rows = [asdict(row) | {"study": study} for study in verdicts for row in verdicts[study]]
    table = pd.DataFrame(rows)
    save_table(output, table[[*_FIRST, *table.columns.drop(_FIRST)]], spec)
