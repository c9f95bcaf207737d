"""The columns of the metrics, and which of a user's options may join them."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..method import METHODS
from ..models.model import Model

_TEXTS = ("model", "link", "estimator", "status")
_INTEGERS = ("call", "k", "d", "n", "seed", "samples", "chains", "steps", "batch_size", "step")
_FLOATS = (
    "noise",
    "eps",
    "T",
    "dt",
    "lr",
    "batch_noise",
    "time",
    "overlap",
    "least_overlap",
    "iterate_rms",
    "agreement",
    "seconds",
    "gradients",
)
FLAGS = ("step_too_large", "batch_too_small")
# Arrow's name for the type of each column that every table of metrics has.
_TYPES = {
    **dict.fromkeys(_TEXTS, "string"),
    **dict.fromkeys(_INTEGERS, "int64"),
    **dict.fromkeys(_FLOATS, "float64"),
    **dict.fromkeys((*FLAGS, "not_converged", "final"), "bool"),
    "version": "string",
}
RUN_SETTINGS = ("eps", "T", "dt", "lr", "chains", "steps", "batch_size", "batch_noise", *FLAGS)
# Columns of other tables. A user's option of such a name would mean something else there.
_TAKEN = {
    *_TYPES,
    *("method_keys", "model_keys"),
    *("experiment", "method", "setting", "n_formula", "ladder", "chosen", "student", "lazy"),
    *("over_budget", "p_value", "r2", "dropped_rows"),
    *("column", "coefficient", "component", "index", "label", "fitted"),
}


def table(rows: Sequence[Mapping[str, Any]], more: Mapping[str, Any]) -> Any:
    """Return an Arrow table with all the usual columns, and one of the type of each of `more`."""
    import pyarrow as pa  # only the jobs that make tables pay for this import

    usual = pa.schema(list(_TYPES.items()))
    further = pa.table({name: [value] for name, value in more.items() if name not in _TYPES})
    return pa.Table.from_pylist(rows, pa.unify_schemas([usual, further.schema]))


def of_model(model: Model) -> dict[str, Any]:
    options = model.options
    links = {name: str(options[name]) for name in ("link", "student") if name in options}
    sizes = {"k": model.k, "d": model.d}
    lazy = {} if model.abilities.holds_data else {"lazy": True}
    return sizes | numbers(options, "noise") | {"model": model.shown_name()} | links | lazy


def numbers(options: Mapping[str, Any], *allowed: str) -> dict[str, Any]:
    """Return the numeric options whose names are free, or `allowed` and of the column's type."""
    words = {key.name for m in METHODS.values() for key in m.keys if key.values.kind == "word"}
    taken = (_TAKEN | words) - set(allowed) | set(FLAGS)
    return {
        name: value if name in _INTEGERS else float(value)
        for name, value in options.items()
        if name not in taken and type(value) in ((int,) if name in _INTEGERS else (int, float))
    }
