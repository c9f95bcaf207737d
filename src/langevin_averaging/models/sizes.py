"""The sizes of a model's data: its order, its dimension, and its n or its ladder of n."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

SEARCHED = 0  # what stored files have as the `points` of a ladder whose rungs a search picks


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """n is one number, or a ladder of so many `points` from `low` to `high`.

    Under `n: auto` it `is_searched`: a search picks the rungs, from `low` to at most `high`.
    """

    k: int
    d: int
    low: int
    high: int
    points: int = 1

    @cached_property
    def sizes(self) -> list[int]:
        assert not self.is_searched
        if not self.is_ladder:
            return [self.high]
        rungs = np.geomspace(float(self.low), float(self.high), self.points)
        return sorted({round(float(f"{rung:.12g}")) for rung in rungs})

    @property
    def is_ladder(self) -> bool:
        return self.points != 1

    @property
    def is_searched(self) -> bool:
        return self.points == SEARCHED

    def spanning(self, sizes: Sequence[int]) -> Self:
        """Return it on the range of these n. A ladder stays one, even on a single rung."""
        points = max(len(sizes), 2) if self.is_ladder else 1
        return replace(self, low=min(sizes), high=max(sizes), points=points)
