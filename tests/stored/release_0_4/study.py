import pickle
from pathlib import Path

import langevin_averaging as la


def model(d, n, seed, noise):
    return la.single_index(d=d, n=n, link=la.links.hermite(1), noise=noise, seed=seed)


METHODS = {"limit": la.stationary_limit}
SETTINGS = {"d": [4, 8], "seeds": 3, "model_keys": {"noise": [1, 2]}, "progress": False}

if __name__ == "__main__":
    Path("study.pickle").write_bytes(pickle.dumps(la.scaling(model, METHODS, **SETTINGS)))
