"""Both dynamics as NumPy loops."""

import math

import numpy as np

import langevin_averaging as la

from .gradients import Gradient, slope


class Sampler:
    """Algorithm 1, batched over chains. A call takes `steps` steps and returns their averages."""

    name = "NumPy"
    compile_seconds = None

    def __init__(
        self, gradient: Gradient, start: np.ndarray, eps: float, dt: float, steps: int
    ) -> None:
        self.term, self.blocks = gradient.term, list(zip(*gradient.arrays, strict=True))
        self.theta, self.eps, self.dt, self.steps = start, eps, dt, steps
        self.rng = np.random.Generator(np.random.SFC64(0))

    def gradient(self, theta: np.ndarray) -> np.ndarray:
        return sum(self.term(np, theta, *block) for block in self.blocks)

    def __call__(self) -> tuple[np.ndarray, np.ndarray]:
        theta = self.theta
        path = self.rng.standard_normal((self.steps, *theta.shape), dtype=np.float32)
        path *= math.sqrt(self.dt)
        for move in path:  # each step's noise is overwritten by its iterate
            move += self.eps * self.dt * self.gradient(theta)
            move += (1 - np.vecdot(move, theta))[:, None] * theta
            move /= np.sqrt(np.vecdot(move, move))[:, None]
            theta = move
        self.theta = theta
        points = path.reshape(-1, theta.shape[1])
        return points.mean(axis=0), points.T @ points / len(points)


class Descent:
    """SGD. A call takes a step for each index in `order`, and returns their averages."""

    name = "NumPy"
    form = "loop over gathered rows"
    compile_seconds = None

    def __init__(self, problem: la.SingleIndex, start: np.ndarray, lr: float, thin: int) -> None:
        self.slope, factor = slope(problem.link)
        self.X, self.y = problem.X, problem.y * np.float32(lr * factor)
        self.theta, self.thin = start, thin

    def __call__(self, order: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        theta, derivative = self.theta, self.slope
        path = np.empty((len(order), len(theta)), np.float32)
        # Python floats and `dot` have the least overhead, and overhead is all the cost here.
        for step, (x, y) in enumerate(zip(self.X[order], self.y[order].tolist(), strict=True)):
            path[step] = theta
            index = float(theta.dot(x))
            gain = y * derivative(math, index)
            theta = theta * (1 - gain * index)
            theta += gain * x
            theta *= 1 / math.sqrt(theta.dot(theta))
        self.theta = theta
        kept = np.ascontiguousarray(path[:: self.thin])
        return path.mean(axis=0), kept.T @ kept / len(kept)
