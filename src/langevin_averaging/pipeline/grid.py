"""Multiply an experiment's lists into cells."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any

from .. import links
from .cells import Call, Cell, Data
from .methods import METHODS, OWN_METHOD, SINGLE_INDEX
from .options import DIMENSION, POSITIVE, Ladder, Options
from .schema import NOISE, Experiment, within
from .values import KeyedError

_MOST_RUNGS = 1000


@dataclass(frozen=True)
class Curve:
    """How an experiment names one call of a cell in its tables."""

    cell: Cell
    call: Call
    method: str
    setting: str
    n_formula: str
    estimators: tuple[str, ...] | None


def count_runs(experiment: Experiment) -> int:
    """Bound the number of runs from above, without listing them."""
    total = 0
    for entries in experiment.methods.values():
        for entry in entries:
            sizes = entry.n or experiment.n
            lists = [
                list(_cases(experiment, entry)),
                entry.d or experiment.d,
                [sizes] if isinstance(sizes, Ladder) else sizes,
                entry.seeds or experiment.seeds,
                *(texts for _, texts in entry.parameters().values()),
            ]
            total += math.prod(map(len, lists))
    return total


def expand(experiment: Experiment) -> list[Curve]:
    """List every call of every cell. Cheap methods on the same data and seeds share a cell."""
    found: dict[tuple[Any, ...], tuple[Any, ...]] = {}
    shared: dict[tuple[Data, tuple[int, ...]], set[Call]] = defaultdict(set)
    for name, entries in experiment.methods.items():
        for entry in entries:
            seeds = tuple(entry.seeds or experiment.seeds)
            estimators = getattr(entry, "estimators", None)
            with within(f"methods.{name}"):
                if not list(_cases(experiment, entry)):
                    raise KeyedError("k", "none of these orders is in the experiment")
            for data, n_formula, noise in _data_sets(experiment, name, entry):
                for call, setting in _calls(name, entry, data):
                    if len(experiment.noise) > 1 and data.link is not None:
                        setting.append(f"noise={noise}")
                    labels = (name, ", ".join(setting) or "default", n_formula)
                    # Two spellings of a value, such as d^2 and d * d, are one point of the grid,
                    # but formulas that meet at one d are still two curves.
                    key = (data, call, seeds, *labels[:2])
                    found.setdefault(key, (*labels, estimators and tuple(estimators)))
                    if METHODS.get(name, OWN_METHOD).shares_job:
                        shared[data, seeds].add(call)
    curves = []
    for (data, call, seeds, *_), described in found.items():
        together = shared.get((data, seeds), set())
        calls = tuple(sorted(together, key=repr)) if call in together else (call,)
        curves.append(Curve(Cell(data, calls, seeds), call, *described))
    return curves


def _cases(experiment: Experiment, entry: Options) -> Iterator[tuple[str, str | None, int, str]]:
    """Yield each model, link, k and noise formula."""
    for model in experiment.model:
        single = model == SINGLE_INDEX
        for link in experiment.link if single else [None]:
            if link in (None, "hermite"):
                orders = [int(float(k)) for k in experiment.k or []]
            else:
                orders = [links.get(str(link)).information_exponent]
            for k, noise in product(orders, experiment.noise if single else [""]):
                if k > links.link.MAX_DEGREE:
                    raise KeyedError("k", f"{k} is above the greatest, {links.link.MAX_DEGREE}")
                if entry.k is None or str(k) in entry.k:
                    yield model, link, k, noise


def _data_sets(
    experiment: Experiment, name: str, entry: Options
) -> Iterator[tuple[Data, str, str]]:
    def key(size: str) -> str:
        return f"methods.{name}.{size}" if getattr(entry, size) else size

    sizes = entry.n or experiment.n
    for (model, link, k, noise), d_text in product(
        _cases(experiment, entry), entry.d or experiment.d
    ):
        with within(key("d")):
            d = int(DIMENSION.resolve(d_text, k=k))
        with within("noise"):
            level = None if link is None else float(NOISE.resolve(noise, d=d, k=k))
        for size in [sizes] if isinstance(sizes, Ladder) else sizes:
            with within(key("n")):
                ends, formula = _resolve_size(size, d, k)
                if name == "warm_start" and ends[0] < 2:
                    raise ValueError("warm_start needs at least 2 samples, one for each stage")
            yield Data(model, link, level, k, d, *ends), formula, noise


def _resolve_size(size: str | Ladder, d: int, k: int) -> tuple[tuple[int, int, int], str]:
    def count(text: str) -> int:
        n = round(float(POSITIVE.resolve(text, d=d, k=k)))
        if n < 1:
            raise ValueError(f"{text} rounds to no samples at d = {d}, k = {k}")
        return n

    if not isinstance(size, Ladder):
        return (count(size), count(size), 1), size
    low, high = count(size.low), count(size.high)
    if low >= high:
        raise ValueError(f"at d = {d}, k = {k} 'from' is {low}, which is not below 'to', {high}")
    if size.points > _MOST_RUNGS:
        raise KeyedError("points", f"a ladder has at most {_MOST_RUNGS} rungs")
    return (low, high, size.points), f"{size.low} to {size.high}"


def _calls(name: str, entry: Options, data: Data) -> Iterator[tuple[Call, list[str]]]:
    parameters = entry.parameters()
    for texts in product(*(texts for _, texts in parameters.values())):
        options, setting = {}, []
        for (key, (kind, _)), text in zip(parameters.items(), texts, strict=True):
            with within(f"methods.{name}.{key}"):
                options[key] = kind.resolve(text, d=data.d, k=data.k)
            field = type(entry).model_fields.get(key)
            # The theory's start knows something of θ*, so a setting always says when it is used.
            if field is None or field.default != [text] or key == "start":
                setting.append(f"{key}={text}")
        if name == "langevin":
            if options["T"] != "auto":
                del options["tolerance"]
            elif options["eps"] == 0:
                raise KeyedError("methods.langevin.T", "this key is required where eps is 0")
        function = getattr(entry, "function", None)
        # A user's method is cached under its function, whatever an experiment calls it.
        yield Call("own" if function else name, tuple(options.items()), function), setting
