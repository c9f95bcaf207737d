"""What names a curve in the tables.

Beside its model and its method, a curve has the keys that the config gives each of them. They are
in the columns `KEYS`, as JSON, since a cell cannot hold a mapping. `setting` is made from them, for
people to read.
"""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any, Self

from ..helpers import checks

CASE = ["model", "link", "k"]
VARIANT = ["method", "setting", "estimator"]
CURVE = ["experiment", *CASE, *VARIANT]
KEYS = ["method_keys", "model_keys"]
LEVEL = 0.5  # the mean of overlap² over seeds that defines a threshold, by default
TUNED_KEY = "tuned on"  # marks the `method_keys` of a tuned curve. No argument can have this name

Keys = Mapping[str, str]  # each with its value as the config writes it, such as 0.1 * d


@dataclass(frozen=True)
class CurveKeys:
    """A curve's keys as a value, with a pair of name and text for each, in the config's order."""

    of_method: tuple[tuple[str, str], ...]
    of_model: tuple[tuple[str, str], ...]

    def without(self, of_method: Collection[str], of_model: Collection[str]) -> Self:
        return type(self)(
            tuple((name, text) for name, text in self.of_method if name not in of_method),
            tuple((name, text) for name, text in self.of_model if name not in of_model),
        )


def keys_of(rows: Any) -> list[CurveKeys]:
    """Return the keys of each row."""
    cells = list(zip(rows["method_keys"], rows["model_keys"], strict=True))
    pairs = {text: tuple(from_column(text).items()) for both in set(cells) for text in both}
    return [CurveKeys(pairs[of_method], pairs[of_model]) for of_method, of_model in cells]


def to_column(keys: Keys) -> str:
    return json.dumps(dict(keys), ensure_ascii=False)


def from_column(text: str) -> Keys:
    return json.loads(text)


def method_key_names(rows: Any) -> set[str]:
    """Return the name of every key that a method of these rows is given."""
    return {name for text in rows["method_keys"].unique() for name in from_column(text)}


def has_method_key(rows: Any, name: str) -> Any:
    """Tell which rows belong to a method that is given this key."""
    texts = [text for text in rows["method_keys"].unique() if name in from_column(text)]
    return rows["method_keys"].isin(texts)


def together(of_method: Keys, of_model: Keys, taken: Collection[str]) -> dict[str, str]:
    """Return a curve's keys. A model's is `model.name` if the method has `taken` that name."""
    return {**of_method, **{f"model.{n}" if n in taken else n: of_model[n] for n in of_model}}


def setting(keys: Keys) -> str:
    return ", ".join(f"{name}={text}" for name, text in keys.items()) or "default"


def is_tuned(rows: Any) -> Any:
    """Tell which rows belong to a tuned curve."""
    return has_method_key(rows, TUNED_KEY)


def checked_level(level: Any) -> float:
    if checks.positive("level", level) >= 1:
        raise ValueError(f"level is a mean of overlap², and must be below 1, not {level}")
    return float(level)


def squares(metrics: Any) -> Any:
    """Return the overlap² that defines a threshold. It is 0 where a run diverged.

    A subspace counts by its least cosine: the mean would pass ½ with half of its directions found.
    """
    overlap = metrics["overlap"]
    return metrics.get("least_overlap", overlap).fillna(overlap).fillna(0) ** 2


def with_keys(rows: Any) -> Any:
    """Open a table of 0.1.0 or 0.2.0, which has its keys in `setting` alone."""
    if KEYS[0] in rows or "setting" not in rows:
        return rows
    keys = {text: _released_keys(text) for text in rows["setting"].unique()}
    return rows.assign(**{KEYS[i]: [keys[text][i] for text in rows["setting"]] for i in (0, 1)})


def _released_keys(setting: str) -> tuple[str, str]:
    # A formula may hold commas of its own, but no equals sign.
    keys = dict(re.findall(r"([\w.]+)=(.*?)(?=, [\w.]+=|$)", setting))
    usual = [name for name in ("noise", "student", "label") if f"model.{name}" not in keys]
    names = [name for name in keys if name.startswith("model.") or name in usual]
    of_model = {name.removeprefix("model."): keys.pop(name) for name in names}
    return to_column(keys), to_column(of_model)
