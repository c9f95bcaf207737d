"""Matrix products for the kernels, 16 columns at a time.

They have few rows, and are fed by values that must first be computed. BLAS would copy both operands
for each product, which costs as much as the arithmetic.
"""

from typing import Any

import numpy as np
from llvmlite import binding

from . import lanes
from .compiler import bare_kernel, inline
from .lanes import WIDTH
from .primitives import prefetch

PANEL = 6  # rows of a product that are kept in registers
_ROWS = 8 * PANEL  # rows of a product that are finished before they join their sums
# AVX-512 has the registers for the panels of two tiles. The results are the same either way.
TOGETHER = 2 if binding.get_host_cpu_features().get("avx512f") else 1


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
    tiles: np.ndarray,
    first: int,
    out: np.ndarray,
) -> None:
    """Add (rows, terms) of `matrix` times one or two `tiles`, from their row `first`, to `out`.

    A tile is (terms, 16), and each of `out` has spare rows.
    """
    for row in range(0, rows, PANEL):
        # Rows past the end repeat the last one, and land in the spare rows.
        at = (
            start + row * row_stride,
            start + min(row + 1, rows - 1) * row_stride,
            start + min(row + 2, rows - 1) * row_stride,
            start + min(row + 3, rows - 1) * row_stride,
            start + min(row + 4, rows - 1) * row_stride,
            start + min(row + 5, rows - 1) * row_stride,
        )
        next_panel = np.intp(matrix.ctypes.data) + 4 * (at[0] + PANEL * row_stride)
        sums = _load_panel(out, row)
        if len(tiles) == 1:
            for term in range(terms):
                prefetch(next_panel + 4 * PANEL * term)  # a large matrix comes from main memory
                sums = _add_term(sums, matrix, at, term * term_stride, tiles, first + term)
        else:
            more, second = _load_panel(out, out.shape[1] + row), tiles.shape[1] + first
            for term in range(terms):
                prefetch(next_panel + 4 * PANEL * term)
                sums = _add_term(sums, matrix, at, term * term_stride, tiles, first + term)
                more = _add_term(more, matrix, at, term * term_stride, tiles, second + term)
            _store_panel(out, out.shape[1] + row, more)
        _store_panel(out, row, sums)


@inline
def _load_panel(array: np.ndarray, row: int) -> Any:
    return (
        lanes.load(array, row * WIDTH),
        lanes.load(array, (row + 1) * WIDTH),
        lanes.load(array, (row + 2) * WIDTH),
        lanes.load(array, (row + 3) * WIDTH),
        lanes.load(array, (row + 4) * WIDTH),
        lanes.load(array, (row + 5) * WIDTH),
    )


@inline
def _store_panel(array: np.ndarray, row: int, sums: Any) -> None:
    for i in range(PANEL):
        lanes.store(array, (row + i) * WIDTH, sums[i])


@inline
def _add_term(sums: Any, matrix: np.ndarray, at: Any, shift: int, tiles: Any, row: int) -> Any:
    values = lanes.load(tiles, row * WIDTH)
    return (
        lanes.multiply_add(lanes.load_spread(matrix, at[0] + shift), values, sums[0]),
        lanes.multiply_add(lanes.load_spread(matrix, at[1] + shift), values, sums[1]),
        lanes.multiply_add(lanes.load_spread(matrix, at[2] + shift), values, sums[2]),
        lanes.multiply_add(lanes.load_spread(matrix, at[3] + shift), values, sums[3]),
        lanes.multiply_add(lanes.load_spread(matrix, at[4] + shift), values, sums[4]),
        lanes.multiply_add(lanes.load_spread(matrix, at[5] + shift), values, sums[5]),
    )


@inline
def outer_workspace(columns: int, terms: int) -> Any:
    """Allocate what `set_right` and `add_outer_products` need."""
    return aligned_zeros(-(-columns // WIDTH), terms), aligned_zeros(TOGETHER, _ROWS)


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
    tiles, products = work
    (rows, terms), columns = left.shape, sums.shape[1]
    for first in range(0, rows, _ROWS):
        count = min(_ROWS, rows - first)
        for tile in range(0, len(tiles), TOGETHER):
            group = tiles[tile : tile + TOGETHER]
            for row in range(len(group) * _ROWS):
                lanes.store(products, row * WIDTH, lanes.spread(0.0))
            add_product(left, first * terms, count, terms, terms, 1, group, 0, products)
            for i in range(len(group)):
                product, column = products[i], (tile + i) * WIDTH
                for row in range(count):
                    if column + WIDTH <= columns:
                        at = (first + row) * columns + column
                        lanes.accumulate(sums, at, lanes.load(product, row * WIDTH))
                    else:
                        for j in range(columns - column):
                            sums[np.uintp(first + row), np.uintp(column + j)] += product[row, j]
