"""Which curves a figure shows, and what it calls them."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

import pandas as pd

from ..curves import flags
from ..curves.naming import CASE, CurveKeys, is_tuned, keys_of, together
from ..estimators import applicable
from ..method import METHODS
from ..models.model import MODELS
from . import names, slopes
from .kinds import Wording

# Gives one of an experiment's tables by its name.
Reader = Callable[[str], pd.DataFrame]
# The title and the rows of each panel.
Parts = list[tuple[str, pd.DataFrame]]


def chosen(rows: pd.DataFrame, *defaults: str) -> pd.DataFrame:
    """Keep the estimators that the config picked, or `defaults` where it left them all in."""
    picked = rows["chosen"] if "chosen" in rows else _some_left_out(rows)
    return rows[picked | rows["estimator"].isin(defaults)]


def tuned_alone(rows: pd.DataFrame) -> pd.DataFrame:
    """Leave out the single settings of each method that has a tuned curve, in one experiment."""
    tuned = is_tuned(rows)
    return rows[tuned | ~rows["method"].isin(rows["method"][tuned])]


def _some_left_out(rows: pd.DataFrame) -> pd.Series:
    """Stand in for the column `chosen`, which the tables of earlier releases may lack."""
    picked = pd.Series(False, rows.index)
    for (_, method, _), part in groups(rows, ["experiment", "method", "setting"]):
        everything = applicable(getattr(METHODS.get(method), "has_drift", False))
        picked[part.index] = not set(everything) <= set(part["estimator"])
    return picked


def groups(rows: pd.DataFrame, keys: list[str]) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Group in the config's order. A tensor's link is null, and is a key like any other."""
    return iter(rows.groupby(keys, dropna=False, sort=False))


def cases(rows: pd.DataFrame, wording: Wording, *sizes: str) -> Parts:
    """Give each model, link and k a panel, and so each value of any `sizes`, such as d and n."""
    models = rows.drop_duplicates(CASE)["model"]
    parts = []
    for key, part in groups(rows, [*CASE, *sizes]):
        own = wording.title if len(models) == 1 else ""
        given = ", ".join(map(_size, sizes, key[len(CASE) :]))
        parts.append((f"{own or _title(part.iloc[0], models)}\n{given}".strip(), part))
    return parts


def split(parts: Parts, column: str, words: Callable[[Any], str] = str) -> Parts:
    """Give each value of a column a panel, with its `words` as a further line of the title."""
    return [
        (f"{title}\n{words(value)}".strip(), part)
        for title, rows in parts
        for (value,), part in groups(rows, [column])
    ]


def named(
    rows: pd.DataFrame,
    wording: Wording,
    *,
    hidden_of_method: Collection[str] = (),
    hidden_of_model: Collection[str] = (),
) -> pd.DataFrame:
    """Add each row's `curve`, and the `varied` keys that are a part of that name.

    The hidden keys are left out of the names, since an axis or a mark shows them.
    """
    rows = rows.sort_index()
    keys = [each.without(hidden_of_method, hidden_of_model) for each in keys_of(rows)]
    varied = _varied(rows[[*CASE, "method"]].assign(keys=keys).drop_duplicates())
    settings = [varied[curve] for curve in zip(rows["method"], keys, strict=True)]
    rows = rows.assign(varied=[text for text, _ in settings])
    own = dict(wording.legend or {})
    if "function" in rows:  # a user's method does not get the label of one of ours
        own = {m: m for m in rows["method"][rows["function"].notna()] if m in METHODS} | own
    variants = list(zip(rows["method"], settings, rows["estimator"], strict=True))
    curves = _curve_names(list(dict.fromkeys(variants)), own)
    return rows.assign(curve=[curves[variant] for variant in variants])


def marked(rows: pd.DataFrame) -> pd.DataFrame:
    """Add its `mark` to the name of each `curve`, as the last step before a figure shows it."""
    names = {name: name + mark(own) for (name,), own in groups(rows, ["curve"])}
    return rows.assign(curve=rows["curve"].map(names))


def mark(rows: pd.DataFrame) -> str:
    """Return what a name adds if any of its runs were not `ok`, or were over budget."""
    return f" ({text})" if (text := flags.describe(rows)) else ""


