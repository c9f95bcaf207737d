"""A problem's drift in the form that the kernels evaluate fastest."""

import math

import numpy as np

from ..links.table import slope_table
from ..models.problem import Problem
from ..models.single_index import SingleIndex
from ..models.tensor_pca import TensorPCA
from . import drift_kernels, monomials, work
from .compiler import as_float32


class Field:
    """The drift b, from packed symmetric tensors or from a pass over the data.

    A polynomial link uses its moment tensors when that is cheaper for this many `evaluations`.
    """

    def __init__(self, problem: Problem, evaluations: float) -> None:
        self.d = d = problem.d
        weights = np.zeros((0, d, 0), np.float32)
        table_pairs, pairs = np.zeros((0, 2), np.uint32), np.zeros((0, 0, 2), np.uint32)
        X, y = np.zeros((0, d), np.float32), np.zeros(0, np.float32)
        slopes, radius = np.zeros((1, 1), np.float32), 0.0
        if isinstance(problem, TensorPCA):
            weights, table_pairs, pairs = _pack_tensor(problem)
        elif work.prefers_moments(d, problem.n, problem.link, evaluations):
            weights, table_pairs, pairs = _pack_moments(problem)
        else:
            X, y = as_float32(problem.X), as_float32(problem.y / problem.n)
            slopes, radius = slope_table(problem.link, problem.radii.max())
        self.packed = len(pairs) > 0
        self.flops = 2 * weights.size + 4 * X.size
        self.arrays = (weights, table_pairs, pairs, X, y, slopes, radius)

    def __call__(self, theta: np.ndarray) -> np.ndarray:
        """Return b (points, d) at the unit vectors theta (points, d)."""
        result = np.empty(theta.shape)
        for start in range(0, len(theta), 256):
            points = as_float32(theta[start : start + 256].T)
            out = np.empty_like(points)
            space = drift_kernels.workspace(self.arrays, *points.shape)
            drift_kernels.drift(self.arrays, points, out, space)
            result[start : start + 256] = out.T
        return result


def _pack_tensor(problem: TensorPCA) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows = monomials.indices(problem.d, problem.k - 1)
    entries = problem.symmetric[tuple(rows.T)].reshape(len(rows), problem.d)
    factors = (problem.k * monomials.multiplicities(rows)).astype(np.float32)
    table_pairs, pairs = monomials.factorisation(problem.d, [rows])
    weights = _in_blocks(entries * factors[:, None]).transpose(0, 2, 1)
    return as_float32(weights), table_pairs, _in_blocks(pairs)


def _pack_moments(problem: SingleIndex) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Expand mean(y σ′(θ·x) x) in the monomials of θ."""
    slope = np.polynomial.polynomial.polyder(np.asarray(problem.link.polynomial))
    groups = [monomials.indices(problem.d, int(degree)) for degree in np.flatnonzero(slope)]
    factors = np.concatenate(
        [slope[rows.shape[1]] * monomials.multiplicities(rows) for rows in groups]
    )
    table_pairs, pairs = monomials.factorisation(problem.d, groups)
    pairs = _in_blocks(pairs)
    moments = np.zeros((*pairs.shape[:2], problem.d))
    for start in range(0, problem.n, 256):
        X, y = (as_float32(array[start : start + 256]) for array in (problem.X, problem.y))
        drift_kernels.add_moments(X, y, table_pairs, pairs, moments)
    moments *= _in_blocks(factors / problem.n)[..., None]
    return as_float32(moments.transpose(0, 2, 1)), table_pairs, pairs


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    """Cut (count, …) into equal blocks (blocks, size, …), padded with zeros."""
    blocks = math.ceil(len(rows) / drift_kernels.BLOCK)
    size = math.ceil(len(rows) / blocks)
    padded = np.zeros((blocks * size, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded.reshape(blocks, size, *rows.shape[1:])
