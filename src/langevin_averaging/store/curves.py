"""How an experiment names the calls of its cells, as its jobs are told."""

import json
from collections.abc import Iterable
from typing import NamedTuple


class Labels(NamedTuple):
    """`cell` counts the job's input files, and `call` the calls of that cell."""

    cell: int
    call: int
    method: str
    setting: str
    n_formula: str
    estimators: Iterable[str] | None

    def to_text(self) -> str:
        return json.dumps(self._asdict())


def parse_curves(texts: Iterable[str]) -> list[Labels]:
    return [Labels(**json.loads(text)) for text in texts]
