"""The metrics and the exponents of all configured experiments, each as one table."""

from typing import Any

import pandas as pd

from ..analysis.curves import CURVE
from ..pipeline import paths
from ..pipeline.storage import load_table, save_table


def main(spec: dict[str, Any], metrics_output: str, exponents_output: str) -> None:
    save_table(metrics_output, _stack(spec["experiments"], "metrics"), spec)
    save_table(exponents_output, _stack(spec["ladders"], "exponents"), spec)


def _stack(experiments: list[str], table: str) -> pd.DataFrame:
    frames = [load_table(paths.table(name, table)).to_pandas() for name in experiments]
    return pd.concat(frames, ignore_index=True) if frames else pd.DataFrame(columns=CURVE)
