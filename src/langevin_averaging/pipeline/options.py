"""The schema of each method's entry in the config, and of the sizes that an entry may override."""

import keyword
import re
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, model_validator

from ..estimators import ESTIMATORS
from .values import KeyedError, Number, Section, Values, as_list

ORDER = Values("whole", variables="")
DIMENSION = Values("whole", variables="k", least=2)
COUNT = Values("whole")
POSITIVE = Values("positive")
MOST_SEEDS = 10**6

Count = Annotated[list[str], COUNT]
Positive = Annotated[list[str], POSITIVE]
PositiveOrAuto = Annotated[list[str], Values("positive", ("auto",))]
NonNegativeOrAuto = Annotated[list[str], Values("non-negative", ("auto",))]
Start = Annotated[list[str], Values("word", ("theory", "random"))]


def _key(default: Any, description: str) -> Any:
    return Field(default if default in (None, ...) else [str(default)], description=description)


class Ladder(Section):
    """Geometric rungs of n, with both ends, on prefixes of one data set."""

    low: Annotated[str, BeforeValidator(POSITIVE.text)] = Field(
        alias="from", description="the least n"
    )
    high: Annotated[str, BeforeValidator(POSITIVE.text)] = Field(
        alias="to", description="the greatest n"
    )
    points: Annotated[int, Number("whole", least=2)] = Field(8, description="the number of rungs")


class _Sizes(Values):
    def texts(self, value: Any) -> Any:
        return Ladder.model_validate(value) if isinstance(value, Mapping) else super().texts(value)


def _seeds(value: Any) -> list[int]:
    if isinstance(value, list | tuple):
        seeds = Values("whole", variables="", least=0).texts(value)
        if any(float(seed) >= 10**12 for seed in seeds):
            raise ValueError("a seed has at most 12 digits")
        return sorted(int(seed) for seed in seeds)
    count = float(ORDER.text(value))
    if count > MOST_SEEDS:
        raise ValueError(f"a plain number counts seeds; for the one seed {value}, write [{value}]")
    return list(range(int(count)))


Sizes = Annotated[list[str] | Ladder, _Sizes("positive")]
Seeds = Annotated[list[int], BeforeValidator(_seeds)]


class Options(Section):
    """Keys that every method takes. They replace the experiment's own for this entry alone."""

    k: Annotated[list[str] | None, ORDER] = _key(None, "the orders to run; others are skipped")
    d: Annotated[list[str] | None, DIMENSION] = _key(None, "the dimensions")
    n: Annotated[list[str] | Ladder | None, _Sizes("positive")] = _key(None, "the sample sizes")
    seeds: Seeds | None = _key(None, "the seeds")

    def parameters(self) -> dict[str, tuple[Values, list[str]]]:
        """Return the method's own parameters, each with its type and its values."""
        return {
            name: (field.metadata[0], getattr(self, name))
            for name, field in type(self).model_fields.items()
            if name not in (*Options.model_fields, "estimators", "function")
        }


class LangevinOptions(Options):
    eps: NonNegativeOrAuto = _key("auto", "the drift's strength ε; `auto` keeps to the equator")
    T: PositiveOrAuto = _key("auto", "the time for each chain; `auto` follows `tolerance`")
    chains: Count = _key(64, "independent chains, pooled in the averages")
    dt: PositiveOrAuto = _key("auto", "the step; `auto` shrinks until it suits the drift")
    tolerance: Positive = _key(
        0.02, "the squared angle to the T → ∞ estimate that `T: auto` aims for"
    )
    estimators: Annotated[list[str] | None, Values("word", ESTIMATORS)] = _key(
        None, "those to tabulate and draw; by default the tables hold all"
    )


SGD_ESTIMATORS = tuple(name for name in ESTIMATORS if name != "drift_average")


class SgdOptions(Options):
    lr: Positive = _key(..., "the learning rate η")
    steps: Count = _key(..., "the number of steps")
    batch_size: Count = _key(1, "samples for each step")
    sampling: Annotated[list[str], Values("word", ("fixed", "fresh", "sign_control"))] = _key(
        "fixed", "the data set, new samples, or the data set with steps that do not depend on y"
    )
    thin: Count = _key(32, "the longest stride of the second moment; 1 takes every iterate")
    estimators: Annotated[list[str] | None, Values("word", SGD_ESTIMATORS)] = _key(
        None, "those to tabulate and draw; by default the tables hold all"
    )


class WarmStartOptions(Options):
    lr: PositiveOrAuto = _key("auto", "the rate of the online SGD that gets the second half of n")
    tolerance: Positive = _key(0.2, "as for `langevin`, which gets the first half of n")


class OnlineOptions(Options):
    lr: PositiveOrAuto = _key("auto", "the learning rate")
    start: Start = _key("theory", "at overlap d^(−1/2), as the theory assumes, or uniform")


class SmoothedOptions(OnlineOptions):
    smoothing: NonNegativeOrAuto = _key("auto", "λ; `auto` is d^(1/4)")


class IterationOptions(Options):
    iterations: Count = _key(100, "the most iterations")


class RestartOptions(IterationOptions):
    restarts: Count = _key(10, "uniform starts; the lowest loss is kept")


class ReplicaOptions(Options):
    replicas: Annotated[list[str], Values("whole", ("auto",))] = _key("auto", "for each step")
    steps: Count = _key(10, "steps from the origin to the sphere")


def _function_name(text: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*(\.\w+)*:\w+", text.strip()):
        raise ValueError(f"{text!r} is not of the form module:function")
    return text.strip()


class OwnOptions(Options):
    """A user's method. Other keys are passed to it: numbers and formulas, or else as text."""

    model_config = ConfigDict(extra="allow")
    function: Annotated[str, AfterValidator(_function_name)] = Field(
        description="`module:function`, importable or beside the config"
    )

    @model_validator(mode="after")
    def _check_parameters(self) -> "OwnOptions":
        self.parameters()
        return self

    def parameters(self) -> dict[str, tuple[Values, list[str]]]:
        result: dict[str, tuple[Values, list[str]]] = {}
        for name, value in sorted((self.model_extra or {}).items()):
            try:
                if not name.isidentifier() or keyword.iskeyword(name):
                    raise ValueError("this cannot be the name of a Python argument")
                result[name] = (_OWN_VALUES, _OWN_VALUES.texts(as_list(value)))
            except ValueError as error:
                raise KeyedError(name, str(error)) from None
        return result


class _OwnValues(Values):
    """Whole numbers arrive as int, true and false as bool, and what is no formula as text."""

    def text(self, value: Any) -> str:
        if value is None or isinstance(value, Mapping | list):
            raise ValueError("expected a number, a formula or a word")
        try:
            return super().text(value)
        except ValueError:
            return "'" + str(value).removeprefix("'").removesuffix("'") + "'"

    def resolve(self, text: str, **variables: int) -> int | float | str:
        if text.startswith("'"):
            return {"true": True, "false": False}.get(text[1:-1].lower(), text[1:-1])
        number = float(super().resolve(text, **variables))
        return int(number) if number.is_integer() else number


_OWN_VALUES = _OwnValues("any")
