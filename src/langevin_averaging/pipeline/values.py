"""The building blocks of the config schema: forgiving about spelling, strict about meaning."""

import math
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic_core import core_schema

from ..checks import suggestion
from ..formula import Formula, format_number, round_digits

_ALIASES = {"ε": "eps", "ϵ": "eps", "epsilon": "eps", "η": "lr", "eta": "lr", "k*": "k"}
# Names become file names, so they hold nothing that a path or a shell could act on.
_NAME = re.compile(r"\w[\w.+-]*")


class KeyedError(ValueError):
    """A mistake in one key of the mapping that is being validated."""

    def __init__(self, key: str, cause: str) -> None:
        super().__init__(cause)
        self.key = key


def plain(word: Any) -> str:
    """Spell a name the one way that the schema knows it."""
    word = re.sub(r"[-\s]+", "_", str(word).strip().lower())
    return _ALIASES.get(word, word)


def match(word: Any, options: Collection[str]) -> str:
    """Return the option that `word` spells, in any letter case."""
    for option in options:
        if plain(word) == option.lower():
            return option
    raise ValueError(f"{word!r} is not known; {suggestion(str(word), options)}")


def safe_name(name: Any) -> str:
    if not _NAME.fullmatch(str(name)) or ".." in str(name) or len(str(name).encode()) > 100:
        raise KeyedError(
            repr(name)[:60],
            "a name has up to 100 letters, digits and _ . + - and starts with a letter or digit",
        )
    return str(name)


def as_list(value: Any) -> list[Any]:
    items = list(value) if isinstance(value, list | tuple) else [value]
    if not items:
        raise ValueError("the list is empty; give at least one value")
    return items


@lru_cache(maxsize=4096)
def _formula(text: str, variables: str) -> Formula:
    return Formula(text, list(variables))


@dataclass(frozen=True)
class Values:
    """The type of a key that takes one value or a list. It stores canonical texts, each once.

    Attributes:
        kind: 'whole', 'positive', 'non-negative' or 'any' for numbers; 'word' for words alone.
        words: words that are allowed beside numbers.
        variables: the letters that a formula may use.
        least: the least whole number.
    """

    kind: str
    words: tuple[str, ...] = ()
    variables: str = "dk"
    least: int = 1

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_plain_validator_function(self.texts)

    def texts(self, value: Any) -> list[str]:
        return list(dict.fromkeys(self.text(item) for item in as_list(value)))

    def text(self, value: Any) -> str:
        if value is None or not str(value).strip():
            raise ValueError("the value is missing")
        if isinstance(value, Mapping | list | tuple):
            raise ValueError(f"expected {self.description()}, not a nested list or mapping")
        if self.kind == "word" or plain(value) in self.words:
            return match(value, self.words)
        formula = _formula(str(value), self.variables)
        try:
            number = float(formula())
        except KeyError:  # it uses a variable, so it is checked at each point of the grid
            return formula.text
        self._check(number, repr(str(value)))
        return format_number(number)

    def resolve(self, text: str, **variables: int) -> int | float | str:
        """Return a canonical text's value at one point of the grid."""
        if text in self.words:
            return text
        number = round_digits(float(_formula(text, self.variables)(**variables)))
        # A count such as 10·d^1.5 is rounded. A dimension is too basic to be rounded in silence.
        if self.kind == "whole" and "d" in self.variables and math.isfinite(number):
            number = round(number)
        at = ", ".join(f"{name} = {value}" for name, value in variables.items())
        self._check(number, f"{text}, which is {number:g} at {at},")
        return int(number) if self.kind == "whole" else number

    def description(self) -> str:
        numbers = {
            "whole": f"a whole number of at least {self.least}",
            "positive": "a positive number",
            "non-negative": "a number of at least 0",
            "any": "a finite number",
        }
        parts = [numbers[self.kind]] if self.kind in numbers else []
        return " or ".join([*parts, *(f"`{word}`" for word in self.words)])

    def _check(self, number: float, shown: str) -> None:
        number = round_digits(number)
        fits = math.isfinite(number) and {
            "whole": number == math.floor(number) and number >= self.least,
            "positive": number > 0,
            "non-negative": number >= 0,
            "any": True,
        }.get(self.kind, False)
        if not fits:
            raise ValueError(f"{shown} is not {self.description()}")


@dataclass(frozen=True)
class Number(Values):
    """The type of a key that takes one plain number."""

    variables: str = ""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        return core_schema.no_info_plain_validator_function(
            lambda value: self.resolve(self.text(value))
        )


class Section(BaseModel):
    """A mapping in the config. Its keys may be in any letter case, but each only once."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _tidy_keys(cls, content: Any) -> Any:
        if isinstance(content, cls):
            return content
        names = [field.alias or name for name, field in cls.model_fields.items()]
        if not isinstance(content, Mapping | None):
            raise ValueError(f"expected keys such as '{names[0]}:', not {str(content)[:40]!r}")
        known = {name.lower(): name for name in names}
        tidy: dict[str, Any] = {}
        for key, value in (content or {}).items():
            name = known.get(plain(key))
            if name is None and cls.model_config["extra"] == "allow":
                name = str(key)
            if name is None:
                raise KeyedError(str(key), f"unknown key; {suggestion(plain(key), names)}")
            if name in tidy:
                raise KeyedError(str(key), f"this key is repeated: it is {name!r} again")
            tidy[name] = value
        return tidy

    def canonical(self, *left_out: str) -> dict[str, Any]:
        """Return the keys that were given, as plain data that validates to an equal section."""
        given = {
            field.alias or name: getattr(self, name)
            for name, field in type(self).model_fields.items()
            if name in self.model_fields_set and name not in left_out
        }
        return _as_plain(given | (self.model_extra or {}))


def _as_plain(value: Any) -> Any:
    if isinstance(value, Section):
        return value.canonical()
    if isinstance(value, Mapping):
        return {key: _as_plain(item) for key, item in value.items()}
    return [_as_plain(item) for item in value] if isinstance(value, list) else value
