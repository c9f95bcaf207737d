"""A method for own_method.yaml. It is found because it lies beside that config."""

import numpy as np


def clipped_spectral(problem, level):
    """Return the top eigenvector of mean(y xxᵀ), with the labels centred and clipped."""
    labels = np.clip(problem.y - problem.y.mean(), -level, level)
    return np.linalg.eigh((problem.X.T * labels) @ problem.X)[1][:, -1]
