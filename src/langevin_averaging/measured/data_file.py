"""Read a user's table of features and a label, from text, Parquet or NPZ."""

import csv
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from pydantic import ValidationError

from ..helpers import checks
from ..helpers.keys import as_list
from . import text_table
from .columns import Roles, Table, arranged, find

_DAMAGE = (OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error)


def read_table(
    path: Path, label: str, options: Mapping[str, Any], roles: Roles | None = None
) -> Table:
    """`options` are the config's `read`. Any fault is a ValueError of one line."""
    roles, suffix = roles or Roles(), path.suffix.lower()
    # Only for `header` does null differ from leaving the option out.
    options = {key: value for key, value in options.items() if value is not None or key == "header"}
    try:
        if suffix in (".parquet", ".pq", ".npz"):
            _require_known(options, ["columns"])
            reader = _read_npz if suffix == ".npz" else _read_parquet
            return arranged(reader(path, label, options.get("columns")), label, roles, {})
        _require_known(options, list(text_table.Options.model_fields))
        typed = text_table.Options(**options)
        as_text = [*roles.categorical, *filter(None, [roles.groups])]
        return arranged(text_table.read(path, label, typed, as_text), label, roles, typed.marks())
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not {options.get('encoding', 'UTF-8')} text: save it as CSV in UTF-8, "
            "or name its encoding, as in `read: {encoding: cp1252}` or `read: {encoding: utf-16}`"
        ) from error
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(
            f"{path.name}: `read: {first['loc'][0]}`: {first['msg'].lower()}"
        ) from None
    except (*_DAMAGE, ValueError, LookupError) as error:
        cause = getattr(error, "strerror", None) or str(error).strip().partition("\n")[0]
        raise ValueError(f"{path.name}: {cause}") from error


def _require_known(options: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in options.keys() - known:
        hint = checks.suggestion(key, known)
        raise ValueError(f"`read` has no option {key!r} for this kind of file; {hint}")


def _read_parquet(path: Path, label: str, chosen: Any) -> pd.DataFrame:
    with path.open("rb") as file:
        # Integers beside a missing value would become floats, which cannot tell long ids apart.
        table = pq.read_table(file).to_pandas(integer_object_nulls=True)
    table = table.rename(columns=str)
    # Without pandas' metadata, a stored index comes back as a column.
    names = [name for name in table if not name.startswith("__index_level_")]
    if chosen is not None:
        names = [names[find("`read: columns`:", str(name), names)] for name in as_list(chosen)]
    return table[names]


def _places(entries: Sequence[Any], names: list[str]) -> list[int]:
    """Find arrays by name or by place, from 0. Beside names, a number is a name if it can be."""
    mixed, found = any(isinstance(entry, str) for entry in entries), set()
    for entry in entries:
        if type(entry) is int and 0 <= entry < len(names) and not (mixed and str(entry) in names):
            found.add(entry)
        else:
            found.add(find("`read: columns`:", str(entry), names))
    return sorted(found)


def _read_npz(path: Path, label: str, chosen: Any) -> pd.DataFrame:
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:

        def load(name: str) -> np.ndarray:
            try:
                array = np.asarray(archive[name])
            except ValueError as error:
                raise ValueError(f"array {name!r} must hold plain numbers: {error}") from error
            return array.astype(array.dtype.newbyteorder("="), copy=False)

        names = archive.files
        if chosen is not None:
            names = [names[j] for j in _places(as_list(chosen), names)]
        y = load(label := names[find("the label", label, names)])
        y = y[:, 0] if y.shape[1:] == (1,) else y
        if y.ndim != 1:
            raise ValueError(f"the label {label!r} must have shape (n,), not {y.shape}")
        if "X" in names and label != "X" and (X := load("X")).ndim == 2:
            columns = {str(j): column for j, column in enumerate(X.T)}
        else:
            columns = {name: load(name) for name in names if name != label}
    for name, column in columns.items():
        if column.shape != y.shape or name == label:
            raise ValueError(
                f"feature {name!r} has shape {column.shape}, and the label {y.shape}: store the "
                "features as one array X, or choose arrays with `read: {columns: [...]}`"
            )
    return pd.DataFrame(columns | {label: y})
