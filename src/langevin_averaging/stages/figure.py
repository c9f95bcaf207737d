"""Draw an experiment's figure."""

from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from ..store.storage import atomic, load_table
from .origin import Origin


def main(origin: Origin, kind: str, tables: list[Path], output: list[str]) -> None:
    files, plot = (
        {path.stem: path for path in tables},
        import_module(f"..plots.{kind}", __package__),
    )
    save(plot.draw(lambda table: load_table(files[table]).to_pandas()), output)


def save(figure: Any, outputs: Iterable[str]) -> None:
    for output in outputs:
        kind = Path(output).suffix[1:]
        # Without a date or a version, the same numbers give the same bytes.
        undated = {"CreationDate": None} if kind == "pdf" else {"Software": None}
        with atomic(output) as file:
            figure.savefig(file, format=kind, metadata=undated)
        figure.set_layout_engine("none")  # the layout is half of the work, and is now done
