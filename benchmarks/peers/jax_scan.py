"""Both dynamics as jitted JAX scans, compiled ahead of time. The calls match `numpy_loop`'s."""

import math
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

import langevin_averaging as la

from ..timing import timed
from .gradients import Gradient, slope


def _compile(function: Callable[..., Any], *arguments: Any) -> tuple[Any, float]:
    return timed(lambda: jax.jit(function).lower(*arguments).compile())


class Sampler:
    name = "JAX"

    def __init__(
        self, gradient: Gradient, start: np.ndarray, eps: float, dt: float, steps: int
    ) -> None:
        self.term = gradient.term
        # Passed as arguments: captured by the closure, the data would be compiled in.
        self.arrays = [jnp.asarray(array) for array in gradient.arrays]
        self.theta = jnp.asarray(start)
        # NumPy draws normals faster than `jax.random` does on a CPU.
        self.rng = np.random.Generator(np.random.SFC64(0))
        self.noise = np.zeros((steps, *start.shape), np.float32)

        def run(theta: Any, noise: Any, arrays: Any) -> Any:
            def step(theta: Any, normals: Any) -> Any:
                move = eps * dt * self._gradient(theta, arrays) + math.sqrt(dt) * normals
                move += (1 - jnp.sum(move * theta, axis=1, keepdims=True)) * theta
                theta = move * jax.lax.rsqrt(jnp.sum(move * move, axis=1, keepdims=True))
                return theta, theta

            theta, path = jax.lax.scan(step, theta, noise)
            points = path.reshape(-1, theta.shape[1])
            return theta, points.mean(axis=0), points.T @ points / len(points)

        self.run, self.compile_seconds = _compile(run, self.theta, self.noise, self.arrays)

    def _gradient(self, theta: Any, arrays: Any) -> Any:
        if len(arrays[0]) == 1:
            return self.term(jnp, theta, *(array[0] for array in arrays))

        def add(total: Any, block: Any) -> Any:
            return total + self.term(jnp, theta, *block), None

        return jax.lax.scan(add, jnp.zeros_like(theta), arrays)[0]

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        return np.asarray(jax.jit(self._gradient)(theta, self.arrays))

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        self.rng.standard_normal(dtype=np.float32, out=self.noise)
        self.theta, mean, second_moment = self.run(self.theta, self.noise, self.arrays)
        return np.asarray(mean), np.asarray(second_moment)


class Descent:
    name = "JAX"

    def __init__(
        self,
        problem: la.SingleIndex,
        start: np.ndarray,
        lr: float,
        thin: int,
        steps: int,
        unroll: int,
    ) -> None:
        self.form = "scan over gathered rows" + (f", unrolled {unroll}×" if unroll > 1 else "")
        derivative, factor = slope(problem.link)
        self.data = jnp.asarray(problem.X), jnp.asarray(problem.y * np.float32(lr * factor))
        self.theta = jnp.asarray(start)

        def step(theta: Any, sample: Any) -> Any:
            x, y = sample
            index = jnp.sum(theta * x)
            gain = y * derivative(jnp, index)
            moved = (1 - gain * index) * theta + gain * x
            return moved * jax.lax.rsqrt(jnp.sum(moved * moved)), theta

        def run(theta: Any, order: Any, X: Any, y: Any) -> Any:
            theta, path = jax.lax.scan(step, theta, (X[order], y[order]), unroll=unroll)
            kept = path[::thin]
            return theta, path.mean(axis=0), kept.T @ kept / len(kept)

        order = np.zeros(steps, np.uint32)
        self.run, self.compile_seconds = _compile(run, self.theta, order, *self.data)

    def __call__(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self.theta, mean, second_moment = self.run(self.theta, order, *self.data)
        return np.asarray(mean), np.asarray(second_moment)
