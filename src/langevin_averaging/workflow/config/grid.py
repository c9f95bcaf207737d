"""Multiply an experiment's lists into cells."""

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, product
from typing import Any

from ...curves import decisions, naming, search
from ...estimators import ESTIMATORS, ON_REQUEST
from ...helpers.errors import KeyedError
from ...helpers.keys import Key
from ...method import BUDGET, METHODS
from ...models.model import Model
from ..own.functions import OwnMethod
from ..store.cells import OWN, Call, Cell, Search
from .data_sets import cases, data_sets
from .options import (
    ESTIMATORS_KEY,
    OWN_VALUES,
    Ladder,
    MethodEntry,
    OwnMethodEntry,
    Word,
)
from .schema import Experiment, Limits, within


@dataclass(frozen=True)
class Curve:
    """How an experiment names one call of a cell in its tables."""

    cell: Cell
    call: Call
    method: str
    method_keys: naming.Keys
    model_keys: naming.Keys
    n_formula: str
    estimators: tuple[str, ...] | None


def count_runs(experiment: Experiment) -> int:
    """Bound the number of runs from above, without listing them."""
    total = 0
    for name, entries in experiment.methods.items():
        for entry in entries:
            sizes = entry.n or experiment.n
            lists = [
                list(cases(experiment, entry)),
                entry.d or experiment.d or ["from a file"],
                [sizes] if isinstance(sizes, Ladder) else sizes or ["from a file"],
                entry.seeds or experiment.seeds,
                *_choices(name, entry).values(),
            ]
            total += math.prod(map(len, lists))
    return total


def has_ladder(experiment: Experiment) -> bool:
    entries = chain.from_iterable(experiment.methods.values())
    sizes = [entry.n or experiment.n for entry in entries]
    return any(isinstance(each, Ladder) or "auto" in each for each in sizes)


def scan_of(experiment: Experiment) -> Experiment:
    """Return what `tune` adds: the methods that have several settings, on seeds of their own."""
    methods = {
        name: [entry.model_copy(update={"seeds": None}) for entry in entries]
        for name, entries in experiment.methods.items()
        if _has_several_settings(name, entries)
    }
    if not methods:
        raise KeyedError("tune", "no method has two settings to pick from; give a key a list")
    entries = chain.from_iterable(experiment.methods.values())
    used = set(experiment.seeds).union(*(entry.seeds or () for entry in entries))
    seeds = decisions.tuning_seeds(experiment.tune, used)
    return experiment.model_copy(update={"methods": methods, "seeds": seeds, "tune": 0})


def _has_several_settings(name: str, entries: list[MethodEntry]) -> bool:
    first, *others = [(getattr(each, "function", None), _choices(name, each)) for each in entries]
    has_list = any(len(texts) > 1 for texts in first[1].values())
    return has_list or any(each != first for each in others)


def expand(experiment: Experiment, limits: Limits) -> list[Curve]:
    """List every call of every cell. Cheap methods on the same data and seeds share a cell."""
    found: dict[tuple[Any, ...], Curve] = {}
    shared: dict[tuple[Model, tuple[int, ...]], set[Call]] = defaultdict(set)
    for curve in _curves(experiment, limits):
        # Two spellings of a value, such as d^2 and d * d, are one point of the grid,
        # but formulas that meet at one d are still two curves.
        keys = map(naming.to_column, (curve.method_keys, curve.model_keys))
        found.setdefault((curve.cell, curve.method, *keys, curve.estimators), curve)
        can_share = curve.cell.model.abilities.unchanged_by_use and not curve.cell.search
        if can_share and curve.call.described.shares_job:
            shared[curve.cell.model, curve.cell.seeds].add(curve.call)
    result = []
    for curve in found.values():
        together = shared[curve.cell.model, curve.cell.seeds]
        calls = tuple(sorted(together, key=repr)) if curve.call in together else (curve.call,)
        cells = _blocks(replace(curve.cell, calls=calls), experiment.seeds_per_job)
        result += [replace(curve, cell=cell) for cell in cells]
    return result


def _blocks(cell: Cell, size: int) -> list[Cell]:
    # A data file's tables need the estimates, which a block does not keep.
    if (size == 1 and not cell.search) or cell.model.is_file:
        return [cell]
    starts = range(0, len(cell.seeds), size)
    return [replace(cell, seeds=cell.seeds[at : at + size], block=True) for at in starts]


def _capped(model: Model, call: Call, limits: Limits) -> Model:
    """Return a searched model with its cap."""

    def bytes_at(n: int) -> float:
        return replace(model, high=n).working_bytes()

    needs_data = call.described.needs_data(call.arguments)

    def seconds_at(n: int) -> float:
        return call.described.cost(model, n, call.arguments_at(n)).seconds

    bounds = limits.auto_n, limits.auto_memory_gb, limits.auto_seconds
    cap = decisions.cap(model.abilities, needs_data, bytes_at, seconds_at, *bounds)
    return replace(model, high=cap)


