"""A model makes problems for the workflow, and says all that the workflow needs to know of them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, ClassVar

import numpy as np

from .. import sphere
from ..helpers import streams
from ..helpers.keys import Key, Switch, Value, spell
from .abilities import Abilities, abilities_of
from .pricing import Priced
from .problem import Problem

# Gives the problem with the first n samples of one data set.
Problems = Callable[[int], Problem]

MODELS: dict[str, type["Model"]] = {}
LAZY = Key(
    "lazy",
    Switch(),
    "whether the data are drawn only as far as a method needs them, which reaches far larger d",
    default=None,
    always_named=True,
)


@dataclass(frozen=True, kw_only=True)
class Model(Priced, ABC):
    """A data set, but for its seed: how it is drawn, stored and named.

    A subclass is in `MODELS` once its file is imported. It has a field for each of its `keys`,
    which become keys of the config, folders in a path and columns of the tables.

    Attributes:
        name: in the config and in paths.
        problem: the class of its problems, which decides the methods that apply.
        stores_arrays: whether it has `to_arrays` and `from_arrays`. If not, each job draws.
        views_arrays: whether its problems are views of those arrays, and take no more memory.
        planted: whether θ* is `sphere.hidden_direction(d, seed)`. A user's model has its own truth.
        is_file: whether it is a user's table, which has held-out rows in place of a truth.
        uses_plain_seed: whether it may draw from `default_rng(seed)`, and not from `streams`.
    """

    name: ClassVar[str]
    problem: ClassVar[type]
    keys: ClassVar[tuple[Key, ...]] = ()
    stores_arrays: ClassVar[bool] = False
    views_arrays: ClassVar[bool] = False
    uses_plain_seed: ClassVar[bool] = False
    planted: ClassVar[bool] = True
    is_file: ClassVar[bool] = False

    def __init_subclass__(cls) -> None:
        if "name" in vars(cls):
            MODELS[cls.name] = cls

    @abstractmethod
    def draw(self, seed: int) -> Problems:
        """Draw the data set of a seed."""

    @classmethod
    def kind_with(cls, options: Mapping[str, Any]) -> type["Model"]:
        """Return the class that serves these values of the model's keys."""
        return cls

    @classmethod
    def with_options(cls, options: Mapping[str, Value], **fields: Any) -> "Model":
        """Return the model with these values of its keys, and these other fields."""
        kind: Any = cls.kind_with(options)
        return kind(**options, **fields)

    @classmethod
    def fixed_order(cls, options: Mapping[str, Any]) -> int | None:
        """Return k, if these values of the model's keys leave no choice of it."""
        return None

    @property
    def abilities(self) -> Abilities:
        """Those of its problems."""
        return abilities_of(self.problem)

    def has_law(self) -> bool:
        """Tell whether a `Sampler` draws from it."""
        return False

    def truth(self, n: int, seed: int) -> np.ndarray | None:
        """Return what estimates are scored against. No method is given it."""
        return sphere.hidden_direction(self.d, seed)

    def checksum(self, seed: int) -> str:
        """Return what shows that a seed still gives the θ* that it gave."""
        return streams.checksum(seed, self.d)

    def remarks(self) -> list[str]:
        """Return what the preview should say about it."""
        return []

    def held_out_size(self, n: int) -> int:
        """Return how many samples `held_out` has at this n. With none, `auto` does not apply."""
        return 0

    def held_out(self, n: int, seed: int) -> Problem:
        """Return new samples with the same θ*, on which to compare directions."""
        raise NotImplementedError

    def sampler_arguments(self) -> dict[str, Any]:
        """Return what tells `Sampler` to draw from this model."""
        raise NotImplementedError

    def to_arrays(self, problems: Problems) -> dict[str, Any]:
        raise NotImplementedError

    def from_arrays(self, arrays: Mapping[str, np.ndarray], seed: int) -> Problems:
        raise NotImplementedError

    @property
    def options(self) -> dict[str, Value]:
        values = {key.name: getattr(self, key.name) for key in self.keys}
        return {name: value for name, value in values.items() if value is not None}

    def shown_name(self) -> str:
        """Return what the tables and messages call it."""
        return self.name

    def folders(self) -> list[str]:
        """Return its part of a path after its name, as text that may need to be made safe."""
        return [f"{name}={spell(value)}" for name, value in self.options.items()]

    def to_record(self) -> dict[str, Any]:
        """Return it as plain values. Every record has a link and a noise, if only null ones."""
        given = {name: value for name, value in asdict(self).items() if value is not None}
        return {"model": self.name, "link": None, "noise": None} | given

    @classmethod
    def from_record(cls, record: Mapping[str, Any]) -> "Model":
        kind: Any = MODELS[record["model"]].kind_with(record)
        return kind(
            **{each.name: record[each.name] for each in fields(kind) if each.name in record}
        )


def model_of_row(row: Any) -> Model | None:
    """Return the model of a table's row at any size, or None for a user's model or data file."""
    if row["model"] not in MODELS:
        return None
    return Model.from_record({**row.dropna(), "low": 1, "high": 1})
