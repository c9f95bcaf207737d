"""The metrics, thresholds and exponents of all configured experiments, each as one table."""

from pathlib import Path

import pandas as pd

from ..analysis.curves import CURVE
from ..store.storage import load_table
from .exports import save_exponents
from .origin import Origin


def main(
    origin: Origin,
    metrics: list[Path],
    thresholds: list[Path],
    exponents: list[Path],
    output: list[str],
) -> None:
    names = [[path.parent.name for path in files] for files in (metrics, exponents)]
    writer = origin.writer(experiments=names[0], ladders=names[1])
    writer.table(output[0], _stacked(metrics))
    writer.table(output[1], _stacked(thresholds))
    fits = _stacked(exponents)
    if exponents:
        fits = fits.sort_values("caveat", key=pd.notna, kind="stable")
    save_exponents(writer, fits, output[2:])


def _stacked(files: list[Path]) -> pd.DataFrame:
    frames = [load_table(file).to_pandas() for file in files] or [pd.DataFrame(columns=CURVE)]
    return pd.concat(frames, ignore_index=True)
