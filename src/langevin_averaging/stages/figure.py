"""Draw an experiment's figure."""

import io
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from ..plots import style
from ..store.storage import load_table
from .origin import Origin, Writer


def main(origin: Origin, kind: str, tables: list[Path], output: list[str]) -> None:
    files, plot = (
        {path.stem: path for path in tables},
        import_module(f"..plots.{kind}", __package__),
    )
    writer = origin.writer(kind=kind)

    def read(table: str) -> Any:
        return load_table(files[table]).to_pandas()

    rows = read("metrics")
    if kind != "index" and rows["overlap"].isna().all() and (rows["status"] != "diverged").any():
        save(writer, style.note("the model gives no truth, so there is no overlap to draw"), output)
    else:
        save(writer, plot.draw(read), output)


def save(writer: Writer, figure: Any, outputs: Iterable[str]) -> None:
    for output in outputs:
        kind = Path(output).suffix[1:]
        # Without a date or a version, the same numbers give the same bytes.
        undated = {"CreationDate": None} if kind == "pdf" else {"Software": None}
        figure.savefig(picture := io.BytesIO(), format=kind, metadata=undated)
        writer.file(output, picture.getvalue())
        figure.set_layout_engine("none")  # the layout is half of the work, and is now done
