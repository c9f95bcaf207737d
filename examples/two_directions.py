"""A tensor with two spikes, for two_directions.yaml."""

import numpy as np

import langevin_averaging as la


def spikes(d, n, k, seed, second):
    """Return T = u^⊗k + second · v^⊗k + Z/√n, and the plane of u and v."""
    rng = np.random.default_rng(seed)
    u, v = np.linalg.qr(rng.standard_normal((d, 2)))[0].T
    noise = rng.standard_normal((d,) * k) / np.sqrt(n)
    return la.TensorPCA(power(u, k) + second * power(v, k) + noise), np.stack([u, v])


def power(vector, k):
    return vector if k == 1 else np.multiply.outer(vector, power(vector, k - 1))
