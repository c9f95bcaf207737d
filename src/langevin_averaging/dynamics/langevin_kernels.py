"""Compiled loops of Algorithm 1. Points are float32 columns (d, chains); sums are float64."""

from typing import Any

import numpy as np

from .compiler import inline, kernel

_DATA_BLOCK = 512  # samples whose products with all chains stay in the cache


@kernel
def fill_table(points: np.ndarray, table_pairs: np.ndarray, table: np.ndarray) -> None:
    """Fill the table of low-degree monomials that `monomials.factorisation` describes."""
    d, chains = points.shape
    for c in range(chains):
        table[0, c] = 1.0
    for i in range(d):
        for c in range(chains):
            table[i + 1, c] = points[i, c]
    _multiply_rows(table, table_pairs, table[d + 1 :])


@inline
def _multiply_rows(table: np.ndarray, pairs: np.ndarray, out: np.ndarray) -> None:
    for row in range(len(pairs)):
        left, right = pairs[row, 0], pairs[row, 1]
        for c in range(table.shape[1]):
            out[row, c] = table[left, c] * table[right, c]


@kernel
def add_moments(
    points: np.ndarray,
    weighted: np.ndarray,
    table_pairs: np.ndarray,
    pairs: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add Σ y x · monomial(x) over the columns x of `points`; `weighted` holds y x."""
    d, samples = points.shape
    table = np.empty((1 + d + len(table_pairs), samples), np.float32)
    features = np.empty((pairs.shape[1], samples), np.float32)
    product = np.empty((d, pairs.shape[1]), np.float32)
    fill_table(points, table_pairs, table)
    for block in range(len(pairs)):
        _multiply_rows(table, pairs[block], features)
        np.dot(weighted, features.T, product)
        _add(moments[block], product)


@inline
def _add(total: np.ndarray, term: np.ndarray) -> None:
    flat_total, flat_term = total.reshape(-1), term.reshape(-1)
    for i in range(len(flat_total)):
        flat_total[i] += flat_term[i]


@kernel
def _weigh_by_slope(values: np.ndarray, y: np.ndarray, slopes: np.ndarray, radius: float) -> None:
    """Replace each θ·x in `values` (samples, chains) by y σ′(θ·x)."""
    chains, cells = values.shape[1], len(slopes)
    flat = values.reshape(-1)
    result = np.empty(min(len(flat), 1024), np.float32)
    cell = np.empty(len(result), np.uint32)
    per_unit, middle = np.float32(cells / (2 * max(radius, 1.0))), np.float32(cells // 2)
    # One short pass for each operation vectorises; one loop that does everything does not.
    for start in range(0, len(flat), len(result)):
        t = flat[start : start + len(result)]
        if cells == 1:
            result[:] = slopes[0, -1]
            for power in range(slopes.shape[1] - 2, -1, -1):
                coefficient = slopes[0, power]
                for i in range(len(t)):
                    result[i] = result[i] * t[i] + coefficient
            for i in range(len(t)):
                t[i] = result[i]
        else:
            for i in range(len(t)):
                edge = np.floor(t[i] * per_unit)
                t[i] = t[i] * per_unit - edge
                cell[i] = min(max(np.int32(edge + middle), np.int32(0)), np.int32(cells - 1))
            cubics = slopes.reshape(-1)
            for i in range(len(t)):
                at, u = np.uintp(4) * cell[i], t[i]
                high = cubics[at + np.uintp(3)] * u + cubics[at + np.uintp(2)]
                t[i] = (high * u + cubics[at + np.uintp(1)]) * u + cubics[at]
    for sample in range(len(values)):
        label = y[sample]
        for c in range(chains):
            values[sample, c] *= label


@kernel
def workspace(field: Any, d: int, chains: int) -> Any:
    """Allocate what `drift` needs, so that the step loop allocates nothing large."""
    _, table_pairs, pairs, _, _, _, _ = field
    return (
        np.empty((1 + d + len(table_pairs), chains), np.float32),
        np.empty((pairs.shape[1] if len(pairs) else _DATA_BLOCK, chains), np.float32),
        np.empty((d, chains), np.float32),
        np.empty(chains, np.float32),
    )


@kernel
def drift(field: Any, points: np.ndarray, out: np.ndarray, work: Any) -> None:
    """Write b at each column of `points` to `out`, from packed tensors or a pass over the data."""
    weights, table_pairs, pairs, X, y, slopes, radius = field
    table, buffer, product, along = work
    out[:] = 0.0
    if len(pairs):
        fill_table(points, table_pairs, table)
        for block in range(len(pairs)):
            _multiply_rows(table, pairs[block], buffer)
            np.dot(weights[block], buffer, product)
            _add(out, product)
    for start in range(0, len(X), _DATA_BLOCK):
        inputs = X[start : start + _DATA_BLOCK]
        values = buffer[: len(inputs)]
        np.dot(inputs, points, values)
        _weigh_by_slope(values, y[start : start + _DATA_BLOCK], slopes, radius)
        np.dot(inputs.T, values, product)
        _add(out, product)
    _project(points, out, along)


@inline
def _column_products(left: np.ndarray, right: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0.0
    for i in range(left.shape[0]):
        for c in range(left.shape[1]):
            out[c] += left[i, c] * right[i, c]


@inline
def _project(points: np.ndarray, vectors: np.ndarray, along: np.ndarray) -> None:
    _column_products(points, vectors, along)
    for i in range(points.shape[0]):
        for c in range(points.shape[1]):
            vectors[i, c] -= along[c] * points[i, c]


@kernel
def advance(
    field: Any,
    rng: np.random.Generator,
    steps: int,
    dt: float,
    eps: float,
    signs: np.ndarray,
    position: np.ndarray,
    previous: np.ndarray,
    chain_sums: np.ndarray,
    drift_sum: np.ndarray,
    moment_sums: np.ndarray,
    changes: np.ndarray,
) -> None:
    """Take `steps` steps of the scheme in `langevin.py`, and add to the running sums.

    `previous` (2, d, chains) holds the last θ and b. `chain_sums` and `drift_sum` (d, chains)
    gain θ and b. `moment_sums` (3d, d) gains θθᵀ, sign·θθᵀ and bθᵀ, summed over chains.
    `changes` (3, chains) gains |Δθ|², |Δb|² and |b|², which show a step that is too large.
    """
    d, chains = position.shape
    work = workspace(field, d, chains)
    stack = np.empty((3 * d, chains), np.float32)
    theta, signed, b = stack[:d], stack[d : 2 * d], stack[2 * d :]
    kick = np.empty((d, chains), np.float32)
    moments = np.empty((3 * d, d), np.float32)
    square, scale = np.empty(chains, np.float32), np.empty(chains, np.float32)
    change = np.empty((3, chains), np.float32)
    spread, push, one = np.sqrt(dt) / 2, np.float32(eps * dt), np.float32(1.0)
    for _ in range(steps):
        for i in range(d):
            for c in range(chains):
                kick[i, c] = spread * rng.standard_normal()
        _project(position, kick, square)
        _column_products(kick, kick, square)
        for c in range(chains):
            scale[c] = one / np.sqrt(one + square[c])
        for i in range(d):
            for c in range(chains):
                theta[i, c] = (position[i, c] + kick[i, c]) * scale[c]
            for c in range(chains):
                kick[i, c] = (kick[i, c] - square[c] * position[i, c]) * scale[c]
        drift(field, theta, b, work)
        for i in range(d):
            for c in range(chains):
                position[i, c] = theta[i, c] + kick[i, c] + push * b[i, c]
            for c in range(chains):
                signed[i, c] = signs[c] * theta[i, c]
        _column_products(position, position, square)
        for c in range(chains):
            scale[c] = one / np.sqrt(square[c])
        for i in range(d):
            for c in range(chains):
                position[i, c] *= scale[c]

        _add(chain_sums, theta)
        _add(drift_sum, b)
        np.dot(stack, theta.T, moments)
        _add(moment_sums, moments)
        _replace_and_measure(previous[0], theta, change[0])
        _replace_and_measure(previous[1], b, change[1])
        _column_products(b, b, change[2])
        _add(changes, change)


@inline
def _replace_and_measure(old: np.ndarray, new: np.ndarray, out: np.ndarray) -> None:
    out[:] = 0.0
    for i in range(old.shape[0]):
        for c in range(old.shape[1]):
            difference = new[i, c] - old[i, c]
            out[c] += difference * difference
            old[i, c] = new[i, c]
