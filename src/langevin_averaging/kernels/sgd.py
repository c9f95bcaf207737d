"""Compiled loops of minibatch SGD. θ is float32; its running sum is float64."""

from typing import Any

import numpy as np

from . import lanes
from .compiler import bare_kernel, inline
from .lanes import WIDTH
from .primitives import prefetch, slope_at
from .products import aligned_zeros

_LOOK_AHEAD = 8  # samples between asking memory for a row and using it
_FLUSH = 128  # float32 terms that are summed before they join the float64 total


def scratch_rows(d: int) -> np.ndarray:
    """Return two rows of zeros that start on cache lines: a store across two lines is slow."""
    return aligned_zeros.py_func(2, d // WIDTH + 1).reshape(2, -1)


@inline
def _request(X: np.ndarray, y: np.ndarray, order: np.ndarray, position: int) -> None:
    sample = np.int64(order[min(position + _LOOK_AHEAD, len(order) - 1)])
    row_bytes = 4 * X.shape[1]
    row = np.int64(X.ctypes.data) + sample * row_bytes
    for offset in range(0, row_bytes + 63, 64):
        prefetch(row + offset)
    prefetch(np.int64(y.ctypes.data) + 4 * sample)


@bare_kernel
def single_samples(
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    slopes: np.ndarray,
    radius: float,
    lr: float,
    stride: int,
    theta: np.ndarray,
    total: np.ndarray,
    kept: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Take one step for each sample in `order`.

    `total` gains the iterate that each step starts from, and `kept` every `stride`-th of them.
    One pass updates θ, sums it, and finds its norm and its product with the next sample, so θ
    is normalised one step late, by `shrink`. `scratch` is two rows of zeros, each with whole
    sets of lanes for more than d entries.
    """
    d, steps = len(theta), len(order)
    whole = d - d % WIDTH  # the entries of a sample that fill whole sets of lanes
    rate, one = np.float32(lr), np.float32(1.0)
    current, partial = scratch[0], scratch[1]
    shrink, index = one, np.float32(0.0)
    for i in range(d):
        current[i] = theta[i]
        index += theta[i] * X[order[0], i]
    row, wait = 0, 0
    for start in range(0, steps, _FLUSH):
        for step in range(start, min(start + _FLUSH, steps)):
            _request(X, y, order, step)
            if wait == 0:
                for i in range(d):
                    kept[row, i] = current[i] * shrink
                row, wait = row + 1, stride
            wait -= 1
            here, after = np.intp(order[step]) * d, np.intp(order[min(step + 1, steps - 1)]) * d
            gain = rate * y[order[step]] * slope_at(index, slopes, radius)
            factors = (shrink, shrink * (one - gain * index), gain)
            x = lanes.load_first(X, here + whole, d - whole)
            new = _update(current, partial, whole, x, factors)
            square = lanes.multiply(new, new)
            product = lanes.multiply(new, lanes.load_first(X, after + whole, d - whole))
            for at in range(0, whole, WIDTH):
                new = _update(current, partial, at, lanes.load(X, here + at), factors)
                square = lanes.multiply_add(new, new, square)
                product = lanes.multiply_add(new, lanes.load(X, after + at), product)
            shrink = one / np.sqrt(lanes.total(square))
            index = lanes.total(product) * shrink
        for i in range(d):
            total[i] += partial[i]
            partial[i] = 0.0
    for i in range(d):
        theta[i] = current[i] * shrink


@inline
def _update(current: np.ndarray, partial: np.ndarray, at: int, x: Any, factors: Any) -> Any:
    """Sum one set of lanes of θ, move it towards x, and return it."""
    shrink, keep, gain = factors
    old = lanes.load(current, at)
    lanes.store(partial, at, lanes.multiply_add(lanes.spread(shrink), old, lanes.load(partial, at)))
    new = lanes.multiply_add(lanes.spread(keep), old, lanes.multiply(lanes.spread(gain), x))
    lanes.store(current, at, new)
    return new


@bare_kernel
def batches(
    X: np.ndarray,
    y: np.ndarray,
    order: np.ndarray,
    slopes: np.ndarray,
    radius: float,
    lr: float,
    stride: int,
    theta: np.ndarray,
    total: np.ndarray,
    kept: np.ndarray,
    scratch: np.ndarray,
    batch_size: int,
) -> None:
    """As `single_samples`, with each step the mean gradient of `batch_size` samples."""
    d = len(theta)
    whole = d - d % WIDTH
    rate = np.float32(lr / batch_size)
    current, moved = scratch[0], scratch[1]
    for i in range(d):
        current[i] = theta[i]
    for step in range(len(order) // batch_size):
        for i in range(d):
            total[i] += current[i]
        if step % stride == 0:
            for i in range(d):
                kept[step // stride, i] = current[i]
        along = np.float32(0.0)
        for position in range(step * batch_size, (step + 1) * batch_size):
            _request(X, y, order, position)
            here = np.intp(order[position]) * d
            rest = lanes.load_first(X, here + whole, d - whole)
            product = lanes.multiply(lanes.load(current, whole), rest)
            for at in range(0, whole, WIDTH):
                x = lanes.load(X, here + at)
                product = lanes.multiply_add(lanes.load(current, at), x, product)
            index = lanes.total(product)
            gain = rate * y[order[position]] * slope_at(index, slopes, radius)
            along += gain * index
            _add_multiple(moved, whole, gain, rest)
            for at in range(0, whole, WIDTH):
                _add_multiple(moved, at, gain, lanes.load(X, here + at))
        keep, square = lanes.spread(np.float32(1.0) - along), lanes.spread(0.0)
        for at in range(0, d, WIDTH):
            new = lanes.multiply_add(keep, lanes.load(current, at), lanes.load(moved, at))
            lanes.store(current, at, new)
            lanes.store(moved, at, lanes.spread(0.0))
            square = lanes.multiply_add(new, new, square)
        shrink = lanes.spread(np.float32(1.0) / np.sqrt(lanes.total(square)))
        for at in range(0, d, WIDTH):
            lanes.store(current, at, lanes.multiply(shrink, lanes.load(current, at)))
    for i in range(d):
        theta[i] = current[i]


@inline
def _add_multiple(sums: np.ndarray, at: int, factor: Any, x: Any) -> None:
    lanes.store(sums, at, lanes.multiply_add(lanes.spread(factor), x, lanes.load(sums, at)))
