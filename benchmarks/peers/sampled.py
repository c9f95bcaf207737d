"""Algorithm 1 with a sampled drift, in NumPy and in JAX. A call takes `steps` steps."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import langevin_averaging as la

from ..timing import timed
from .gradients import slope


class InNumPy:
    name = "NumPy"
    compile_seconds: float | None = None

    def __init__(
        self, problem: la.SingleIndex, start: Any, eps: float, dt: float, steps: int, batch: int
    ) -> None:
        self.derivative, factor = slope(problem.link)
        sums = np.cumsum(np.abs(problem.y), dtype=np.float64)
        self.edges, self.X = sums / sums[-1], problem.X
        self.labels = np.sign(problem.y) * np.float32(factor * sums[-1] / problem.n / batch)
        self.theta, self.eps, self.dt, self.shape = start, eps, dt, (steps, batch)
        self.rng = np.random.Generator(np.random.SFC64(0))

    def draw(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each step's noise and rows. Sorted draws make the search faster."""
        noise = self.rng.standard_normal((self.shape[0], *self.theta.shape), dtype=np.float32)
        rows = np.searchsorted(self.edges, np.sort(self.rng.random(self.shape)), side="right")
        return noise, rows.astype(np.int32)

    def gradient(self, xp: Any, theta: Any, X: Any, labels: Any) -> Any:
        return (self.derivative(xp, theta @ X.T) * labels) @ X

    def step(self, xp: Any, theta: Any, normals: Any, X: Any, labels: Any) -> Any:
        move = self.eps * self.dt * self.gradient(xp, theta, X, labels)
        move += math.sqrt(self.dt) * normals
        move += (1 - xp.sum(move * theta, axis=1, keepdims=True)) * theta
        return move / xp.sqrt(xp.sum(move * move, axis=1, keepdims=True))

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        path, batches = self.draw()
        for place, rows in zip(path, batches, strict=True):
            place[:] = self.step(np, self.theta, place, self.X.take(rows, 0), self.labels[rows])
            self.theta = place
        points = path.reshape(-1, path.shape[2])
        return points.mean(axis=0), points.T @ points / len(points)


class InJax(InNumPy):
    name = "JAX"

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.data = jnp.asarray(self.X), jnp.asarray(self.labels)

        def run(theta: Any, drawn: Any, X: Any, labels: Any) -> Any:
            def step(theta: Any, draw: Any) -> Any:
                theta = self.step(jnp, theta, draw[0], X[draw[1]], labels[draw[1]])
                return theta, theta

            theta, path = jax.lax.scan(step, theta, drawn)
            points = path.reshape(-1, theta.shape[1])
            return theta, points.mean(axis=0), points.T @ points / len(points)

        lowered = jax.jit(run).lower(self.theta, self.draw(), *self.data)
        self.run, self.compile_seconds = timed(lowered.compile)

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        self.theta, mean, second_moment = self.run(self.theta, self.draw(), *self.data)
        return np.asarray(mean), np.asarray(second_moment)
