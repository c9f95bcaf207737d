"""Fit an unknown link to an index, and refine the index's direction by local search.

A label may be the mean of several equal rows. `counts` says of how many, and is its weight.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import scipy

from .. import sphere

_SEGMENTS, _ROWS_PER_DEGREE = 20, 2
_PENALTIES = np.geomspace(1e-7, 1e5, 25)
_MOST_STEPS, _LEAST_GAIN = 30, 1e-4  # of the mean squared error


@dataclass(frozen=True, repr=False)
class FittedLink:
    """Straight lines between the points (`indices`, `values`), and with these slopes beyond."""

    indices: np.ndarray
    values: np.ndarray
    below: float = 0.0
    above: float = 0.0

    def __call__(self, index: Any) -> np.ndarray:
        beyond = index - np.clip(index, self.indices[0], self.indices[-1])
        slopes = np.where(beyond < 0, self.below, self.above)
        return np.interp(index, self.indices, self.values) + slopes * beyond

    def slope(self, index: np.ndarray) -> np.ndarray:
        step = 1e-3 * np.ptp(np.quantile(self.indices, [0.1, 0.9])) or 1
        return (self(index + step) - self(index - step)) / (2 * step)

    def error(self, index: np.ndarray, y: np.ndarray, counts: np.ndarray | None = None) -> float:
        """Return the mean squared error."""
        return float(np.average((self(index) - y) ** 2, weights=counts))


def least_squares(X: np.ndarray, y: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
    """Return the intercept and the slopes of a linear regression."""
    centre, mean = np.average(X, axis=0, weights=counts), np.average(y, weights=counts)
    roots = np.sqrt(counts)
    slopes = np.linalg.lstsq(roots[:, None] * (X - centre), roots * (y - mean), 1e-8)[0]
    return mean - centre @ slopes, slopes


def fit_line(index: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.polynomial.Polynomial:
    intercept, (slope,) = least_squares(index[:, None], y, counts)
    return np.polynomial.Polynomial([intercept, slope])


def fit_link(index: np.ndarray, y: np.ndarray, counts: np.ndarray | None = None) -> FittedLink:
    """Smooth y against the index, in a way that a few far rows cannot swing.

    A spline would carry its slope across a gap in the index, to many times the labels' range.
    So far indices are drawn in, and the spline is only read where there are rows.
    """
    counts = np.ones(len(y)) if counts is None else counts
    indices, first = np.unique(index, return_index=True)
    low, high = indices[[0, -1]]
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return FittedLink(indices[:1], np.array([np.average(y, weights=counts)]))
    lower, middle, upper = np.quantile(indices, [0.1, 0.5, 0.9])
    fitted = _smoothed(np.arcsinh((index - middle) / (upper - lower)), y, counts)
    level, noise = FittedLink(indices, fitted[first]), np.std(y - fitted)
    slopes = np.array([_trend(level, middle, ends, noise) for ends in (indices[:2], indices[-2:])])
    # A nearly straight link must not magnify a far row by the bend at its end. So the slope is at
    # most that of the regression of the index on the link: a line's, over the share it explains.
    (spread, shared), _ = np.cov(fitted, index)
    if shared:
        slopes = slopes.clip(-spread / abs(shared), spread / abs(shared))
    return replace(level, below=float(slopes[0]), above=float(slopes[1]))


def _trend(link: FittedLink, middle: float, ends: np.ndarray, noise: float) -> float:
    """Return the slope to go on with beyond the two outermost rows of a side.

    One odd row must not set it. So it is 0, unless the link clearly goes one way to each of the
    two, both from the middle and over the last third of that distance.
    """
    thirds = (ends - middle) / 3
    last, whole = link(ends) - link(ends - thirds), link(ends) - link(middle)
    rises = np.concatenate([last, whole])
    clear = rises.min() > 2 * noise or rises.max() < -2 * noise
    return float(last.sum() / thirds.sum()) if clear else 0.0


def _smoothed(t: np.ndarray, y: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Return a cubic spline at t, its curvature penalised as generalised cross-validation says."""
    BSpline, low, high = scipy.interpolate.BSpline, t.min(), t.max()
    mean = np.average(y, weights=counts)
    # Half-way between quantiles, which leave the tails bare, and even steps, which outliers waste.
    shares = np.linspace(0, 1, _SEGMENTS + 1)
    inner = (np.quantile(t, shares) + low + shares * (high - low))[1:-1] / 2
    knots = np.concatenate([[low] * 4, inner, [high] * 4])
    basis = BSpline.design_matrix(t, knots, 3, extrapolate=True).toarray()
    bends = BSpline(knots, np.eye(basis.shape[1]), 3)(np.linspace(low, high, 200), nu=2)
    gram, roughness = (counts * basis.T) @ basis, bends.T @ bends
    roughness *= np.trace(gram) / np.trace(roughness)
    # In this basis both are diagonal, so every penalty costs as little as one.
    seen, vectors = scipy.linalg.eigh(gram, gram + roughness)
    seen, moments = np.clip(seen, 0, 1), (counts * (y - mean)) @ basis @ vectors
    shrunk = 1 / (seen + np.outer(_PENALTIES, 1 - seen))
    residual = np.sum(counts * (y - mean) ** 2) - (2 * shrunk - seen * shrunk**2) @ moments**2
    # Plain cross-validation undersmooths now and then, and 1.4 is Kim and Gu's (2004) cure.
    freedom, n = shrunk @ seen, len(y)
    allowed = np.flatnonzero(freedom <= n / _ROWS_PER_DEGREE)
    scores = np.maximum(residual[allowed], 0) / (n - 1.4 * freedom[allowed]) ** 2
    best = allowed[np.argmin(scores)] if len(allowed) else -1
    return mean + basis @ (vectors @ (shrunk[best] * moments))


def refine(X: np.ndarray, y: np.ndarray, counts: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Alternate the link's fit with Gauss–Newton steps on the direction, while the error falls."""
    link = fit_link(index := X @ direction, y, counts)
    error = link.error(index, y, counts)
    with_shift = np.column_stack([X, np.ones(len(y))])  # the next link takes up a shift
    for _ in range(_MOST_STEPS):
        jacobian = link.slope(index)[:, None] * with_shift
        weighted = counts * jacobian.T
        step = np.linalg.lstsq(weighted @ jacobian, weighted @ (y - link(index)), 1e-10)[0]
        for length in (1, 1 / 4):
            moved = sphere.normalise(direction + length * step[:-1])
            link = fit_link(index := X @ moved, y, counts)
            if (gain := error - link.error(index, y, counts)) > 0:
                direction, error = moved, error - gain
                break
        if gain <= _LEAST_GAIN * error:
            break
    return direction


def held_out_r2(index: np.ndarray, y: np.ndarray, link: FittedLink) -> float:
    return 1 - link.error(index, y) / float(y.var()) if y.var() else np.nan
