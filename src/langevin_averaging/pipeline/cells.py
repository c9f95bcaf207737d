"""What a job computes, as plain values. Jobs import this, so it stays free of the schema."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .. import links

Value = int | float | str
DYNAMICS = ("langevin", "sgd")


@dataclass(frozen=True)
class Data:
    """A data set, but for its seed. With more than one point, n runs over a ladder."""

    model: str
    link: str | None
    noise: float | None
    k: int
    d: int
    low: int
    high: int
    points: int = 1

    @cached_property
    def sizes(self) -> list[int]:
        if self.points == 1:
            return [self.high]
        rungs = np.geomspace(float(self.low), float(self.high), self.points)
        return sorted({round(float(f"{rung:.12g}")) for rung in rungs})

    @property
    def is_ladder(self) -> bool:
        return self.points > 1

    @property
    def entries(self) -> float:
        """The numbers in the largest rung."""
        return self.d**self.k if self.link is None else self.high * (self.d + 1)

    def link_function(self) -> links.Link:
        assert self.link is not None, "tensor PCA has no link"
        return links.hermite(self.k) if self.link == "hermite" else links.get(self.link)


@dataclass(frozen=True)
class Call:
    """A method with all its parameters, defaults included. `function` is set for a user's own."""

    method: str
    options: tuple[tuple[str, Value], ...] = ()
    function: str | None = None

    @property
    def arguments(self) -> dict[str, Any]:
        """The options as keyword arguments. 'auto' is the library's default, None."""
        keep_words = self.function is not None
        return {
            name: None if value == "auto" and not keep_words else value
            for name, value in self.options
        }


@dataclass(frozen=True)
class Cell:
    """The methods of one run job on one data set, over some seeds."""

    data: Data
    calls: tuple[Call, ...]
    seeds: tuple[int, ...]

    @property
    def stage(self) -> str:
        """'langevin', 'sgd', or 'direct' for methods that return a direction themselves."""
        return self.calls[0].method if self.calls and self.calls[0].method in DYNAMICS else "direct"

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, content: dict[str, Any]) -> "Cell":
        calls = tuple(
            Call(call["method"], tuple(map(tuple, call["options"])), call["function"])
            for call in content["calls"]
        )
        return cls(Data(**content["data"]), calls, tuple(content["seeds"]))


def canonical_json(content: Any) -> str:
    return json.dumps(content, separators=(",", ":"))
