"""The columns of the metrics, and which of a user's options may join them."""

from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from ..analysis.curves import KEYS
from ..method import METHODS
from ..models.model import Model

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
)
FLAGS = ("step_too_large", "batch_too_small")
SCHEMA = pa.schema(
    [
        *((name, pa.string()) for name in ("model", "link", "estimator", "status")),
        *((name, pa.int64()) for name in _INTEGERS),
        *((name, pa.float64()) for name in _FLOATS),
        *((name, pa.bool_()) for name in (*FLAGS, "not_converged", "final")),
        ("version", pa.string()),
    ]
)
RUN_SETTINGS = ("eps", "T", "dt", "lr", "chains", "steps", "batch_size", "batch_noise", *FLAGS)
# Names that mean something else in a table than a user's option can.
_TAKEN = {*SCHEMA.names, "experiment", "method", "setting", "n_formula", "ladder", "chosen"}
_TAKEN |= {
    "p_value",
    "r2",
    "dropped_rows",
    "fitted",
    "student",
    "column",
    "coefficient",
    "component",
    "index",
    "label",
    *KEYS,
}
_TAKEN |= {key.name for each in METHODS.values() for key in each.keys if key.values.kind == "word"}


def schema(more: Mapping[str, Any]) -> Any:
    """Return the schema, with a column for each further value."""
    extra = {name: [value] for name, value in more.items() if name not in SCHEMA.names}
    return pa.unify_schemas([SCHEMA, pa.table(extra).schema])


def of_model(model: Model) -> dict[str, Any]:
    texts = {
        name: str(model.options[name]) for name in ("link", "student") if name in model.options
    }
    return numbers(model.options, "noise") | {"model": model.shown_name()} | texts


def numbers(options: Mapping[str, Any], *allowed: str) -> dict[str, Any]:
    """Return the numeric options whose names are free, or `allowed` and of the column's type."""
    return {
        name: value if name in _INTEGERS else float(value)
        for name, value in options.items()
        if type(value) in ((int,) if name in _INTEGERS else (int, float))
        and (name not in _TAKEN or (name in allowed and name not in FLAGS))
    }
