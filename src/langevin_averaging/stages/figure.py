"""Draw an experiment's figure."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from ..pipeline import paths
from ..pipeline.storage import atomic, load_table


def main(spec: dict[str, Any], *outputs: str) -> None:
    def read(table: str) -> Any:
        return load_table(paths.table(spec["name"], table)).to_pandas()

    save(import_module(f"..plots.{spec['kind']}", __package__).draw(read), outputs)


def save(figure: Any, outputs: Iterable[str]) -> None:
    for output in outputs:
        kind = Path(output).suffix[1:]
        # Without a date or a version, the same numbers give the same bytes.
        undated = {"CreationDate": None} if kind == "pdf" else {"Software": None}
        with atomic(output) as file:
            figure.savefig(file, format=kind, metadata=undated)
        figure.set_layout_engine("none")  # the layout is half of the work, and is now done
