"""The schema of `model:`, and the variants of a model that an experiment's lists give."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from ...helpers.keys import Key, Values, as_list, match, plain
from ...models.model import MODELS, Model
from ..own.file_model import FileModel
from ..own.function_model import FunctionModel
from .options import OWN_VALUES, UsersFunction
from .reading import typed
from .section import Section

BUILT_IN = Values("word", tuple(name for name, kind in MODELS.items() if kind.planted))


def _text(value: Any) -> str:
    if value is None or isinstance(value, Mapping | list):
        raise ValueError("expected one name; for several, give `model` a list of entries")
    return str(value)


def _read_options(value: Any) -> Any:
    options = typed(value or {})
    if isinstance(options, dict) and str(options.get("index_col")).lower() in ("false", "no"):
        options["index_col"] = False
    return options


_Names = Annotated[
    list[str], BeforeValidator(lambda value: list(map(_text, as_list(value))) if value else [])
]
_LevelCase = Annotated[str, BeforeValidator(lambda word: match(word, ("keep", "ignore")))]


class FunctionEntry(UsersFunction):
    """A user's model. It is called with d, n, these other keys, and seed and k if it takes them."""


class FileEntry(Section):
    """A data file, which gives d and n."""

    file: Annotated[str, BeforeValidator(_text)] = Field(
        description="text, Parquet or NPZ, beside the config or in the working folder"
    )
    label: Annotated[str, BeforeValidator(_text)] = Field(
        description="the label's column; the others are inputs"
    )
    read: Annotated[dict[str, Any], BeforeValidator(_read_options)] = Field(
        {}, description="options for the reader. Their lists are no grid"
    )
    ignore: _Names = Field([], description="columns that are no inputs")
    categorical: _Names = Field(
        [], description="columns of levels. Each level but the first becomes a 0/1 input"
    )
    missing: Annotated[str, BeforeValidator(lambda word: match(word, ("refuse", "drop")))] = Field(
        "refuse", description="`refuse` a row that lacks a value, or `drop` it"
    )
    groups: Annotated[str, BeforeValidator(_text)] = Field(
        "", description="a column whose equal values mark rows that are held out together"
    )
    level_case: _LevelCase = Field(
        "", description="`keep` levels or groups such as `CO` and `Co` apart, or `ignore` the case"
    )

    def roles(self) -> dict[str, Any]:
        """Return those keys for its columns that are not at their defaults."""
        return self.model_dump(exclude={"file", "label", "read"}, exclude_defaults=True)


@dataclass(frozen=True)
class Variant:
    """A model with one text for each of its keys.

    Attributes:
        keys: those that tell its curves from those of other variants.
        given: its fields that are no keys.
    """

    kind: type[Model]
    texts: dict[Key, str]
    keys: dict[str, str]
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
    several = len(experiment.model) > 1
    for entry in experiment.model:
        kind, given, of_file = kind_of(entry), {}, {}
        choices = {key: texts for key in kind.keys if (texts := getattr(experiment, key.name))}
        if isinstance(entry, FunctionEntry):
            given, parameters = {"source": entry.function}, entry.parameters()
            choices = {
                Key(n, OWN_VALUES, "", always_named=several): parameters[n] for n in parameters
            }
        elif isinstance(entry, FileEntry):
            given = {"source": entry.file, "target": entry.label, "read": json.dumps(entry.read)}
            given |= {"roles": json.dumps(entry.roles())} if entry.roles() else {}
            of_file = _file_keys(entry, experiment.model) if several else {}
        # A link has a column of its own among those that name a curve.
        named = [k for k in choices if k.always_named or (len(choices[k]) > 1 and k.name != "link")]
        for chosen in product(*choices.values()):
            texts = dict(zip(choices, chosen, strict=True))
            yield Variant(kind, texts, {key.name: texts[key] for key in named} | of_file, given)


def _file_keys(entry: FileEntry, listed: list[Any]) -> dict[str, str]:
    """Return the label, and the reader's options if the same column is read in two ways."""
    alike = [e for e in listed if kind_of(e) is FileModel and e.file == entry.file]
    twice = sum(each.label == entry.label for each in alike) > 1
    given = entry.read | entry.roles()
    options = {name: json.dumps(value, ensure_ascii=False) for name, value in given.items()}
    return {"label": entry.label} | (options if twice else {})
