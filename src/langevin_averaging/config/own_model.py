"""What the two models that a user brings have in common: a function, or a data file."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

from ..models.model import Model


@dataclass(frozen=True, kw_only=True)
class OwnModel(Model):
    """`source` is the function or the file, as the config names it."""

    planted = False
    folder_pattern = "/[^/]+"

    source: str

    def words(self) -> list[str]:
        sizes = {field.name for field in fields(Model)}
        return [
            json.dumps({f.name: getattr(self, f.name) for f in fields(self) if f.name not in sizes})
        ]

    @classmethod
    def from_words(cls, words: Sequence[str], **sizes: int) -> Self:
        return cls.from_record({"model": cls.name, **json.loads(words[0]), **sizes})

    def answers(self, seed: int) -> dict[str, Any]:
        """Return the arrays that estimates are judged against, which no method is given."""
        raise NotImplementedError
