"""Matrix products for the kernels, 16 columns at a time.

They have few rows, and are fed by values that must first be computed. BLAS would copy both operands
for each product, which costs as much as the arithmetic.
"""

from typing import Any

import numpy as np

from . import lanes
from .compiler import bare_kernel, inline
from .lanes import WIDTH
from .primitives import prefetch

PANEL = 6  # rows of a product that are kept in registers
_ROWS = 8 * PANEL  # rows of a product that are finished before they join their sums


@inline
def aligned_zeros(tiles: int, rows: int) -> np.ndarray:
    """Return (tiles, rows, 16) with each row on one cache line."""
    space = np.zeros((tiles * rows + 1) * WIDTH, np.float32)
    skip = (-np.intp(space.ctypes.data) % (4 * WIDTH)) // 4
    return space[skip : skip + tiles * rows * WIDTH].reshape(tiles, rows, WIDTH)


@bare_kernel
def add_product(
    matrix: np.ndarray,
    start: int,
    rows: int,
    row_stride: int,
    terms: int,
    term_stride: int,
    tile: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add (rows, terms) of `matrix` times `tile` (terms, 16) to `out`, which has spare rows."""
    for row in range(0, rows, PANEL):
        # Rows past the end repeat the last one, and land in the spare rows.
        at0 = start + row * row_stride
        at1 = start + min(row + 1, rows - 1) * row_stride
        at2 = start + min(row + 2, rows - 1) * row_stride
        at3 = start + min(row + 3, rows - 1) * row_stride
        at4 = start + min(row + 4, rows - 1) * row_stride
        at5 = start + min(row + 5, rows - 1) * row_stride
        to = row * WIDTH
        sum0, sum1 = lanes.load(out, to), lanes.load(out, to + WIDTH)
        sum2, sum3 = lanes.load(out, to + 2 * WIDTH), lanes.load(out, to + 3 * WIDTH)
        sum4, sum5 = lanes.load(out, to + 4 * WIDTH), lanes.load(out, to + 5 * WIDTH)
        next_panel = np.intp(matrix.ctypes.data) + 4 * (at0 + PANEL * row_stride)
        for term in range(terms):
            prefetch(next_panel + 4 * PANEL * term)  # a large matrix comes from main memory
            values, shift = lanes.load(tile, term * WIDTH), term * term_stride
            sum0 = lanes.multiply_add(lanes.load_spread(matrix, at0 + shift), values, sum0)
            sum1 = lanes.multiply_add(lanes.load_spread(matrix, at1 + shift), values, sum1)
            sum2 = lanes.multiply_add(lanes.load_spread(matrix, at2 + shift), values, sum2)
            sum3 = lanes.multiply_add(lanes.load_spread(matrix, at3 + shift), values, sum3)
            sum4 = lanes.multiply_add(lanes.load_spread(matrix, at4 + shift), values, sum4)
            sum5 = lanes.multiply_add(lanes.load_spread(matrix, at5 + shift), values, sum5)
        lanes.store(out, to, sum0)
        lanes.store(out, to + WIDTH, sum1)
        lanes.store(out, to + 2 * WIDTH, sum2)
        lanes.store(out, to + 3 * WIDTH, sum3)
        lanes.store(out, to + 4 * WIDTH, sum4)
        lanes.store(out, to + 5 * WIDTH, sum5)


@inline
def outer_workspace(columns: int, terms: int) -> Any:
    """Allocate what `set_right` and `add_outer_products` need."""
    return aligned_zeros(-(-columns // WIDTH), terms), aligned_zeros(1, _ROWS)[0]


@bare_kernel
def set_right(right: np.ndarray, work: Any) -> None:
    """Lay `right` (columns, terms) out as the tiles of its transpose."""
    tiles = work[0]
    for column in range(right.shape[0]):
        for term in range(right.shape[1]):
            tiles[column // WIDTH, term, column % WIDTH] = right[column, term]


@bare_kernel
def add_outer_products(left: np.ndarray, work: Any, sums: np.ndarray) -> None:
    """Add `left` (rows, terms) times rightᵀ, in float32, to the float64 `sums` (rows, columns)."""
    tiles, product = work
    (rows, terms), columns = left.shape, sums.shape[1]
    for first in range(0, rows, _ROWS):
        count = min(_ROWS, rows - first)
        for tile in range(len(tiles)):
            for row in range(_ROWS):
                lanes.store(product, row * WIDTH, lanes.spread(0.0))
            add_product(left, first * terms, count, terms, terms, 1, tiles[tile], product)
            column = tile * WIDTH
            for row in range(count):
                if column + WIDTH <= columns:
                    at = (first + row) * columns + column
                    lanes.accumulate(sums, at, lanes.load(product, row * WIDTH))
                else:
                    for lane in range(columns - column):
                        sums[np.uintp(first + row), np.uintp(column + lane)] += product[row, lane]
