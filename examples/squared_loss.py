"""The single-index model under the squared loss, for squared_loss.yaml."""

import numpy as np

import langevin_averaging as la


class SquaredLoss:
    """mean((y − σ(θ·x))²) / 2, where the paper has 1 − mean(y σ(θ·x))."""

    def __init__(self, X, y, link):
        self.X, self.y, self.link, self.d = X, y, link, X.shape[1]

    def loss(self, theta):
        return np.mean((self.y - self.link(theta @ self.X.T)) ** 2, axis=1) / 2

    def drift(self, theta):
        index = theta @ self.X.T
        pull = ((self.y - self.link(index)) * self.link.derivative(index)) @ self.X / len(self.y)
        return pull - np.sum(pull * theta, axis=1, keepdims=True) * theta


def regression(d, n, k, seed):
    data, theta_star = la.single_index(d, n, la.links.hermite(k), seed)
    return SquaredLoss(data.X, data.y, data.link), theta_star
