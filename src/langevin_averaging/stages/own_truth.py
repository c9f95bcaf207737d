"""What a user's model is judged against: its truth, or a data file's held-out rows."""

from typing import Any

from ..store.cells import Cell
from ..store.paths import parse_seeds
from .data import parse_model
from .origin import Origin


def main(
    origin: Origin, model: list[str], k: int, d: int, n: str, seeds: list[str], output: str
) -> None:
    own: Any = parse_model(model, k, d, n)
    listed = parse_seeds(seeds)
    writer = origin.writer(cell=Cell(own, (), listed).to_record())
    answers = [own.answers(seed) for seed in listed]
    stacked = {name: [answer[name] for answer in answers] for name in answers[0]}
    writer.arrays(output, {"seed": listed, **stacked})
