"""How a `Run` is laid out in a file. Every array has a first axis over n."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from ..dynamics.run import HISTORY, Run
from .storage import load_arrays

_DIAGNOSTICS = ("chain_means", "mean_contrast", "second_contrast", "nearest_samples")


def to_arrays(run: Run, seconds: float, end_only: bool) -> dict[str, Any]:
    kept = slice(-1 if end_only else 0, None)
    arrays = {name: getattr(run, name)[kept] for name in HISTORY if getattr(run, name) is not None}
    arrays["iterates"] = arrays["iterates"].astype(np.float32)  # the kernels' own precision
    no_samples = np.full((2, len(run.mean)), np.nan)
    return {
        **arrays,
        "nearest_samples": no_samples,
        **run.diagnostics,
        "diverged": run.diverged,
        "seconds": seconds,
        "settings": json.dumps(run.parameters),
    }


def load_runs(path: Path) -> list[tuple[Run, float]]:
    """Return the run at each n, with the seconds that it took."""
    arrays, _ = load_arrays(path)
    arrays["iterates"] = arrays["iterates"].astype(np.float64)
    return [
        (
            Run(
                parameters=json.loads(str(arrays["settings"][rung])),
                diverged=bool(arrays["diverged"][rung]),
                diagnostics={name: arrays[name][rung] for name in _DIAGNOSTICS},
                **{name: arrays[name][rung] for name in HISTORY if name in arrays},
            ),
            float(arrays["seconds"][rung]),
        )
        for rung in range(len(arrays["n"]))
    ]
