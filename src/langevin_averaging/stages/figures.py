"""Draw figures, each with one output in each format."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import matplotlib
import numpy as np

from ..plots import claims
from ..plots.kinds import Asked
from ..plots.render import render
from ..store.storage import load_parameters, load_table
from .origin import Origin, Writer

# Without a date or a version, the same numbers give the same bytes.
_UNDATED = {"pdf": {"CreationDate": None}, "png": {"Software": None}, "svg": {"Date": None}}

matplotlib.use("agg")  # a job opens no window


def figure(
    origin: Origin,
    kinds: list[str],
    width: float,
    font_size: float,
    tables: list[Path],
    output: list[str],
) -> None:
    """Draw an experiment's figures of these kinds."""
    writer = origin.writer(kinds=kinds, width=width, font_size=font_size)
    files = {path.stem: path for path in tables}
    asked = Asked.from_record(load_parameters(files["metrics"]))

    def read(name: str) -> Any:
        return load_table(files[name]).to_pandas()

    for kind, outputs in zip(kinds, np.reshape(output, (len(kinds), -1)).tolist(), strict=True):
        _save(writer, render(kind, read, width, font_size, asked), outputs)


def study_figure(
    origin: Origin, study: str, width: float, font_size: float, rows: Path, output: list[str]
) -> None:
    """Draw the figure of one of the paper's claims."""
    writer = origin.writer(study=study, width=width, font_size=font_size)
    _save(writer, claims.draw(study, load_table(rows).to_pandas(), width, font_size), output)


def _save(writer: Writer, figure: Any, outputs: Iterable[str]) -> None:
    for output in outputs:
        suffix = Path(output).suffix[1:]
        figure.savefig(picture := io.BytesIO(), format=suffix, metadata=_UNDATED[suffix])
        writer.file(output, picture.getvalue())
        figure.set_layout_engine("none")  # the layout is half of the work, and is now done
