"""Draw the figure of one of the paper's claims."""

from pathlib import Path

from ..plots.claims import draw
from ..store.storage import load_table
from .figure import save
from .origin import Origin


def main(
    origin: Origin, study: str, width: float, font_size: float, rows: Path, output: list[str]
) -> None:
    writer = origin.writer(study=study, width=width, font_size=font_size)
    save(writer, draw(study, load_table(rows).to_pandas(), width, font_size), output)
