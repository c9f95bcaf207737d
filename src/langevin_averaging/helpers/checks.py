"""Argument checks. Every failure is a ValueError that names the argument."""

import difflib
import math
import numbers
import os
import sys
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

MOST_STEPS = 10**15  # the fastest loop would take months, and a float still counts exactly
MOST_NOISE = 1e37  # any normal number times this is still a float32


def whole(name: str, value: Any, least: int = 1) -> int:
    """Return `value` as an int. `1e6` counts as whole; `True` does not."""
    if not _is_finite_number(value) or value != int(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def count(name: str, value: Any, least: int = 1, most: int = MOST_STEPS) -> int:
    """Return a whole number up to `most`, which by default is what a loop can reach."""
    if whole(name, value, least) > most:
        raise ValueError(f"{name} must be at most {most:.3g}, not {_rounded(value)}")
    return int(value)


def memory_bytes() -> int:
    known = hasattr(os, "sysconf")
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if known else 2**47


def fits(what: str, size: float) -> None:
    """Refuse arrays of `size` bytes that the memory cannot hold. `what` names the arguments."""
    if size > (memory := memory_bytes()):
        raise ValueError(f"{what} needs more than this machine's {memory / 1e9:.3g} GB of memory")


def switch(name: str, value: Any) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


def positive(name: str, value: Any) -> float:
    if not _is_finite_number(value) or value <= 0:
        raise ValueError(f"{name} must be a positive, finite number, not {value!r}")
    return non_negative(name, value)


def non_negative(name: str, value: Any, most: float = sys.float_info.max) -> float:
    if not _is_finite_number(value) or value < 0:
        raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}")
    if (value if isinstance(value, int) else float(value)) > most:
        raise ValueError(f"{name} must be at most {most:.3g}, not {_rounded(value)}")
    return float(value)


def one_of(name: str, value: Any, options: Collection[str]) -> str:
    if not isinstance(value, str) or value not in options:
        raise ValueError(f"{name} cannot be {value!r}; {suggestion(str(value), options)}")
    return value


def suggestion(word: str, options: Collection[str]) -> str:
    """Name the nearest valid option, or all of them if none is near."""
    spellings = {option.lower(): option for option in options}
    nearest = difflib.get_close_matches(word.lower(), spellings, n=1, cutoff=0.55)
    if nearest:
        return f"did you mean {spellings[nearest[0]]!r}?"
    return f"choose from {', '.join(options)}"


def real_array(name: str, value: Any) -> np.ndarray:
    """Return a finite float32 or float64 array, without a copy if `value` is one."""
    unmasked(name, value)
    if hasattr(value, "columns") and hasattr(value, "items") and not _all_plain(value.dtypes):
        # As a whole, a data frame of mixed types would become one Python object for each entry.
        columns = [real_array(f"column {key!r} of {name}", part) for key, part in value.items()]
        return np.column_stack(columns)
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype == object:
        array = _from_objects(name, array)
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    rows = np.atleast_1d(array)
    if not all(np.isfinite(rows[block]).all() for block in row_blocks(rows)):
        raise ValueError(f"{name} holds missing, NaN or infinite values")
    return array


def same_rows(X: Any, y: Any) -> None:
    """Refuse a frame and a series that list one index in two orders: either could be meant."""
    if not (hasattr(X, "columns") and hasattr(X, "index") and hasattr(y, "reindex")):
        return
    if len(X) == len(y) and not X.index.equals(y.index) and X.index.isin(y.index).all():
        raise ValueError(
            "X and y have the same index in different orders. Give y.loc[X.index] to pair the rows "
            "by index, or y.to_numpy() to pair them by position"
        )


def unmasked(name: str, value: Any) -> Any:
    """Return `value`, unless it has masked entries: NumPy would use what lies under the mask."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise ValueError(f"{name} has masked entries: drop them, or fill them in")
    if isinstance(value, list | tuple):
        for part in value:
            if not isinstance(part, float | int):
                unmasked(name, part)
    return value


def returned(name: str, result: Any, shape: tuple[int, ...], finite: bool = True) -> np.ndarray:
    """Return a copy of what a user's function gave, since it may fill the same buffer again."""
    unmasked(f"the value of {name}", result)
    wanted = f"{name} must return real numbers of shape {shape} for {shape[0]} points"
    try:
        array = np.array(result)
    except ValueError:
        raise ValueError(f"{wanted}, not a ragged {type(result).__name__}") from None
    if array.shape != shape or array.dtype.kind not in "fiu":
        found = "None" if result is None else f"{array.dtype} of shape {array.shape}"
        raise ValueError(f"{wanted}, not {found}")
    if finite and not np.isfinite(array).all():
        raise ValueError(f"{name} must return finite numbers, not NaN or infinity")
    return array


def points(name: str, value: Any, d: int, rows: str = "chains") -> np.ndarray:
    """Return one point (d,) or several (rows, d) in float64."""
    array = real_array(name, value).astype(np.float64)
    if array.ndim not in (1, 2) or array.shape[-1] != d:
        raise ValueError(f"{name} must have shape ({d},) or ({rows}, {d}), not {array.shape}")
    return array


def direction(name: str, value: Any, d: int) -> np.ndarray:
    """Return one non-zero vector (d,), scaled to unit length."""
    array = points(name, value, d)
    if array.ndim != 1 or not array.any():
        raise ValueError(f"{name} must be one non-zero vector of shape ({d},)")
    array = near_one(array)
    return array / np.linalg.norm(array)


def near_one(vectors: np.ndarray) -> np.ndarray:
    """Scale (..., d) by powers of two, which round nothing, so that squares stay in range."""
    return np.ldexp(vectors, -np.frexp(np.abs(vectors).max(axis=-1, keepdims=True))[1])


def as_float32(array: np.ndarray) -> np.ndarray:
    """Return the one array type that kernels are compiled for, copying only if need be."""
    try:
        with np.errstate(over="raise"):
            return np.require(array, np.float32, ["C", "W", "A", "E"])
    except FloatingPointError:
        raise ValueError("problem holds numbers too large for float32: scale it down") from None


def row_blocks(array: np.ndarray, columns: int = 1, least: int = 1) -> Iterator[slice]:
    """Slice the rows so that temporaries of a block, `columns` wide at least, stay small."""
    rows = max(least, 2**18 // max(1, columns, math.prod(array.shape[1:])))
    return (slice(start, start + rows) for start in range(0, len(array), rows))


def _all_plain(dtypes: Any) -> bool:
    return all(isinstance(dtype, np.dtype) and dtype.kind in "fiu" for dtype in dtypes)


def _from_objects(name: str, array: np.ndarray) -> np.ndarray:
    for entry in array.flat:
        if not isinstance(entry, numbers.Real | np.bool_):
            if entry is None or str(entry) == "<NA>":
                raise ValueError(f"{name} holds missing values: drop them, or fill them in")
            raise ValueError(f"{name} must hold real numbers, not {entry!r:.40}")
    try:
        return array.astype(np.float64)
    except OverflowError:
        raise ValueError(f"{name} holds a number too large for float64") from None


def _rounded(value: Any) -> str:
    return f"{value:.3g}" if int(value) < 10**308 else "1e+308 or more"


def _is_finite_number(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    return isinstance(value, numbers.Integral) or math.isfinite(value)
