"""Draw the figure of one of the paper's claims."""

from typing import Any

from ..pipeline.storage import load_table
from ..plots.claims import draw
from .figure import save


def main(spec: dict[str, Any], *outputs: str) -> None:
    save(draw(spec["study"], load_table(spec["file"]).to_pandas()), outputs)