def _curves(experiment: Experiment, limits: Limits) -> Iterator[Curve]:
    for name, entries in experiment.methods.items():
        functions = {getattr(entry, "function", None) for entry in entries}
        for entry in entries:
            for curve in _curves_of_entry(experiment, name, entry):
                if len(functions) > 1:  # the function then tells a method's curves apart
                    keys = {"function": str(curve.call.function), **curve.method_keys}
                    curve = replace(curve, method_keys=keys)
                is_searched = curve.cell.model.is_searched
                yield _with_search(curve, experiment.level, limits) if is_searched else curve


def _curves_of_entry(experiment: Experiment, name: str, entry: MethodEntry) -> Iterator[Curve]:
    with within(f"methods.{name}"):
        chosen = _estimators(entry)
        if not list(cases(experiment, entry)):
            cause = "none of these orders, with its `lazy`, is in the experiment"
            raise KeyedError("k", f"{cause} (K is k, unless your function names it)")
    seeds = tuple(entry.seeds or experiment.seeds)
    asked = tuple(each for each in chosen or () if each not in ESTIMATORS or each in ON_REQUEST)
    for model, n_formula, model_keys in data_sets(experiment, name, entry):
        for call, keys in _calls(name, entry, model, experiment.rank):
            cell = Cell(model, (call,), seeds, experiment.rank, asked)
            # What a user's function keeps is not known before it runs.
            keeps_second_moment = model.abilities.second_moment or not cell.dynamics
            default = decisions.estimator(model.abilities, keeps_second_moment)
            shown = chosen or (None if default == decisions.USUAL_ESTIMATOR else (default,))
            yield Curve(cell, call, name, keys, model_keys, n_formula, shown)


def _with_search(curve: Curve, level: float, limits: Limits) -> Curve:
    cell = curve.cell
    estimators = curve.estimators or (decisions.USUAL_ESTIMATOR,)
    found = Search(level, cell.seeds[: search.PILOT_SEEDS], estimators)
    cell = replace(cell, model=_capped(cell.model, curve.call, limits), search=found)
    return replace(curve, cell=cell)


def _estimators(entry: MethodEntry) -> tuple[str, ...] | None:
    listed = getattr(entry, "estimators", None)
    if listed and isinstance(entry, OwnMethodEntry):
        with within("estimators"):
            listed = (
                None if _is_argument(entry, "estimators") else ESTIMATORS_KEY.values.texts(listed)
            )
    return tuple(listed) if listed else None


def _is_argument(entry: OwnMethodEntry, key: str) -> bool:
    """Tell whether a key goes to a user's function. `estimators` does only if it asks for it."""
    return key != "estimators" or OwnMethod(entry.function).takes(key)


def _choices(name: str, entry: MethodEntry) -> dict[Key, list[str]]:
    """Return each of a method's own keys, with the texts that an entry lists for it."""
    if isinstance(entry, OwnMethodEntry):
        with within(f"methods.{name}.function"):
            given = {k: v for k, v in entry.parameters().items() if _is_argument(entry, k)}
        return dict(map(_own_key, given, given.values()))
    return {key: getattr(entry, key.name) for key in METHODS[name].keys}


def _own_key(name: str, texts: list[str]) -> tuple[Key, list[str]]:
    """A formula in n is text to a user's function, unless it is a budget, as ours may be."""
    key = Key(name, OWN_VALUES, "", always_named=True)
    if name == BUDGET.name and any(isinstance(text, Word) for text in texts):
        with suppress(ValueError):
            formulas = BUDGET.values.texts([getattr(text, "typed", text) for text in texts])
            return replace(key, values=BUDGET.values), formulas
    return key, texts


def _calls(
    name: str, entry: MethodEntry, model: Model, rank: int
) -> Iterator[tuple[Call, dict[str, str]]]:
    choices, function = _choices(name, entry), getattr(entry, "function", None)
    method = OwnMethod(function) if function else METHODS[name]
    defaults = method.defaults_on(model)
    for key in choices:
        if key.name in defaults and key.name not in entry.model_fields_set:
            choices[key] = [defaults[key.name]]
    for texts in product(*choices.values()):
        options, named = {}, {}
        for key, text in zip(choices, texts, strict=True):
            with within(f"methods.{name}.{key.name}"):
                options[key.name] = key.values.resolve(text, d=model.d, k=model.k)
            if key.always_named or text != str(method.default(key)):
                named[key.name] = text
        with within(f"methods.{name}"):
            if rank > 1 and method.takes("rank"):
                options.setdefault("rank", rank)
            settled = tuple(method.settle(options).items())
        yield Call(OWN if function else name, settled, function), named
