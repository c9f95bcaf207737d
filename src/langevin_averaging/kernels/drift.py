"""Compiled evaluation of the drift, for a tile of 16 chains at a time."""

from typing import Any

import numpy as np

from . import lanes
from .arrays import BLOCK, Packed, Samples
from .compiler import bare_kernel, inline, kernel
from .lanes import WIDTH
from .products import (
    PANEL,
    TOGETHER,
    add_outer_products,
    add_product,
    aligned_zeros,
    outer_workspace,
    set_right,
)


@inline
def _multiply_rows(table: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(pairs)):
        left = lanes.load(table, np.intp(pairs[row, 0]) * WIDTH)
        right = lanes.load(table, np.intp(pairs[row, 1]) * WIDTH)
        lanes.store(out, row * WIDTH, lanes.multiply(left, right))


@inline
def _weigh_by_slope(values: np.ndarray, y: np.ndarray, slopes: np.ndarray, radius: float) -> None:
    """Replace each θ·x in `values` (samples, 16) by y σ′(θ·x)."""
    cells, width = slopes.shape
    per_unit = lanes.spread(cells / (2 * max(radius, 1.0)))
    for sample in range(len(y)):
        t = lanes.load(values, sample * WIDTH)
        if cells > 1:
            slope = lanes.piecewise_cubic(slopes, lanes.multiply(t, per_unit), cells)
        else:
            slope = lanes.load_spread(slopes, width - 1)
            for power in range(width - 2, -1, -1):
                slope = lanes.multiply_add(slope, t, lanes.load_spread(slopes, power))
        lanes.store(values, sample * WIDTH, lanes.multiply(slope, lanes.load_spread(y, sample)))


@kernel
def workspace(packed: Packed, d: int, chains: int) -> Any:
    """Allocate what `drift` needs, so that the step loop allocates nothing."""
    tiles = -(-chains // WIDTH)
    tables = aligned_zeros(tiles, 1 + d + len(packed.table_pairs))
    tables[:, 0] = 1.0
    return tables, aligned_zeros(TOGETHER, BLOCK + PANEL), aligned_zeros(tiles, d + PANEL)


@bare_kernel
def _fill_tables(points: np.ndarray, table_pairs: np.ndarray, tables: np.ndarray) -> None:
    """Fill each tile's table of low-degree monomials, as `monomials.factorisation` lays it out."""
    d, chains = points.shape
    for tile in range(len(tables)):
        table, first = tables[tile], tile * WIDTH
        for i in range(d):
            row = lanes.load_first(points, i * chains + first, chains - first)
            lanes.store(table, (i + 1) * WIDTH, row)
        _multiply_rows(table, table_pairs, table[d + 1 :])


@bare_kernel
def drift(packed: Packed, samples: Samples, points: np.ndarray, out: np.ndarray, work: Any) -> None:
    """Write b at each column of `points` (d, chains) to `out`, from packed tensors or the data."""
    weights, pairs, X = packed.weights, packed.pairs, samples.X
    tables, values, gradients = work
    d, chains = points.shape
    _fill_tables(points, packed.table_pairs, tables)
    gradients[:] = 0.0
    size = pairs.shape[1]
    for block in packed.summed:
        for tile in range(0, len(tables), TOGETHER):
            group, sums = tables[tile : tile + TOGETHER], gradients[tile : tile + TOGETHER]
            for i in range(len(group)):
                _multiply_rows(group[i], pairs[block], values[i])
            add_product(weights, block * d * size, d, size, size, 1, values[: len(group)], 0, sums)
    for start in range(0, len(X), BLOCK):
        labels = samples.y[start : start + BLOCK]
        for tile in range(0, len(tables), TOGETHER):
            group, sums = tables[tile : tile + TOGETHER], gradients[tile : tile + TOGETHER]
            values[:] = 0.0
            add_product(X, start * d, len(labels), d, d, 1, group, 1, values)
            for i in range(len(group)):
                _weigh_by_slope(values[i], labels, samples.slopes, samples.radius)
            add_product(X, start * d, d, 1, len(labels), d, values[: len(group)], 0, sums)
    for tile in range(len(tables)):
        theta, gradient = tables[tile, 1:], gradients[tile]
        along = lanes.spread(0.0)
        for at in range(0, d * WIDTH, WIDTH):
            along = lanes.multiply_add(lanes.load(theta, at), lanes.load(gradient, at), along)
        against = lanes.multiply(along, lanes.spread(-1.0))
        for i in range(d):
            at = i * WIDTH
            tangent = lanes.multiply_add(against, lanes.load(theta, at), lanes.load(gradient, at))
            if (tile + 1) * WIDTH <= chains:
                lanes.store(out, i * chains + tile * WIDTH, tangent)
            else:
                lanes.store(gradient, at, tangent)
                for lane in range(chains - tile * WIDTH):
                    out[i, tile * WIDTH + lane] = gradient[i, lane]


@kernel
def add_moments(
    X: np.ndarray, y: np.ndarray, table_pairs: np.ndarray, pairs: np.ndarray, moments: np.ndarray
) -> None:
    """Add Σ y x · monomial(x) over a few hundred samples to `moments` (blocks, size, d)."""
    samples, d = X.shape
    table = np.empty((1 + d + len(table_pairs), samples), np.float32)
    weighted = np.empty((d, samples), np.float32)
    features = np.empty((pairs.shape[1], samples), np.float32)
    work = outer_workspace(d, samples)
    for sample in range(samples):
        table[0, sample] = 1.0
        for i in range(d):
            table[i + 1, sample], weighted[i, sample] = X[sample, i], y[sample] * X[sample, i]
    _multiply_long_rows(table, table_pairs, table[d + 1 :])
    set_right(weighted, work)
    for block in range(len(pairs)):
        _multiply_long_rows(table, pairs[block], features)
        add_outer_products(features, work, moments[block])


@inline
def _multiply_long_rows(table: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(pairs)):
        left, right = pairs[row, 0], pairs[row, 1]
        for column in range(table.shape[1]):
            out[row, column] = table[left, column] * table[right, column]
