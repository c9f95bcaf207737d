"""What a job computes, as plain values. Jobs import this, so it stays free of the schema."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

from ...estimators import ESTIMATORS
from ...helpers.checks import suggestion
from ...helpers.errors import ConfigError
from ...helpers.keys import Value, parse_words
from ...method import METHODS, Dynamics, Method
from ...models.model import Model
from ..own import file_model as file_model  # which adds a data file to MODELS
from ..own.function_model import FunctionModel
from ..own.functions import OwnMethod

OWN = "own"  # a user's method is cached under its function, whatever an experiment calls it


@dataclass(frozen=True)
class Call:
    """A method with all its parameters, defaults included. `function` is set for a user's own."""

    method: str
    options: tuple[tuple[str, Value], ...] = ()
    function: str | None = None

    @property
    def described(self) -> Method:
        return OwnMethod(self.function) if self.function else METHODS[self.method]

    @property
    def arguments(self) -> dict[str, Any]:
        """The options as keyword arguments. 'auto' is the library's default, None."""
        keep_words = self.function is not None
        return {
            name: None if value == "auto" and not keep_words else value
            for name, value in self.options
        }

    def arguments_at(self, n: int) -> dict[str, Any]:
        """Return them for one sample size, which a formula may hold."""
        return self.described.at_size(self.arguments, n)

    @classmethod
    def from_words(cls, name: str, words: Iterable[str]) -> Self:
        """Return a built-in method's call from words such as 'eps=2.4', as a path has them."""
        if name not in METHODS:
            raise ConfigError(f"there is no method {name!r}; {suggestion(name, METHODS)}")
        method = METHODS[name]
        defaults = method.defaults()
        return cls(name, tuple(method.settle(parse_words(method.keys, words, defaults)).items()))


class Search(NamedTuple):
    """What the rungs of `n: auto` follow from, beside the data and the method."""

    level: float
    seeds: tuple[int, ...]
    estimators: tuple[str, ...]


@dataclass(frozen=True)
class Cell:
    """The methods of one run job on one data set, over some seeds.

    `rank` and `estimators` say how the runs are read, and change no run. The latter lists those
    that are taken only on request: the user's own, and ours that need the data.
    One job takes a `block` from its data to its metrics.
    """

    model: Model
    calls: tuple[Call, ...]
    seeds: tuple[int, ...]
    rank: int = 1
    estimators: tuple[str, ...] = ()
    block: bool = False
    search: Search | None = None

    @property
    def dynamics(self) -> Dynamics | None:
        """Its method if that returns a `Run`, and None for those that return a direction."""
        method = METHODS.get(self.calls[0].method)
        return method if isinstance(method, Dynamics) else None

    @property
    def run_stage(self) -> str:
        """What the records of its runs call their stage."""
        return self.dynamics.name if self.dynamics else "direct"

    def of_seed(self, seed: int) -> Self:
        """Return what names one seed's runs, which is nothing of how they are read."""
        return type(self)(self.model, self.calls, (seed,))

    @property
    def may_be_runs(self) -> bool:
        """Whether its results can be runs. A user's function returns either."""
        return bool(self.dynamics or self.calls[0].function)

    @property
    def functions(self) -> list[str]:
        """The user's functions that make its data and its runs."""
        names = [call.function for call in self.calls if call.function]
        return [*names, self.model.source] if isinstance(self.model, FunctionModel) else names

    @property
    def own_estimators(self) -> list[str]:
        return [name for name in self.estimators if name not in ESTIMATORS]

    def to_record(self) -> dict[str, Any]:
        calls = list(map(asdict, self.calls))
        record: dict[str, Any] = {
            "data": self.model.to_record(),
            "calls": calls,
            "seeds": self.seeds,
        }
        if self.rank > 1 or self.estimators:
            record |= {"rank": self.rank, "estimators": self.estimators}
        if self.search:
            record["search"] = self.search
        if self.model.uses_plain_seed and any(call.function for call in self.calls):
            record["method_seed"] = "own"  # and not the model's seed
        return record

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> Self:
        calls = tuple(
            Call(call["method"], tuple(map(tuple, call["options"])), call["function"])
            for call in record["calls"]
        )
        view = record.get("rank", 1), tuple(record.get("estimators", ()))
        found = record.get("search")
        search = Search(found[0], tuple(found[1]), tuple(found[2])) if found else None
        model = Model.from_record(record["data"])
        return cls(model, calls, tuple(record["seeds"]), *view, search=search)


class Labels(NamedTuple):
    """How an experiment names a call. `cell` counts a job's input files, and `call` its calls."""

    cell: int
    call: int
    method: str
    setting: str
    method_keys: str
    model_keys: str
    n_formula: str
    estimators: Iterable[str] | None


def parse_curves(texts: Iterable[str]) -> list[Labels]:
    return [Labels(**json.loads(text)) for text in texts]
