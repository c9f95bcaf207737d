"""The schema of `model:`, and the variants of a model that an experiment's lists give."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ..analysis.curves import CASE
from ..keys import Key, Values, as_list, plain
from ..models.model import MODELS, Model
from .file_model import FileModel
from .function_model import FunctionModel
from .options import OWN_VALUES, UsersFunction
from .reading import typed
from .section import Section

BUILT_IN = Values("word", tuple(name for name, kind in MODELS.items() if kind.planted))


def _text(value: Any) -> str:
    if value is None or isinstance(value, Mapping | list):
        raise ValueError("expected one name; for several, give `model` a list of entries")
    return str(value)


class FunctionEntry(UsersFunction):
    """A user's model. It is called with d, n, these other keys, and seed and k if it takes them."""


class FileEntry(Section):
    """A data file, which gives d and n."""

    file: Annotated[str, BeforeValidator(_text)] = Field(
        description="CSV, Parquet or NPZ, beside the config or in the working folder"
    )
    label: Annotated[str, BeforeValidator(_text)] = Field(
        description="the label's column; all others are inputs"
    )
    read: Annotated[dict[str, Any], BeforeValidator(lambda value: typed(value or {}))] = Field(
        {}, description="options for the reader, as YAML types them. Their lists are no grid"
    )


@dataclass(frozen=True)
class Variant:
    """A model with one text for each of its keys.

    Attributes:
        setting: the name=text words that tell its curves from those of other variants.
        given: its fields that are no keys.
    """

    kind: type[Model]
    texts: dict[Key, str]
    setting: list[str]
    given: dict[str, Any] = field(default_factory=dict)

    @property
    def named(self) -> dict[str, str]:
        return {key.name: text for key, text in self.texts.items()}


def entries(value: Any) -> list[Any]:
    found: list[Any] = []
    for item in as_list(value):
        if not isinstance(item, Mapping):
            if {":", "."} & set(str(item)):
                key = "function" if ":" in str(item) else "file"
                raise ValueError(f"give your own as {{{key}: {str(item)!r}}}")
            found.append(BUILT_IN.text(item))
        elif {"function", "file"} & set(names := list(map(plain, item))):
            found.append((FunctionEntry if "function" in names else FileEntry).model_validate(item))
        else:
            raise ValueError(f"expected {BUILT_IN.description()}, or the key 'function' or 'file'")
    return [entry for index, entry in enumerate(found) if entry not in found[:index]]


def kind_of(entry: Any) -> type[Model]:
    if isinstance(entry, str):
        return MODELS[entry]
    return FunctionModel if isinstance(entry, FunctionEntry) else FileModel


def variants(experiment: Any) -> Iterator[Variant]:
    for entry in experiment.model:
        kind, given, words = kind_of(entry), {}, []
        choices = {key: texts for key in kind.keys if (texts := getattr(experiment, key.name))}
        if isinstance(entry, FunctionEntry):
            given = {"source": entry.function}
            choices = {Key(name, OWN_VALUES, ""): v for name, v in entry.parameters().items()}
        elif isinstance(entry, FileEntry):
            given = {"source": entry.file, "target": entry.label, "read": json.dumps(entry.read)}
            words = [f"label={entry.label}"] * (len(experiment.model) > 1)
        several = isinstance(entry, FunctionEntry) and len(experiment.model) > 1
        named = [
            key
            for key, texts in choices.items()
            if key.always_named or several or (len(texts) > 1 and key.name not in CASE)
        ]
        for chosen in product(*choices.values()):
            texts = dict(zip(choices, chosen, strict=True))
            yield Variant(
                kind, texts, [*(f"{key.name}={texts[key]}" for key in named), *words], given
            )
