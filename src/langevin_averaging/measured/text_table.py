"""A table in a text file, read by one call of `pandas.read_csv`.

The config's `read` holds that call's options. Where it does not give them, the separator and the
header are found here first.
"""

import csv
import gzip
import io
import math
import re
import warnings
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator
from itertools import islice, takewhile
from pathlib import Path
from typing import Annotated, Any

import pandas as pd
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt

from ..helpers import checks
from ..helpers.keys import as_list
from .columns import find, require_distinct

_WHITESPACE = r"\s+"
_NUMERAL = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")
_TOP = 200  # records from which the separator and the header are taken
_NO_VALUE = ["", "NA"]  # pandas' other words for it, such as None, can be levels
_Character = Annotated[str, Field(min_length=1, max_length=1)]
_Texts = Annotated[list[str], BeforeValidator(as_list)]
# YAML hands over a backslash and a t unless they are in double quotes.
_Separator = Annotated[
    str, Field(pattern=r"^(.|\\s\+)$"), BeforeValidator(lambda v: "\t" if v == r"\t" else v)
]


class Options(BaseModel):
    """The config's `read`: options of `pandas.read_csv`, with the types that it expects."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    sep: _Separator | None = None
    delimiter: _Separator | None = None
    header: NonNegativeInt | None = None
    names: list[str] | None = None
    skiprows: NonNegativeInt | list[NonNegativeInt] = 0
    skipfooter: NonNegativeInt = 0
    nrows: NonNegativeInt | None = None
    usecols: list[int | str] | None = None
    index_col: Any = False
    decimal: _Character = "."
    thousands: _Character | None = None
    comment: _Character | None = None
    quotechar: _Character = '"'
    escapechar: _Character | None = None
    encoding: str = "utf-8"
    na_values: _Texts | dict[str, _Texts] = []
    true_values: _Texts | None = None
    false_values: _Texts | None = None

    def marks(self) -> dict[str, str]:
        """Return the replacements that turn this file's numbers into Python's, and spoil others."""
        return {".": "?", self.decimal: "."} | ({self.thousands: ""} if self.thousands else {})


def read(path: Path, label: str, options: Options, as_text: list[str]) -> pd.DataFrame:
    """Return the table without its empty rows. The columns `as_text` stay text."""
    text = _text(path, options.encoding)
    sep = options.sep or options.delimiter or _separator(text, options)
    top = dict(islice(_rows(text, sep, options), _TOP))
    if not top:
        raise ValueError("there are no rows of data")
    _require_clear_options(options, list(top.values()))

    settled = {"sep", "delimiter", "encoding", "skiprows", "skipfooter"}
    arguments = options.model_dump(exclude_unset=True, exclude=settled)
    if isinstance(options.na_values, list):
        arguments["na_values"] = [*_NO_VALUE, *options.na_values]

    # Whichever record is the header, these hold its names as they are spelled.
    spellings = {field for fields in top.values() for field in fields} | {*(options.names or ())}
    spellings |= {name.strip() for name in spellings}
    texts = {name.lower() for name in as_text}
    defaults = {
        "sep": sep,
        "skipinitialspace": sep != " ",
        "index_col": False,
        "low_memory": False,
        "keep_default_na": False,
        "dtype": {name: str for name in spellings if name.strip().lower() in texts},
        **_layout(text, sep, top, label, options),
    }
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
            table = pd.read_csv(io.StringIO(text), **(defaults | arguments))
    except pd.errors.ParserWarning as warning:  # it would cut the rows short
        raise ValueError(
            "a row has a value but no name: check `header`, `names` and `index_col` in `read`"
        ) from warning
    except (IndexError, TypeError) as error:
        raise ValueError("`read: index_col` must name or number columns that are in use") from error
    table = table.rename(columns=lambda name: _as_in_file(str(name).strip(), spellings))
    return table.replace(r"^\s*(NA)?\s*$", None, regex=True).dropna(how="all")


def _text(path: Path, encoding: str) -> str:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    with opener(path, "rt", encoding=encoding) as file:
        text = file.read().removeprefix("\ufeff")
    if "\0" in text:  # pandas would end a number there
        raise UnicodeError
    return text


def _records(text: str, sep: str, options: Options) -> Iterator[tuple[int, list[str]]]:
    """Yield the records that `skiprows` leaves, by its numbers. A comment is an empty one."""
    lines: Iterator[str] = io.StringIO(text)
    if options.comment:
        lines = (line.partition(options.comment)[0] for line in lines)
    if sep == _WHITESPACE:
        lines = (" ".join(line.split()) for line in lines)
    reader = csv.reader(
        lines,
        delimiter=" " if sep == _WHITESPACE else sep,
        skipinitialspace=sep != " ",
        quotechar=options.quotechar,
        escapechar=options.escapechar,
    )
    skipped = _skipped(options)
    for number, fields in enumerate(reader):
        if number not in skipped:
            yield number, fields


def _rows(text: str, sep: str, options: Options) -> Iterator[tuple[int, list[str]]]:
    """Yield the records that hold something."""
    return ((number, fields) for number, fields in _records(text, sep, options) if _filled(fields))


def _skipped(options: Options) -> Collection[int]:
    return range(options.skiprows) if isinstance(options.skiprows, int) else set(options.skiprows)


def _filled(fields: list[str]) -> int:
    """Count the fields up to the last that holds something."""
    return next((j for j in range(len(fields), 0, -1) if fields[j - 1].strip()), 0)


def _numerals(fields: list[str]) -> int:
    return sum(bool(_NUMERAL.fullmatch(field.strip())) for field in fields)


def _separator(text: str, options: Options) -> str:
    # The comma comes last, since it may be the decimal mark beside any of the others.
    for separator in "\t;|,":
        sample = [fields for _, fields in islice(_rows(text, separator, options), 50)]
        if 2 * sum(len(fields) > 1 for fields in sample) > len(sample):
            return separator
    return _WHITESPACE


def _layout(
    text: str, sep: str, top: dict[int, list[str]], label: str, options: Options
) -> dict[str, Any]:
    """Return the arguments that tell pandas where in the text the table is."""
    layout: dict[str, Any] = {}
    outside: dict[int, list[str]] = {}
    if not options.model_fields_set & {"header", "names"}:
        at = _header(top, label)
        names = _names(top, at, sep, text)
        # With `usecols`, a row may end in more separators than the header does.
        layout = {"header": 0, "names": names, "usecols": range(len(names))}
        outside.update(takewhile(lambda record: record[0] < at, _records(text, sep, options)))
    # For `skipfooter` pandas would change to a parser that takes 1.234 for a fraction beside 1,5,
    # and miscounts `skiprows` after a wrapped cell. So a footer is skipped as a title is.
    if options.skipfooter:
        outside.update(deque(_records(text, sep, options), maxlen=options.skipfooter))

    rows = ((number, row) for number, row in _rows(text, sep, options) if number not in outside)
    most = None if options.nrows is None else 1 + options.nrows
    _require_whole_rows(islice(rows, most), len(layout["names"]) if layout else math.inf, sep)
    # Comments are left to pandas, which would heed the quotes in one that it is told to skip.
    return layout | {"skiprows": {*_skipped(options), *filter(outside.get, outside)}}


def _header(top: dict[int, list[str]], label: str) -> int:
    """Return the number of the first record that names the label."""
    rows = {number: [field.strip() for field in fields] for number, fields in top.items()}
    width = Counter(map(_filled, reversed(rows.values()))).most_common(1)[0][0]
    naming = [
        number
        for number, row in rows.items()
        if label.lower() in map(str.lower, row) and _numerals(row) < len(row)
    ]
    if not naming:
        first = next(row for row in rows.values() if _filled(row) >= width - 1)
        if 2 * _numerals(first) < len(first):
            find("the label", label, first)  # which suggests a name
        raise ValueError(
            f"no line names the label {label!r}. Name the columns with `read: {{names: [...]}}`, "
            "or add `read: {header: 0}` if numbers are their names"
        )
    # A title may name the label too, but is narrower than the table.
    return next((each for each in naming if _filled(rows[each]) >= max(width - 1, 2)), naming[0])


def _names(top: dict[int, list[str]], at: int, sep: str, text: str) -> list[str]:
    """Return the columns' names, from the header that is record number `at`."""
    if not (first := next((fields for number, fields in top.items() if number > at), None)):
        raise ValueError("there are no rows of data")
    names = [field.strip() for field in top[at]]
    # R writes no name for its row names. Beside commas, a decimal comma could look the same.
    if _filled(first) == len(names) + 1 and (sep != "," or f'\n"{first[0]}"' in text):
        names = ["", *names]
    names = [name or f"Unnamed: {j}" for j, name in enumerate(names)]
    require_distinct(names)
    return names


