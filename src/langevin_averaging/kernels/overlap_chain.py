"""Online SGD on fresh samples, simulated through the exact law of its overlap m.

A fresh gradient matters only through its part towards θ* and the length of the rest, so a step
costs O(1) and not O(d). These loops stand in for the data source: the update that they apply is
the plain one, which never looks at m.
"""

import numpy as np

from .compiler import bare_kernel, inline, kernel
from .primitives import slope_at


@inline
def _rest_square(rng: np.random.Generator, d: int) -> float:
    """Draw the squared length of a Gaussian's part orthogonal to θ and θ*."""
    return 2 * rng.standard_gamma((d - 2) / 2) if d > 2 else 0.0


@kernel
def tensor_steps(
    rng: np.random.Generator, m: float, steps: int, lr: float, d: int, k: int
) -> float:
    """Take steps on fresh tensors θ*^⊗k + Z, whose gradient noise is N(0, k P)."""
    for _ in range(steps):
        sine = np.sqrt(max(1 - m * m, 0.0))
        towards = lr * (k * m ** (k - 1) * sine + np.sqrt(k) * rng.standard_normal())
        m = (m + towards * sine) / np.sqrt(1 + towards**2 + lr**2 * k * _rest_square(rng, d))
    return m


@kernel
def draw_inputs(rng: np.random.Generator, d: int, noise: float, out: np.ndarray) -> None:
    """Fill rows with θ*·x, x's other part in the plane of θ and θ*, the rest squared, and noise."""
    for step in range(out.shape[1]):
        out[0, step] = rng.standard_normal()
        out[1, step] = rng.standard_normal()
        out[2, step] = _rest_square(rng, d)
        out[3, step] = noise * rng.standard_normal()


@inline
def smoothed_slope(
    a: float,
    rho: float,
    smoothing: float,
    nodes: np.ndarray,
    weights: np.ndarray,
    slopes: np.ndarray,
    radius: float,
) -> float:
    """Differentiate E_u σ((a + λρu)/√(1 + λ²)) in a = θ·x, where ρ² = ‖x‖² − a²."""
    shrink, tilt = 1 / np.sqrt(1 + smoothing**2), smoothing * a / rho
    total = 0.0
    for i in range(len(nodes)):
        t = np.float32((a + smoothing * rho * nodes[i]) * shrink)
        total += weights[i] * slope_at(t, slopes, radius) * (1 - tilt * nodes[i])
    return total * shrink


@bare_kernel
def single_index_steps(
    inputs: np.ndarray,
    labels: np.ndarray,
    m: float,
    lr: float,
    smoothing: float,
    nodes: np.ndarray,
    weights: np.ndarray,
    slopes: np.ndarray,
    radius: float,
) -> float:
    """Take one step for each column that `draw_inputs` filled."""
    for step in range(len(labels)):
        sine = np.sqrt(max(1 - m * m, 0.0))
        a = m * inputs[0, step] + sine * inputs[1, step]
        towards = sine * inputs[0, step] - m * inputs[1, step]
        tangent_square = towards**2 + inputs[2, step]
        if smoothing == 0:
            slope = float(slope_at(np.float32(a), slopes, radius))
        else:
            rho = np.sqrt(tangent_square)
            slope = smoothed_slope(a, rho, smoothing, nodes, weights, slopes, radius)
        gain = lr * labels[step] * slope
        m = (m + gain * towards * sine) / np.sqrt(1 + gain**2 * tangent_square)
    return m
