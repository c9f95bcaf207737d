"""Slow, obvious versions of what the library computes, and helpers for comparing with them."""

import dataclasses
import itertools
import math

import numpy as np
from scipy.special import eval_hermitenorm


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def tangent(theta, vectors):
    return vectors - np.sum(theta * vectors, axis=-1, keepdims=True) * theta


def random_points(*shape, seed=0):
    return unit(np.random.default_rng(seed).standard_normal(shape))


def hermite(k, t):
    return eval_hermitenorm(k, t) / math.sqrt(math.factorial(k))


def hermite_slope(k, t):
    return math.sqrt(k) * hermite(k - 1, t)


def top_eigenvector(matrix):
    return np.linalg.eigh(matrix)[1][:, -1]


def symmetrise(tensor):
    return np.mean([tensor.transpose(p) for p in itertools.permutations(range(tensor.ndim))], 0)


def contract(tensor, theta, times):
    for _ in range(times):
        tensor = tensor @ theta
    return tensor


def langevin_path(drift, rng, chains, d, eps, dt, steps):
    """Return the recorded points (steps, chains, d) of the scheme, in float64."""
    position, path = unit(rng.standard_normal((chains, d))), []
    for _ in range(steps):
        kick = tangent(position, math.sqrt(dt) / 2 * rng.standard_normal((d, chains)).T)
        theta = unit(position + kick)
        # The same kick, rotated with the point, so that it keeps its length.
        carried = unit(tangent(theta, kick)) * np.linalg.norm(kick, axis=1, keepdims=True)
        position = unit(theta + carried + eps * dt * drift(theta))
        path.append(theta)
    return np.array(path)


def sgd_path(theta, X, y, slope, lr, batches):
    """Return the start and the iterate after each batch of row numbers."""
    path = [theta]
    for rows in batches:
        x = X[rows].astype(float)
        theta = unit(theta + lr * tangent(theta, (y[rows] * slope(x @ theta)) @ x / len(rows)))
        path.append(theta)
    return np.array(path)


def standard_error(samples):
    return np.std(samples, axis=0, ddof=1) / math.sqrt(len(samples))


def assert_mean(samples, expected, bias=0.0):
    """Allow a stated bias, and 4.5 standard errors of the mean of independent samples."""
    error = np.abs(np.mean(samples, axis=0) - expected)
    allowed = bias + 4.5 * standard_error(samples)
    assert np.all(error <= allowed), f"off by {error}, where {allowed} is allowed"


def assert_same_run(first, second):
    for field in dataclasses.fields(first):
        np.testing.assert_equal(getattr(first, field.name), getattr(second, field.name), field.name)
