"""A problem whose drift JAX differentiates. Install jax, and run this file with Python."""

import jax
import numpy as np

import langevin_averaging as la


def losses(theta, X, y):
    t = theta @ X.T
    return 1 - (y * (t**3 - 3 * t) / 6**0.5).mean(axis=1)


gradients = jax.jit(jax.grad(lambda theta, X, y: losses(theta, X, y).sum()))


class InJax:
    def __init__(self, X, y):
        self.X, self.y, (self.n, self.d), self.k = X, y, X.shape, 3

    def loss(self, theta):
        return losses(theta, self.X, self.y)

    def drift(self, theta):
        return -np.asarray(gradients(theta, self.X, self.y))

    def row_drift(self, theta, rows):  # for the two baselines, and for batch_size
        return -np.asarray(gradients(theta, self.X[rows], self.y[rows]))


data, theta_star = la.single_index(d=8, n=20_000, link=la.links.hermite(3))
problem = InJax(data.X, data.y)
averaged = la.langevin(problem, chains=8, batch_size="auto", budget=3e6)
descended = la.sgd(problem, lr=0.03, batch_size=100, budget=3e6)
print("Algorithm 1:", la.estimate(averaged, k=3) @ theta_star)
print("SGD:", la.estimate(descended, k=3) @ theta_star)
print("online SGD:", la.baselines.online_sgd(problem) @ theta_star)
