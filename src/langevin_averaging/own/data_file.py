"""A user's table of features and a label. What could be misread is refused, with the remedy."""

import csv
import gzip
import re
import textwrap
import warnings
import zipfile
import zlib
from array import array
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TextIO, TypeGuard

import numpy as np

from .. import checks

if TYPE_CHECKING:
    import pandas as pd

# These options of pandas.read_csv say where the table is. Every row is checked against them here,
# since pandas pads a short row and turns the start of a long one into an index.
_LAYOUT = ("sep", "delimiter", "skiprows", "skipfooter", "nrows", "header", "names")
_SELECTION = ("usecols", "index_col")
_CHARACTERS = ("decimal", "thousands", "comment", "quotechar", "escapechar")
_PASSED = (*_CHARACTERS, "na_values", "true_values", "false_values")
_WHITESPACE = r"\s+"
_SAMPLE = 50  # rows from which the separator and the table's width are taken
_NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_DAMAGE = (OSError, EOFError, csv.Error, zipfile.BadZipFile, zlib.error)


class _Row(NamedTuple):
    position: int  # from 0, as `skiprows` counts
    line: int
    fields: list[str]


def read_table(
    path: Path, label: str, options: Mapping[str, Any]
) -> tuple["pd.DataFrame", "pd.Series"]:
    """Return the features and the label of a CSV, Parquet or NPZ file, as finite float64.

    `options` are the config's `read:`, named as in pandas. Any fault is a ValueError.
    """
    name = path.name.lower()
    try:
        if name.removesuffix(".gz").endswith((".csv", ".tsv", ".txt")):
            table = _read_text(path, label, options)
        elif name.endswith((".parquet", ".pq")):
            table = _read_parquet(path, label, options)
        elif name.endswith(".npz"):
            table = _read_npz(path, label, options)
        else:
            raise ValueError("expected a .csv, .tsv or .txt file (or its .gz), .parquet or .npz")
    except UnicodeError as error:
        raise ValueError(
            f"{path.name} is not {options.get('encoding', 'UTF-8')} text: save it as UTF-8, or "
            "name its encoding, as in `read: {encoding: cp1252}` or `read: {encoding: utf-16}`"
        ) from error
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or _first_line(error)
        raise ValueError(f"{path} cannot be read: {cause}") from error
    except ValueError as error:
        raise ValueError(f"{path.name}: {_first_line(error)}") from error
    return table.drop(columns=label), table[label]


