"""What a job computes, as plain values. Jobs import this, so it stays free of the schema."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from ..checks import suggestion
from ..errors import ConfigError
from ..keys import Value, parse_words
from ..method import METHODS, Dynamics
from ..models.model import Model

OWN = "own"  # a user's method is cached under its function, whatever an experiment calls it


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

    @classmethod
    def from_words(cls, name: str, words: Iterable[str]) -> Self:
        """Return a built-in method's call from words such as 'eps=2.4', as a path has them."""
        if name not in METHODS:
            raise ConfigError(f"there is no method {name!r}; {suggestion(name, METHODS)}")
        method = METHODS[name]
        defaults = {key.name: method.default(key) for key in method.keys}
        return cls(name, tuple(method.settle(parse_words(method.keys, words, defaults)).items()))

    def to_text(self) -> str:
        """Return it for a command line. JSON keeps a user's text apart from numbers."""
        return f"{self.function or self.method} {json.dumps(dict(self.options))}"

    @classmethod
    def from_text(cls, text: str) -> Self:
        name, _, options = text.partition(" ")
        pairs = tuple(json.loads(options or "{}").items())
        return cls(OWN, pairs, name) if ":" in name else cls(name, pairs)


@dataclass(frozen=True)
class Cell:
    """The methods of one run job on one data set, over some seeds.

    `rank` and the user's own `estimators` say how the runs are read, and change no run.
    """

    model: Model
    calls: tuple[Call, ...]
    seeds: tuple[int, ...]
    rank: int = 1
    estimators: tuple[str, ...] = ()

    @property
    def dynamics(self) -> Dynamics | None:
        """Its method if that returns a `Run`, and None for those that return a direction."""
        method = METHODS.get(self.calls[0].method)
        return method if isinstance(method, Dynamics) else None

    @property
    def may_be_runs(self) -> bool:
        """Whether its results can be runs. A user's function returns either."""
        return bool(self.dynamics or self.calls[0].function)

    def to_record(self) -> dict[str, Any]:
        calls = list(map(asdict, self.calls))
        record = {"data": self.model.to_record(), "calls": calls, "seeds": self.seeds}
        view = {"rank": self.rank, "estimators": self.estimators}
        return record | (view if self.rank > 1 or self.estimators else {})

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        calls = tuple(
            Call(call["method"], tuple(map(tuple, call["options"])), call["function"])
            for call in record["calls"]
        )
        view = record.get("rank", 1), tuple(record.get("estimators", ()))
        return cls(Model.from_record(record["data"]), calls, tuple(record["seeds"]), *view)
