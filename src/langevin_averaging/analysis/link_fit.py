"""Fit an unknown link to an index, and refine the index's direction by local search."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy

from .. import sphere

_SEGMENTS = 20
_PENALTIES = np.geomspace(1e-7, 1e5, 25)
_MOST_STEPS, _LEAST_GAIN = 30, 1e-4  # of the mean squared error


@dataclass(frozen=True)
class FittedLink:
    """A cubic spline, continued as a straight line beyond the indices that it was fitted on."""

    spline: Any

    def __call__(self, index: Any) -> np.ndarray:
        inside = np.clip(index, *self.spline.t[[0, -1]])
        return self.spline(inside) + self.spline(inside, nu=1) * (index - inside)

    def error(self, index: np.ndarray, y: np.ndarray) -> float:
        """Return the mean squared error."""
        return float(np.mean((self(index) - y) ** 2))


def fit_link(index: np.ndarray, y: np.ndarray) -> FittedLink:
    """Penalise the spline's curvature, by as much as generalised cross-validation says."""
    BSpline, n, mean = scipy.interpolate.BSpline, len(y), y.mean()
    low, high = index.min(), index.max()
    if high - low <= 1e-9 * max(abs(low), abs(high)):
        return FittedLink(BSpline([0, 0, 1, 1], [mean, mean], 1))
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
    free = np.maximum(n - 1.4 * shrunk @ seen, 1e-3)
    best = np.argmin(np.maximum(residual, 0) / free**2)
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
