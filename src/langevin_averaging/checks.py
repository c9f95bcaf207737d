"""Argument checks. Every failure is a ValueError that names the argument."""

import difflib
import math
import numbers
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np


def whole(name: str, value: Any, least: int = 1) -> int:
    """Return `value` as an int. `1e6` counts as whole; `True` does not."""
    if not _is_finite_number(value) or value != int(value) or value < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def positive(name: str, value: Any) -> float:
    if not _is_finite_number(value) or value <= 0:
        raise ValueError(f"{name} must be a positive, finite number, not {value!r}")
    return float(value)


def non_negative(name: str, value: Any) -> float:
    if not _is_finite_number(value) or value < 0:
        raise ValueError(f"{name} must be a finite number, zero or more, not {value!r}")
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
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise ValueError(f"{name} must be a rectangular array of numbers") from error
    if array.dtype.kind not in "fiub":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}")
    if array.dtype not in (np.float32, np.float64):
        array = array.astype(np.float64)
    rows = np.atleast_1d(array)
    if not all(np.isfinite(rows[block]).all() for block in row_blocks(rows)):
        raise ValueError(f"{name} holds NaN or infinite values")
    return array


def points(name: str, value: Any, d: int) -> np.ndarray:
    """Return one point (d,) or several (chains, d) in float64."""
    array = real_array(name, value).astype(np.float64)
    if array.ndim not in (1, 2) or array.shape[-1] != d:
        raise ValueError(f"{name} must have shape ({d},) or (chains, {d}), not {array.shape}")
    return array


def direction(name: str, value: Any, d: int) -> np.ndarray:
    """Return one non-zero vector (d,), scaled to unit length."""
    array = points(name, value, d)
    if array.ndim != 1 or not array.any():
        raise ValueError(f"{name} must be one non-zero vector of shape ({d},)")
    return array / np.linalg.norm(array)


def as_float32(array: np.ndarray) -> np.ndarray:
    """Return the one array type that kernels are compiled for, copying only if need be."""
    return np.require(array, np.float32, ["C", "W", "A", "E"])


def row_blocks(array: np.ndarray, columns: int = 1) -> Iterator[slice]:
    """Slice the rows so that temporaries of a block, `columns` wide at least, stay small."""
    rows = max(1, 2**18 // max(1, columns, math.prod(array.shape[1:])))
    return (slice(start, start + rows) for start in range(0, len(array), rows))


def _is_finite_number(value: Any) -> bool:
    if isinstance(value, bool) or not isinstance(value, numbers.Real):
        return False
    return isinstance(value, numbers.Integral) or math.isfinite(value)
