"""The data sets of an experiment: each variant of each model, at each k, d and n."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from typing import Any, NamedTuple

from ...curves import naming, search
from ...helpers.errors import KeyedError
from ...helpers.keys import Value
from ...links.link import MAX_DEGREE
from ...method import METHODS
from ...models.model import Model
from ...models.sizes import SEARCHED
from ..own import file_model
from .model_entries import Variant, variants
from .options import DIMENSION, SIZE, Ladder, MethodEntry, OwnMethodEntry
from .schema import Experiment, within

_MOST_RUNGS = 1000


class DataSet(NamedTuple):
    """A model, with its formula for n and the keys that tell it from the experiment's others."""

    model: Model
    n_formula: str
    keys: naming.Keys


def cases(experiment: Experiment, entry: MethodEntry) -> Iterator[tuple[Variant, int]]:
    """Return each variant of each model, with k. Those of one panel come together."""
    panels = defaultdict(list)
    for variant in variants(experiment):
        fixed = variant.kind.fixed_order(variant.named)
        for k in [fixed] if fixed else [int(float(k)) for k in experiment.k or []]:
            if k > MAX_DEGREE:
                raise KeyedError("k", f"{k} is above the greatest, {MAX_DEGREE}")
            if (entry.k is None or str(k) in entry.k) and _has_laziness(entry, variant):
                panels[variant.kind, k, variant.named.get("link")].append((variant, k))
    return chain.from_iterable(panels.values())


def _has_laziness(entry: MethodEntry, variant: Variant) -> bool:
    """Tell whether a variant is among those that an entry's `lazy` picks."""
    wanted = None if isinstance(entry, OwnMethodEntry) else entry.model_dump()["lazy"]
    return wanted is None or variant.named.get("lazy", "false") in wanted


def data_sets(experiment: Experiment, name: str, entry: MethodEntry) -> Iterator[DataSet]:
    """Yield each data set that an entry of the method `name` runs on."""
    for variant, k in cases(experiment, entry):
        if variant.kind.is_file:
            yield _of_file(variant, k)
            continue
        for text in entry.d or experiment.d:
            with within(_place(name, entry, "d")):
                d = int(DIMENSION.resolve(text, k=k))
            options = _options(variant, k, d)
            numbers = {n.lower(): v for n, v in options.items() if type(v) in (int, float)}
            for sizes, formula in _sizes(experiment, name, entry, numbers | {"d": d, "k": k}):
                model = variant.kind.with_options(options, k=k, d=d, **sizes, **variant.given)
                yield DataSet(model, formula, variant.keys)


def _of_file(variant: Variant, k: int) -> DataSet:
    with within("model"):
        sizes = file_model.sizes_of(**variant.given)
    options = _options(variant, k, sizes["d"])
    model = variant.kind.with_options(options, k=k, **sizes, **variant.given)
    return DataSet(model, str(model.high), variant.keys)


def _options(variant: Variant, k: int, d: int) -> dict[str, Value]:
    """Return the values of a model's keys, whose texts may be formulas in d and k."""
    options = {}
    for key, text in variant.texts.items():
        with within(key.name if key in variant.kind.keys else f"model.{key.name}"):
            options[key.name] = key.values.resolve(text, d=d, k=k)
    return options


def _place(name: str, entry: MethodEntry, key: str) -> str:
    return f"methods.{name}.{key}" if getattr(entry, key) else key


def _sizes(
    experiment: Experiment, name: str, entry: MethodEntry, variables: dict[str, Any]
) -> Iterator[tuple[dict[str, int], str]]:
    sizes = entry.n or experiment.n
    least = 1 if isinstance(entry, OwnMethodEntry) else METHODS[name].least_samples
    for size in [sizes] if isinstance(sizes, Ladder) else sizes:
        with within(_place(name, entry, "n")):
            (low, high, points), formula = _resolve_size(size, variables)
            if low < least:
                raise ValueError(f"{name} needs at least {least} samples")
        yield {"low": low, "high": high, "points": points}, formula


def _resolve_size(
    size: str | Ladder, variables: dict[str, Any]
) -> tuple[tuple[int, int, int], str]:
    at = f"at d = {variables['d']}, k = {variables['k']}"

    def count(text: str) -> int:
        n = round(float(SIZE.resolve(text, **variables)))
        if n < 1:
            raise ValueError(f"{text} rounds to no samples {at}")
        return n

    if size == "auto":
        start = search.first_size(variables["d"])
        return (start, start, SEARCHED), "auto"  # its end depends on the method
    if not isinstance(size, Ladder):
        return (count(size), count(size), 1), size
    low, high = count(size.low), count(size.high)
    if low >= high:
        raise ValueError(f"{at} 'from' is {low}, which is not below 'to', {high}")
    if size.points > _MOST_RUNGS:
        raise KeyedError("points", f"a ladder has at most {_MOST_RUNGS} rungs")
    return (low, high, size.points), f"{size.low} to {size.high}"
