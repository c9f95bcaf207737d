"""Random streams, each derived from a seed and a purpose and from nothing else."""

import hashlib

import numpy as np

from . import checks

# A purpose's position is part of its stream: append, never reorder.
_PURPOSES = (
    "direction",
    "inputs",
    "noise",
    "method",
    "probe",
    "fresh",
    "held_out",
    "bootstrap",
    "permutations",
    "batches",
    "lazy_sums",
)


def stream(seed: int, purpose: str, d: int) -> np.random.Generator:
    """Return the generator for one purpose. Including `d` makes dimensions independent."""
    seed = checks.whole("seed", seed, least=0)
    sequence = np.random.SeedSequence(seed, spawn_key=(_PURPOSES.index(purpose), d))
    return np.random.Generator(np.random.SFC64(sequence))


def method_seed(seed: int) -> int:
    """Return the seed for a user's method on a user's model, which is given `seed` itself.

    If both called `default_rng(seed)`, the method's first random point would be θ*.
    """
    return int(np.random.SeedSequence([seed, 1]).generate_state(1)[0])


def checksum(seed: int, d: int) -> str:
    """Hash the start of each random stream: that shows a changed generator at little cost."""
    starts = [
        stream(seed, purpose, d).standard_normal(4096, dtype=kind)
        for purpose in ("direction", "inputs", "noise")
        for kind in (np.float32, np.float64)
    ]
    # Half precision forgives a last digit that differs between two machines' maths libraries.
    return hashlib.sha256(np.concatenate(starts).astype(np.float16).tobytes()).hexdigest()
