"""Fit an unknown link to an index, and refine the index's direction by local search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import sphere

_SEGMENTS, _ROWS_PER_DEGREE = 20, 4
_PENALTIES = np.geomspace(1e-7, 1e5, 25)
_MOST_STEPS, _LEAST_GAIN = 30, 1e-4  # of the mean squared error


@dataclass(frozen=True)
class FittedLink:
    """A cubic spline, continued as a straight line beyond the indices that it was fitted on."""

    spline: Any

    def __call__(self, index: Any) -> np.ndarray:
        low, high = self.spline.t[[0, -1]]
        # The slope at an end rests on a few rows, so take that over the last third.
        ends = self.spline(np.linspace(low, high, 4))
        below, _, above = np.diff(ends) * 3 / (high - low)
        inside = np.clip(index, low, high)
        return self.spline(inside) + np.where(index < low, below, above) * (index - inside)

    def error(self, index: np.ndarray, y: np.ndarray) -> float:
        """Return the mean squared error."""
        return float(np.mean((self(index) - y) ** 2))


def fit_link(index: np.ndarray, y: np.ndarray, straight: bool = False) -> FittedLink:
    """Penalise the spline's curvature, by as much as generalised cross-validation says."""
    BSpline, mean = scipy.interpolate.BSpline, y.mean()
    low, high = index.min(), index.max()
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return FittedLink(BSpline([0, 0, 1, 1], [mean, mean], 1))
    if straight:
        slope = (index - index.mean()) @ (y - mean) / np.sum((index - index.mean()) ** 2)
        ends = mean + slope * (np.array([low, high]) - index.mean())
        return FittedLink(BSpline([low, low, high, high], ends, 1))
    # Half-way between quantiles, which leave the tails bare, and even steps, which outliers waste.
    shares = np.linspace(0, 1, _SEGMENTS + 1)
    inner = (np.quantile(index, shares) + low + shares * (high - low))[1:-1] / 2
    knots = np.concatenate([[low] * 4, inner, [high] * 4])
    basis = BSpline.design_matrix(index, knots, 3, extrapolate=True).toarray()
    bends = BSpline(knots, np.eye(basis.shape[1]), 3)(np.linspace(low, high, 200), nu=2)
    gram, roughness = basis.T @ basis, bends.T @ bends
    roughness *= np.trace(gram) / np.trace(roughness)
    # In this basis both are diagonal, so every penalty costs as little as one.
    seen, vectors = scipy.linalg.eigh(gram, gram + roughness)
    seen, moments = np.clip(seen, 0, 1), (y - mean) @ basis @ vectors
    shrunk = 1 / (seen + np.outer(_PENALTIES, 1 - seen))
    residual = np.sum((y - mean) ** 2) - (2 * shrunk - seen * shrunk**2) @ moments**2
    # Plain cross-validation undersmooths now and then, and 1.4 is Kim and Gu's (2004) cure.
    # Copies of a row count once, and each degree of freedom needs a few rows.
    freedom, n = shrunk @ seen, len(np.unique(index.astype(np.float32) + y))
    allowed = np.flatnonzero(freedom <= n / _ROWS_PER_DEGREE)
    scores = np.maximum(residual[allowed], 0) / (n - 1.4 * freedom[allowed]) ** 2
    best = allowed[np.argmin(scores)] if len(allowed) else -1
    return FittedLink(BSpline(knots, mean + vectors @ (shrunk[best] * moments), 3))


def refine(X: np.ndarray, y: np.ndarray, direction: np.ndarray) -> np.ndarray:
    """Alternate the link's fit with Gauss–Newton steps on the direction, while the error falls."""
    link = fit_link(index := X @ direction, y)
    error = link.error(index, y)
    for _ in range(_MOST_STEPS):
        jacobian = link.spline(index, nu=1)[:, None] * (X - np.outer(index, direction))
        step = np.linalg.lstsq(jacobian.T @ jacobian, (y - link(index)) @ jacobian, 1e-10)[0]
        for length in (1, 1 / 4):
            moved = sphere.normalise(direction + length * step)
            link = fit_link(index := X @ moved, y)
            if (gain := error - link.error(index, y)) > 0:
                direction, error = moved, error - gain
                break
        if gain <= _LEAST_GAIN * error:
            break
    return direction


def held_out_r2(index: np.ndarray, y: np.ndarray, link: FittedLink) -> float:
    return 1 - link.error(index, y) / float(y.var()) if y.var() else np.nan
