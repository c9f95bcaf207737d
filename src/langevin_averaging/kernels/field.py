"""A problem's drift in the form that the kernels evaluate fastest."""

import math
from functools import singledispatch
from typing import Any

import numpy as np

from ..checks import as_float32
from ..models import monomials
from ..models.single_index import SingleIndex, packed_entries
from ..models.tensor_pca import TensorPCA
from . import drift
from .arrays import Packed, Samples
from .compiler import call
from .slopes import slope_table


class Field:
    """The drift b, from packed symmetric tensors or from a pass over the data."""

    def __init__(self, d: int, form: Packed | Samples) -> None:
        self.d, self.packed = d, isinstance(form, Packed)
        # The kernels are compiled once, for both forms, so the one that is not used is empty.
        if isinstance(form, Packed):
            X, y, slopes = (np.zeros(shape, np.float32) for shape in [(0, d), 0, (1, 1)])
            self.forms, self.flops = (form, Samples(X, y, slopes, 0.0)), 2 * form.weights.size
        else:
            pairs = np.zeros((0, 2), np.uint32), np.zeros((0, 0, 2), np.uint32)
            empty = Packed(np.zeros((0, d, 0), np.float32), *pairs)
            self.forms, self.flops = (empty, form), 4 * form.X.size

    def __call__(self, theta: np.ndarray) -> np.ndarray:
        """Return b (points, d) at the unit vectors theta (points, d)."""
        result, (packed, samples) = np.empty(theta.shape), self.forms
        for start in range(0, len(theta), 256):
            points = as_float32(theta[start : start + 256].T)
            out = np.empty_like(points)
            space = call(drift.workspace, packed, *points.shape)
            call(drift.drift, packed, samples, points, out, space)
            result[start : start + 256] = out.T
        return result


@singledispatch
def compiled_field(problem: Any, evaluations: float) -> Field | None:
    """Return the form that is fastest over this many evaluations, if the problem has one."""
    return None


@compiled_field.register
def _from_samples(problem: SingleIndex, evaluations: float) -> Field:
    if packed_entries(problem.d, problem.n, problem.link, evaluations):
        return Field(problem.d, _pack_moments(problem))
    X, y = as_float32(problem.X), as_float32(problem.y / problem.n)
    return Field(problem.d, Samples(X, y, *slope_table(problem.link, problem.radii.max())))


@compiled_field.register
def _from_tensor(problem: TensorPCA, evaluations: float) -> Field:
    rows = monomials.indices(problem.d, problem.k - 1)
    entries = problem.symmetric[tuple(rows.T)].reshape(len(rows), problem.d)
    factors = (problem.k * monomials.multiplicities(rows)).astype(np.float32)
    table_pairs, pairs = monomials.factorisation(problem.d, [rows])
    weights = _in_blocks(entries * factors[:, None]).transpose(0, 2, 1)
    return Field(problem.d, Packed(as_float32(weights), table_pairs, _in_blocks(pairs)))


def _pack_moments(problem: SingleIndex) -> Packed:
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
        call(drift.add_moments, X, y, table_pairs, pairs, moments)
    moments *= _in_blocks(factors / problem.n)[..., None]
    return Packed(as_float32(moments.transpose(0, 2, 1)), table_pairs, pairs)


def _in_blocks(rows: np.ndarray) -> np.ndarray:
    """Cut (count, …) into equal blocks (blocks, size, …), padded with zeros."""
    blocks = math.ceil(len(rows) / drift.BLOCK)
    size = math.ceil(len(rows) / blocks)
    padded = np.zeros((blocks * size, *rows.shape[1:]), rows.dtype)
    padded[: len(rows)] = rows
    return padded.reshape(blocks, size, *rows.shape[1:])
