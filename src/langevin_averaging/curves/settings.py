"""A notebook's methods, each at one value of each of its keys."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ..helpers import checks
from ..helpers.keys import spell
from ..helpers.streams import method_seed
from . import naming


@dataclass(frozen=True)
class Setting:
    """A method with a value for each of its `keys`."""

    name: str
    function: Callable[..., Any]
    keys: dict[str, Any]

    @property
    def texts(self) -> naming.Keys:
        return {key: _text(value) for key, value in self.keys.items()}

    def arguments(self, n: int, seed: int) -> dict[str, Any]:
        """Return what the method gets beside its problem, in the run at the model's n and seed."""
        parameters = inspect.signature(self.function).parameters
        offered = {"seed": method_seed(seed)} if "seed" in parameters else {}
        # An n that has a value already, as from a partial, may well mean something else.
        if "n" in parameters and parameters["n"].default in (inspect.Parameter.empty, None):
            offered["n"] = n
        return offered | self.keys


def of_methods(
    methods: Mapping[str, Callable[..., Any]], method_keys: Any
) -> dict[str, list[Setting]]:
    """Return the settings of each method: every combination of the values that its keys list."""
    if not isinstance(method_keys, Mapping):
        raise ValueError(f"method_keys must be a dict by method, not {method_keys!r:.40}")
    for name in method_keys:
        checks.one_of("a key of method_keys", name, methods)
    settings = {}
    for name, function in methods.items():
        choices = _choices(f"method_keys[{name!r}]", function, method_keys.get(name, {}))
        settings[name] = [
            Setting(name, function, dict(zip(choices, values, strict=True)))
            for values in product(*choices.values())
        ]
    return settings


def _choices(place: str, function: Callable[..., Any], keys: Any) -> dict[str, list[Any]]:
    if not isinstance(keys, Mapping):
        raise ValueError(f"{place} must be a dict from arguments to lists, not {keys!r:.40}")
    if "seed" in keys:
        raise ValueError(f"{place} cannot set seed, which each run derives from the model's")
    if keys:
        try:
            inspect.signature(function).bind_partial("problem", **keys)
        except TypeError as error:
            raise ValueError(f"{place} does not fit the method: {error}") from None
    # A config sorts the keys of a user's function too, and their order breaks a tie of `tune`.
    return {key: _values(f"{place}[{key!r}]", keys[key]) for key in sorted(keys)}


def _values(place: str, given: Any) -> list[Any]:
    """Return each value once. The tables and `resume` know a value by its text alone."""
    is_list = isinstance(given, Iterable) and not isinstance(given, str | Mapping)
    values = [v.item() if isinstance(v, np.generic) else v for v in (given if is_list else [given])]
    if not values or not all(isinstance(value, int | float | str | None) for value in values):
        raise ValueError(f"{place} must list numbers, words or None, not {given!r:.40}")
    return list({_text(value): value for value in values}.values())


def _text(value: Any) -> str:
    """Spell a value as the workflow does for a user's function, with a word in quotes."""
    return f"'{value}'" if isinstance(value, str | bool) else spell(value)