def _title(row: pd.Series, models: pd.Series) -> str:
    if row["model"] in MODELS:
        return names.of_model(row["model"], row["link"], row["k"])
    link = [names.of_link(row["link"], row["k"])] if pd.notna(row["link"]) else []
    if row["model"].startswith("file:"):
        return ", ".join([row["model"].removeprefix("file:"), *link])
    function = row["model"].rpartition(":")[2]
    shared = models[models.str.endswith(f":{function}")].nunique() > 1
    words = [row["model"] if shared else function.replace("<lambda>", "").replace("_", " "), *link]
    return ", ".join(filter(None, [*words, f"k = {row['k']}" if pd.notna(row["k"]) else ""]))


class _Varied(NamedTuple):
    """The keys that tell a curve from its method's others, and whether any is the method's own."""

    text: str
    of_method: bool


def _varied(curves: pd.DataFrame) -> dict[tuple[str, CurveKeys], _Varied]:
    """Reduce each method's `keys` to those that tell its curves apart in a model, link and k."""
    reduced = {}
    for (method,), own in groups(curves, ["method"]):
        taken = {name for keys in own["keys"] for name, _ in keys.of_method}
        given = {
            keys: together(dict(keys.of_method), dict(keys.of_model), taken) for keys in own["keys"]
        }
        rivals = [[given[keys] for keys in case["keys"]] for _, case in groups(own, CASE)]
        always = names.always_named(method)
        shown = always | _telling(rivals)
        defaults = _default_numbers(method)
        for keys, texts in given.items():
            texts |= {name: text for name, text in defaults.items() if name not in texts}
            kept = [name for name in texts if name in shown]
            text = ", ".join(names.of_key(name, texts[name]) for name in kept)
            reduced[method, keys] = _Varied(text, bool(taken & set(kept) - always))
    return reduced


def _default_numbers(name: str) -> dict[str, str]:
    """A default number is named too. A default word, such as `auto`, goes without saying."""
    method = METHODS.get(name)
    defaults = method.defaults() if method else {}
    return {key: str(value) for key, value in defaults.items() if type(value) in (int, float)}


def _telling(rivals: list[list[dict[str, str]]]) -> set[str]:
    """Return keys that suffice to tell the settings in each list apart. Earlier keys come first."""
    keys = list(dict.fromkeys(name for settings in rivals for each in settings for name in each))

    def count(kept: set[str]) -> int:
        return sum(len({tuple(map(each.get, kept)) for each in settings}) for settings in rivals)

    kept = set(keys)
    for name in reversed(keys):
        if count(kept - {name}) == count(kept):
            kept.remove(name)
    return kept


def _curve_names(
    variants: list[tuple[str, _Varied, str]], own: dict[str, str]
) -> dict[tuple[str, _Varied, str], str]:
    """Name each method, setting and estimator by what tells it from the others."""
    methods, settings, _ = map(set, zip(*variants, strict=True)) if variants else ((), (), ())
    curves = {}
    for method, setting, estimator in variants:
        words = [setting.text]
        if len(methods) > 1 or len(settings) == 1 or not setting.of_method or method in own:
            words.insert(0, own.get(method) or names.of_method(method))
        if estimator not in ("average", "direct"):
            words.append(names.of_estimator(estimator))
        curves[method, setting, estimator] = ", ".join(filter(None, words))
    return curves


def sampled(runs: pd.DataFrame) -> str:
    """Return what a title or a sentence adds if any of these runs had a sampled drift."""
    batches = runs[runs["method"] == "langevin"].get("batch_size", pd.Series())
    return ", sampled drift" if batches.notna().any() else ""


def exponent(fit: pd.Series) -> str:
    """Return a curve's exponent, with its interval, the theory's, and any caveat."""
    if pd.isna(fit.exponent):
        return "no exponent"
    notes = [f"theory\xa0{fit.theory:g}"] if pd.notna(fit.theory) else []
    notes += [fit.caveat] if pd.notna(fit.get("caveat")) else []
    return ", ".join([slopes.with_interval(fit), *notes])


def power_of_d(exponent: float) -> str:
    return "d" + {1.0: "", 2.0: "²", 3.0: "³", 4.0: "⁴"}.get(exponent, f"^{exponent:g}")


def _size(key: str, value: Any) -> str:
    if key == "n_formula":
        return "n = " + value.replace(" * ", "·")
    return f"{key} = {value:,}"
