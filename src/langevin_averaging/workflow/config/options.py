"""The schema of each method's entry in the config, and of the sizes that an entry may override."""

import keyword
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    create_model,
    model_validator,
)

from ... import estimators
from ...curves.decisions import MOST_SEEDS
from ...helpers.errors import KeyedError
from ...helpers.formula import FUNCTIONS
from ...helpers.keys import MOST_COUNT, Key, Switch, Value, Values, as_list, plain
from ...method import METHODS, Dynamics
from ..own.functions import OwnMethod
from .section import Checked, Section, field_of, number

ORDER = Values("whole", variables="")
DIMENSION = Values("whole", variables="k", least=2)


class _Size(Values):
    """A formula may use any name, until the grid knows the model's keys."""

    def text(self, value: Any) -> str:
        names = set(
            re.findall(r"(?<![\d.])[a-z_]\w*|(?<=\d)[a-df-z_]\w*", str(value).lower(), re.ASCII)
        )
        names -= {*FUNCTIONS, "pi", "e"}
        return Values.text(replace(self, variables=tuple(sorted(names | {"d", "k"}))), value)

    def resolve(self, text: str, **variables: float) -> Value:
        return Values.resolve(replace(self, variables=tuple(variables)), text, **variables)


SIZE = _Size("positive", most=MOST_COUNT)


class Ladder(Section):
    """Geometric rungs of n, with both ends, on prefixes of one data set."""

    low: Annotated[str, BeforeValidator(SIZE.text)] = Field(alias="from", description="the least n")
    high: Annotated[str, BeforeValidator(SIZE.text)] = Field(
        alias="to", description="the greatest n"
    )
    points: Annotated[int, number("whole", least=2)] = Field(8, description="the number of rungs")


class _Sizes(_Size):
    def texts(self, value: Any) -> Any:
        return Ladder.model_validate(value) if isinstance(value, Mapping) else super().texts(value)


_SEED = Annotated[int, number("whole", least=0, most=10**12 - 1)]


class _SeedRange(Section):
    first: _SEED = Field(alias="from")
    last: _SEED = Field(alias="to")

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.last < self.first:
            raise KeyedError("to", f"it must be at least `from`, which is {self.first}")
        if self.last - self.first >= MOST_SEEDS:
            raise KeyedError("to", f"a range holds at most {MOST_SEEDS:,} seeds")
        return self


def _seeds(value: Any) -> Sequence[int]:
    if isinstance(value, Mapping):
        ends = _SeedRange.model_validate(value)
        return range(ends.first, ends.last + 1)
    if isinstance(value, list | tuple):
        seeds = Values("whole", variables="", least=0).texts(value)
        if any(float(seed) >= 10**12 for seed in seeds):
            raise ValueError("a seed has at most 12 digits")
        return sorted(int(seed) for seed in seeds)
    count = float(ORDER.text(value))
    if count > MOST_SEEDS:
        raise ValueError(f"a plain number counts seeds; for the one seed {value}, write [{value}]")
    return range(int(count))  # not listed before the plan has held them against limits.jobs


_SIZES = Checked(_Sizes("positive", ("auto",), most=MOST_COUNT))
Sizes = Annotated[list[str] | Ladder, _SIZES]
Seeds = Annotated[Sequence[int], PlainValidator(_seeds)]


class MethodEntry(Section):
    """Keys that every method takes. They replace the experiment's own for this entry alone."""

    k: Annotated[list[str] | None, Checked(ORDER)] = Field(
        None, description="the orders to run; others are skipped"
    )
    d: Annotated[list[str] | None, Checked(DIMENSION)] = Field(None, description="the dimensions")
    n: Annotated[list[str] | Ladder | None, _SIZES] = Field(None, description="the sample sizes")
    seeds: Seeds | None = Field(None, description="the seeds")


class _Estimators(Values):
    def text(self, value: Any) -> str:
        return (
            _function_name(value)
            if isinstance(value, str) and ":" in value
            else super().text(value)
        )

    def description(self) -> str:
        return f"{super().description()} or your own `module:function`"


ESTIMATORS_KEY = Key(
    "estimators",
    _Estimators("word", tuple(estimators.ESTIMATORS)),
    "those to fit, tune and draw; by default `average`, with the others in the metrics alone",
)


LAZY_KEY = Key("lazy", Switch(), "which of the experiment's values of `lazy` to run")


@cache
def entry_of(name: str) -> type[MethodEntry]:
    """Return the schema of a built-in method's entry, from its description."""
    method = METHODS[name]
    fields: dict[str, Any] = {key.name: field_of(key, method.default(key)) for key in method.keys}
    fields["lazy"] = field_of(LAZY_KEY, None)
    if isinstance(method, Dynamics):
        names = (*estimators.applicable(method.has_drift), *estimators.ON_REQUEST)
        key = replace(ESTIMATORS_KEY, values=_Estimators("word", names))
        fields[key.name] = field_of(key, None)
    return create_model(name, __base__=MethodEntry, **fields)


def _function_name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\.\w+)*:\w+", text.strip()):
        raise ValueError(f"{text!r} is not of the form module:function")
    return text.strip()


class UsersFunction(Section):
    """A user's function. Other keys are passed to it: numbers and formulas, or else as text."""

    model_config = ConfigDict(extra="allow")
    function: Annotated[str, AfterValidator(_function_name)] = Field(
        description="`module:function`, importable or beside the config"
    )

    @model_validator(mode="after")
    def _check_parameters(self) -> Self:
        self.parameters()
        return self

    def parameters(self) -> dict[str, list[str]]:
        result: dict[str, list[str]] = {}
        for name, value in sorted((self.model_extra or {}).items()):
            try:
                if not name.isidentifier() or keyword.iskeyword(name):
                    raise ValueError("this cannot be the name of a Python argument")
                result[name] = OWN_VALUES.texts(as_list(value))
            except ValueError as error:
                raise KeyedError(name, str(error)) from None
        return result


class OwnMethodEntry(UsersFunction, MethodEntry):
    """A user's method."""

    model_config = ConfigDict(extra="allow")

    @classmethod
    def kept_as_typed(cls, content: Mapping[Any, Any]) -> list[str]:
        """Return keys such as `K`, which would be the grid's k, if the function has them."""
        alike = [key for key in content if key != plain(key) in MethodEntry.model_fields]
        function = next((content[key] for key in content if plain(key) == "function"), None)
        try:
            return [key for key in alike if OwnMethod(_function_name(str(function))).takes(key)]
        except ValueError as error:
            raise KeyedError("function", str(error)) from None


class Word(str):
    """A value that is no formula. Tables show it in quotes, so that '1' differs from 1."""

    typed: str

    def __new__(cls, typed: str) -> Self:
        word = super().__new__(cls, f"'{typed}'")
        word.typed = typed
        return word


class _OwnValues(Values):
    """Whole numbers arrive as int, true and false as bool, and what is no formula as text."""

    def text(self, value: Any) -> str:
        if value is None or isinstance(value, Mapping | list):
            raise ValueError("expected a number, a formula or a word")
        try:
            return super().text(value)
        except ValueError:
            return Word(str(value).removeprefix("'").removesuffix("'"))

    def resolve(self, text: str, **variables: float) -> Value:
        if isinstance(text, Word):
            return {"true": True, "false": False}.get(text.typed.lower(), text.typed)
        value = float(super().resolve(text, **variables))
        return int(value) if value.is_integer() else value


OWN_VALUES = _OwnValues("any", most=math.inf)
