"""Take the measurements for one of the paper's claims."""

from importlib import import_module
from typing import Any

import pyarrow as pa

from ..pipeline.storage import save_table


def main(spec: dict[str, Any], output: str) -> None:
    study = import_module(f"..claims.{spec['study']}", __package__)
    rows = study.measure(spec["seed"], spec["effort"])
    names = dict.fromkeys(name for row in rows for name in row)
    save_table(output, pa.table({name: [row.get(name) for row in rows] for name in names}), spec)
