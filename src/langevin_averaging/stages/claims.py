"""Measure and judge the paper's claims."""

from dataclasses import asdict, fields
from importlib import import_module
from pathlib import Path

import pandas as pd

from ..claims import THEOREM_1, rates, theorem1
from ..claims.verdict import Verdict
from ..store.storage import load_parameters, load_table
from .origin import Origin

_FIRST = ["claim", "predicted", "measured", "tolerance", "verdict"]


def study(origin: Origin, study: str, effort: float, seed: int, output: str) -> None:
    """Take the measurements for one claim."""
    writer = origin.writer(study=study, effort=effort, seed=seed)
    rows = import_module(f"..claims.{study}", __package__).measure(seed, effort)
    writer.table(output, rows)


def claims(
    origin: Origin, studies: list[Path], thresholds: Path, exponents: Path, output: str
) -> None:
    """Judge the claims from the studies' measurements and the measured thresholds."""
    files = {load_parameters(path)["study"]: str(path) for path in studies}
    writer = origin.writer(files=files)
    verdicts = {
        study: import_module(f"..claims.{study}", __package__).judge(load_table(file).to_pandas())
        for study, file in files.items()
    }
    verdicts[THEOREM_1] = theorem1.judge(load_table(thresholds).to_pandas())
    verdicts["rates"] = rates.judge(load_table(exponents).to_pandas())
    rows = [asdict(row) | {"study": study} for study in verdicts for row in verdicts[study]]
    table = pd.DataFrame(rows, columns=[*(field.name for field in fields(Verdict)), "study"])
    writer.table(output, table[[*_FIRST, *table.columns.drop(_FIRST)]])
