"""A user's model, method and estimator."""

import numpy as np, langevin_averaging as la
from helper import SCALE


class Sizes:
    """A class, which 0.2.0 hashed member by member."""

    noise = 1

    def of(self, n):
        return f"{n}" and self.noise / n**0.5


def spike(d, n, seed, size):
    truth, noise = np.random.default_rng(seed).standard_normal((2, d))
    return la.TensorPCA(size * truth + Sizes().of(n) * noise), truth


def guess(problem, seed):
    return SCALE * np.random.default_rng(seed).standard_normal(problem.d)


def mean(run):
    return run.mean