def _read_text(path: Path, label: str, options: Mapping[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    options = _text_options(options)
    separator = options.get("sep") or options.get("delimiter") or _separator(path, options)
    rows = _rows(path, separator, options)
    sample = list(islice(rows, _SAMPLE + (options.get("header") or 0)))
    names, body = _names(sample, label, options)
    used, margins = _used(names, body, options)
    _check_names([names[j] for j in used], label, "usecols")

    positions, lines = array("q"), array("q")
    width = max(_usual_width(body), *(j + 1 for j, name in enumerate(names) if name))
    rows = islice(chain(body, rows), options.get("nrows"))
    for row in _without_last(rows, options.get("skipfooter") or 0):
        if len(row.fields) < width or any(field.strip() for field in row.fields[width:]):
            raise ValueError(
                f"the table has {width} fields, and line {row.line} has {len(row.fields)}: mend "
                f"it, or leave it out with {_skipping(options, row.position)}"
            )
        if any(row.fields[j].strip() for j in margins if j < width):
            raise ValueError(f"line {row.line} has a value in a column without a name: name it")
        positions.append(row.position)
        lines.append(row.line)
    if not lines:
        raise ValueError("there are no rows of data")

    with _open(path, options) as file, warnings.catch_warnings():
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)  # mixed columns are named below
        table = pd.read_csv(
            file,
            sep=separator,
            header=None,
            usecols=used,
            skiprows=np.setdiff1d(np.arange(positions[-1]), positions).tolist(),
            nrows=len(lines),
            skipinitialspace=True,
            **{key: options[key] for key in _PASSED if key in options},
        )
    if len(table) != len(lines):
        raise ValueError("the rows cannot be told apart: check the quotes and the line ends")
    table.columns = [names[j] for j in used]
    return _numbers(table, "usecols", lines, positions, options)


def _text_options(options: Mapping[str, Any]) -> dict[str, Any]:
    _known(options, (*_LAYOUT, *_SELECTION, *_PASSED, "encoding"))
    # Only for `header` does null differ from leaving the option out.
    given = {key: value for key, value in options.items() if value is not None or key == "header"}
    for key, value in given.items():
        name = f"`read: {key}`"
        if key in ("sep", "delimiter", *_CHARACTERS):
            spaces = value == _WHITESPACE and key not in _CHARACTERS
            if value == r"\t":  # as YAML hands it over without double quotes
                given[key] = "\t"
            elif not spaces and not (isinstance(value, str) and len(value) == 1):
                raise ValueError(f"{name} must be one character, not {value!r}")
        elif key == "skiprows" and isinstance(value, list | tuple):
            given[key] = {checks.count(name, entry, least=0) for entry in value}
        elif key == "skiprows":
            given[key] = range(checks.count(name, value, least=0))
        elif key in ("header", "nrows", "skipfooter") and value is not None:
            given[key] = checks.count(name, value, least=0)
        elif key in ("names", "true_values", "false_values"):
            given[key] = [str(entry) for entry in _list(key, value)]
        elif key == "encoding":
            try:
                "".encode(value)
            except (LookupError, TypeError):
                raise ValueError(f"{name} cannot be {value!r}: no such encoding") from None
    if given.get("thousands") == given.get("decimal", "."):
        raise ValueError(
            "`read: thousands` must differ from `read: decimal`, which is '.' if unset"
        )
    return given


def _open(path: Path, options: Mapping[str, Any]) -> TextIO:
    """Open the text alike for `csv` and for pandas, so that they count the same lines."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    return opener(path, "rt", encoding=options.get("encoding", "utf-8-sig"))


def _lines(path: Path, options: Mapping[str, Any]) -> Iterator[str]:
    with _open(path, options) as file:
        # An explicit `encoding: utf-8` leaves the byte-order mark in.
        for line in chain([file.readline().removeprefix("\ufeff")], file):
            if "\0" in line:  # pandas would end the number there
                raise UnicodeError
            yield line.partition(options["comment"])[0] if "comment" in options else line


def _rows(path: Path, separator: str, options: Mapping[str, Any]) -> Iterator[_Row]:
    """Yield the rows that are neither skipped nor empty."""
    lines: Iterable[str] = _lines(path, options)
    if separator == _WHITESPACE:
        lines, separator = (" ".join(line.split()) for line in lines), " "
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=options.get("quotechar", '"'),
        escapechar=options.get("escapechar"),
        skipinitialspace=True,
    )
    skipped, line = options.get("skiprows", ()), 1
    for position, fields in enumerate(reader):
        if position not in skipped and any(field.strip() for field in fields):
            yield _Row(position, line, fields)
        line = reader.line_num + 1


def _separator(path: Path, options: Mapping[str, Any]) -> str:
    # The comma comes last, since it may be the decimal mark beside any of the others.
    for separator in "\t;|,":
        sample = list(islice(_rows(path, separator, options), _SAMPLE))
        if 2 * sum(len(row.fields) > 1 for row in sample) > len(sample):
            return separator
    return _WHITESPACE


def _names(
    sample: list[_Row], label: str, options: Mapping[str, Any]
) -> tuple[list[str], list[_Row]]:
    """Return a name for each field of a row, and the rows of the sample that are data."""
    header = options.get("header", None if "names" in options else 0)
    sample = sample[header or 0 :]
    body = sample if header is None else sample[1:]
    if not body:
        raise ValueError("there are no rows of data")
    first, width = sample[0], _usual_width(body)
    fields = [field.strip() for field in first.fields]
    if header is None or "names" not in options:
        _refuse_title(sample, width, options)
    numerals = sum(bool(_NUMERAL.fullmatch(field)) for field in fields)

    if "names" in options:
        names, chosen = list(options["names"]), options.get("usecols")
        if len(names) < width and _rising(chosen) and len(chosen) == len(names):
            by_position = dict(zip(chosen, names, strict=True))  # pandas allows this too
            names = [by_position.get(j, "") for j in range(width)]
        if not width <= len(names) <= max(len(row.fields) for row in body):
            raise ValueError(
                f"`read: names` has {len(names)} names, and the rows have {width} fields: name "
                "every column, and choose among them with `usecols`"
            )
        counting = [[str(j + start) for j in range(len(fields))] for start in (0, 1)]
        text = [field for field in fields if field and not _NUMERAL.fullmatch(field)]
        below = sum(bool(_NUMERAL.fullmatch(field.strip())) for field in body[-1].fields)
        suspect = fields in (names, *counting) or (text and 2 * numerals < below)
        if suspect and "header" not in options:
            raise ValueError(
                f"line {first.line} looks like a header: add `read: {{header: 0}}` to replace it "
                "by `names`, or `read: {header: null}` if it is data"
            )
        return names, body
    if header is None:
        return [str(j) for j in range(width)], body
    named = label in fields and not _NUMERAL.fullmatch(label)
    if 2 * numerals >= len(fields) and not named and "header" not in options:
        raise ValueError(
            f"line {first.line} holds numbers where a header should be: name the columns with "
            "`read: {names: [...]}`, or add `read: {header: 0}` if these are their names"
        )
    return fields, body


def _refuse_title(sample: list[_Row], width: int, options: Mapping[str, Any]) -> None:
    def is_full(row: _Row) -> bool:
        filled = sum(bool(field.strip()) for field in row.fields)
        return len(row.fields) >= width and filled >= min(width, 2)

    first = sample[0]
    if is_full(first):
        return
    start = next(filter(is_full, sample), sample[-1])
    numbers = all(_NUMERAL.fullmatch(field.strip()) for field in start.fields[1:width])
    naming = ", names: [...]" if numbers and "names" not in options else ""
    commas = " Decimal commas need a separator other than the comma." * (
        1 < len(first.fields) < width <= 2 * len(first.fields)
    )
    raise ValueError(
        f"line {first.line} has {_width(first)} of the {width} fields in the rows below. If the "
        f"table starts at line {start.line}, use `read: {{skiprows: {start.position}{naming}}}`."
        f"{commas}"
    )


def _used(
    names: list[str], body: list[_Row], options: Mapping[str, Any]
) -> tuple[list[int], list[int]]:
    """Return the positions of the columns to read, and of those that seem to be empty."""
    used, margins = set(range(len(names))), []
    if "usecols" in options:
        used = _positions("usecols", _list("usecols", options["usecols"]), names)
    if (index := options.get("index_col", False)) is not False:
        used -= _positions("index_col", index if isinstance(index, list) else [index], names)
    for j in sorted(used):
        if not names[j] and not any(row.fields[j].strip() for row in body if j < len(row.fields)):
            margins.append(j)  # a spreadsheet's margin, or a separator that ends each line
        elif re.fullmatch(r"(Unnamed: \d+)?", names[j]):
            raise ValueError(
                f"column {j + 1} has no name. If it numbers the rows, leave it out with "
                f"`read: {{index_col: {j}}}`; otherwise name it"
            )
    return sorted(used.difference(margins)), margins


def _read_parquet(path: Path, label: str, options: Mapping[str, Any]) -> "pd.DataFrame":
    import pandas as pd
    import pyarrow.parquet

    _known(options, ("columns",))
    chosen = options.get("columns")
    if chosen is not None:
        chosen = [str(name) for name in _list("columns", chosen)]
        _positions("columns", chosen, pyarrow.parquet.read_schema(path).names)
    path.stat()  # pyarrow's own message for a missing file is only its name
    table = pd.read_parquet(path, columns=chosen)
    table.columns = [str(name) for name in table.columns]
    _check_names(list(table.columns), label, "columns")
    return _numbers(table, "columns")


def _read_npz(path: Path, label: str, options: Mapping[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    _known(options, ("columns",))
    with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:

        def load(name: str) -> np.ndarray:
            try:
                return np.asarray(archive[name])
            except ValueError as error:
                raise ValueError(f"array {name!r} must hold plain numbers: {error}") from error

        names = archive.files
        if options.get("columns") is not None:
            chosen = _positions("columns", _list("columns", options["columns"]), names)
            names = [names[j] for j in sorted(chosen)]
        _check_names(names, label, "columns")
        y = load(label)
        y = y[:, 0] if y.shape[1:] == (1,) else y
        if y.ndim != 1:
            raise ValueError(f"the label {label!r} must have shape (n,), not {y.shape}")
        if "X" in names and label != "X" and (X := load("X")).ndim == 2:
            if len(X) != len(y):
                raise ValueError(f"X has {len(X)} rows, and the label {label!r} has {len(y)}")
            columns = [(str(j), column) for j, column in enumerate(X.T)]
        else:
            columns = [(name, load(name)) for name in names if name != label]
    for name, column in columns:
        if column.shape != y.shape:
            raise ValueError(
                f"array {name!r} has shape {column.shape}, and the label {y.shape}: store the "
                "features as one array X, or choose arrays with `read: {columns: [...]}`"
            )
    columns.append((label, y))
    _check_names([name for name, _ in columns], label, "columns")
    native = {name: c.astype(c.dtype.newbyteorder("="), copy=False) for name, c in columns}
    return _numbers(pd.DataFrame(native), "columns")


def _check_names(names: list[str], label: str, selector: str) -> None:
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        remedy = "give `read: {header: 0, names: [...]}`" if selector == "usecols" else "drop one"
        raise ValueError(f"several columns are named {repeated[0]!r}: rename them, or {remedy}")
    if label not in names:
        raise ValueError(f"the label {label!r} is not among the columns; {_nearest(label, names)}")
    if len(names) < 2:
        raise ValueError(f"there is no column beside the label {label!r}")


def _numbers(
    table: "pd.DataFrame",
    selector: str,
    lines: Sequence[int] = (),
    positions: Sequence[int] = (),
    options: Mapping[str, Any] | None = None,
) -> "pd.DataFrame":
    """Return the table in float64, or name the first entry that is no finite number."""
    import pandas as pd

    if table.empty:
        raise ValueError("there are no rows of data")
    leave_out = f"leave the column out with `read: {{{selector}: [...]}}`"
    result = np.empty(table.shape, order="F")
    for j, (name, column) in enumerate(table.items()):
        if column.dtype.kind in "fiub":
            result[:, j] = column.to_numpy(dtype=np.float64, na_value=np.nan)
        elif column.dtype.kind in "mMc":
            raise ValueError(f"column {name!r} holds {column.dtype}, not real numbers: {leave_out}")
        else:
            result[:, j] = [_number(entry, options or {}) for entry in column]
        if (bad := np.flatnonzero(~np.isfinite(result[:, j]))).size:
            entry = column.iloc[bad[0]]
            where = f"line {lines[bad[0]]}" if lines else f"row {bad[0] + 1}"
            text = str(entry).strip()
            if pd.isna(entry) is True or not text:
                fault, remedy = "has no value", f"fill it in, delete the row, or {leave_out}"
            else:
                fault = f"holds {text[:40]!r}, which is no finite number"
                remedy = (
                    lines and _number_format(text, options or {})
                ) or f"mend it, or {leave_out}"
            if lines and bad.size == 1 and "use `read" not in remedy:  # a row of units, say
                skipping = _skipping(options or {}, positions[bad[0]])
                remedy = f"mend it, or leave the row out with {skipping}"
            others = f" (the first of {bad.size})" if bad.size > 1 else ""
            raise ValueError(f"{where}, column {name!r}{others} {fault}: {remedy}")
    return pd.DataFrame(result, columns=table.columns, copy=False)


def _number(entry: Any, options: Mapping[str, Any]) -> float:
    """Read one entry of a column that pandas left as text. NaN marks what is no number."""
    if isinstance(entry, str):
        decimal = options.get("decimal", ".")
        entry = entry.replace(options.get("thousands", ""), "")
        if "_" in entry or (decimal != "." and "." in entry):
            return np.nan  # float would accept these
        entry = entry.replace(decimal, ".")
    try:
        return float(entry)
    except (TypeError, ValueError, OverflowError):
        return np.nan


def _number_format(text: str, options: Mapping[str, Any]) -> str:
    """Return the options under which `text` would be a number, if there are any."""
    marks = [("decimal", ","), ("thousands", ","), ("thousands", " "), ("thousands", "'")]
    choices = [dict([mark]) for mark in marks] + [{"decimal": ",", "thousands": "."}]
    choices += [{"decimal": ",", "thousands": " "}]
    fitting = [
        ", ".join(f'{key}: "{mark}"' for key, mark in choice.items())
        for choice in choices
        if np.isfinite(_number(text, choice)) and _is_grouped(text, choice)
    ]
    if options.get("decimal") == "," and np.isfinite(_number(text, {})):
        fitting.append('decimal: "."')
    return " or ".join(f"use `read: {{{choice}}}`" for choice in fitting)


def _is_grouped(text: str, choice: Mapping[str, str]) -> bool:
    if "thousands" not in choice:
        return True
    whole = text.partition(choice.get("decimal", "."))[0]
    return bool(re.fullmatch(rf"[-+]?[1-9]\d?\d?({re.escape(choice['thousands'])}\d{{3}})+", whole))


def _width(row: _Row) -> int:
    """Count the fields up to the last that holds something."""
    return max(j for j, field in enumerate(row.fields) if field.strip()) + 1


def _usual_width(rows: list[_Row]) -> int:
    return Counter(map(_width, rows)).most_common(1)[0][0]


def _without_last(rows: Iterator[_Row], number: int) -> Iterator[_Row]:
    waiting = deque(islice(rows, number))
    for row in rows:
        waiting.append(row)
        yield waiting.popleft()


def _skipping(options: Mapping[str, Any], position: int) -> str:
    return f"`read: {{skiprows: {sorted({*options.get('skiprows', ()), position})}}}`"


def _known(options: Mapping[str, Any], known: Sequence[str]) -> None:
    for key in options:
        if key not in known:
            hint = checks.suggestion(str(key), known)
            raise ValueError(f"`read` has no option {key!r} for this kind of file; {hint}")


def _list(key: str, value: Any) -> list[Any]:
    if not isinstance(value, list | tuple):
        raise ValueError(f"`read: {key}` must be a list, not {value!r}")
    return list(value)


def _rising(value: Any) -> TypeGuard[list[int]]:
    whole = isinstance(value, list) and all(type(entry) is int for entry in value)
    return whole and value == sorted(set(value))


def _positions(key: str, entries: list[Any], names: list[str]) -> set[int]:
    """Find columns that are given by name, or by position from 0."""
    found = set()
    for entry in entries:
        if type(entry) is int and 0 <= entry < len(names):
            found.add(entry)
        elif str(entry) in names:
            found |= {j for j, name in enumerate(names) if name == str(entry)}
        else:
            raise ValueError(
                f"`read: {key}` has no column {entry!r}; {_nearest(str(entry), names)}"
            )
    return found


def _nearest(name: str, names: list[str]) -> str:
    return textwrap.shorten(checks.suggestion(name, names), 160, placeholder=" …")


def _first_line(error: Exception) -> str:
    return str(error).strip().partition("\n")[0]