def _require_clear_options(options: Options, top: list[list[str]]) -> None:
    """Refuse the options under which pandas would misread this file without a word."""
    if options.thousands == options.decimal:
        raise ValueError(
            "`read: thousands` must differ from `read: decimal`, which is '.' if unset"
        )
    counting = ([str(j + start) for j in range(len(top[0]))] for start in (0, 1))
    if options.names and "header" not in options.model_fields_set and top[0] in counting:
        raise ValueError("its first line may be a header: say so with `read: {header: 0}`, or null")
    if isinstance(options.na_values, dict):
        known = options.names or [field.strip() for fields in top for field in fields]
        for name in options.na_values.keys() - known:
            hint = checks.suggestion(name, options.names or top[0])
            raise ValueError(f"`read: na_values`: {name!r} is not among the columns; {hint}")


def _require_whole_rows(rows: Iterable[tuple[int, list[str]]], width: float, sep: str) -> None:
    """Refuse a row with more than `width` values, and rows that two stray quotes have joined."""
    for number, fields in rows:
        if _filled(fields) > width:
            raise ValueError(
                f"line {number + 1}, column {_filled(fields)} has a value but no name. Name it, or "
                "mend the line: decimal commas need a separator other than the comma"
            )
        for line in (line for field in fields if "\n" in field for line in field.split("\n")[1:]):
            if _numerals(line.split(sep)) >= max(_numerals(fields), 2):
                raise ValueError(
                    f"a quoted text holds whole rows, such as {line[:40]!r}: mend its quotes, or "
                    "set `read: quotechar`"
                )


def _as_in_file(name: str, spellings: Collection[str]) -> str:
    """Undo the names that pandas makes up: `Unnamed: 3` for none, and `a.1` for a second `a`."""
    if re.fullmatch(r"Unnamed: \d+", name):
        return ""
    return name if name in spellings else re.sub(r"\.\d+$", "", name)
