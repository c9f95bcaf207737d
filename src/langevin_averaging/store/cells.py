"""What a job computes, as plain values. Jobs import this, so it stays free of the schema."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from ..checks import suggestion
from ..errors import ConfigError
from ..keys import REQUIRED, Key, Value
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
    """The methods of one run job on one data set, over some seeds."""

    model: Model
    calls: tuple[Call, ...]
    seeds: tuple[int, ...]

    @property
    def dynamics(self) -> Dynamics | None:
        """Its method if that returns a `Run`, and None for those that return a direction."""
        method = METHODS.get(self.calls[0].method)
        return method if isinstance(method, Dynamics) else None

    def to_record(self) -> dict[str, Any]:
        calls = list(map(asdict, self.calls))
        return {"data": self.model.to_record(), "calls": calls, "seeds": self.seeds}

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        calls = tuple(
            Call(call["method"], tuple(map(tuple, call["options"])), call["function"])
            for call in record["calls"]
        )
        return cls(Model.from_record(record["data"]), calls, tuple(record["seeds"]))


def parse_words(
    keys: Iterable[Key], words: Iterable[str], defaults: Mapping[str, Any]
) -> dict[str, Value]:
    """Return each key's value, from words of the form name=value or else from its default."""
    given = dict(word.partition("=")[::2] for word in words)
    for name in given.keys() - defaults.keys():
        raise ConfigError(f"there is no option {name!r}; {suggestion(name, defaults)}")
    options = {}
    for key in keys:
        if (text := given.get(key.name, defaults[key.name])) is REQUIRED:
            raise ConfigError(f"{key.name}= is required")
        try:
            options[key.name] = key.values.parse(text)
        except ValueError as error:
            raise ConfigError(f"{key.name}: {error}") from None
    return options
