from pathlib import Path

import numpy as np

import langevin_averaging as la


def model(d, n, seed):
    noise = float(Path(__file__).with_name("noise.txt").read_text())
    return la.single_index(d=d, n=n, link=la.links.hermite(1), noise=noise, seed=seed)


def traced(problem):
    return np.einsum("iij->j", problem.tensor)
