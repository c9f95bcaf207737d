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
    d = len(run.mean)
    # A user's own Run may have no diagnostics, and any run may have no samples to stick to.
    shapes = dict(zip(_DIAGNOSTICS, [run.last.shape, (d,), (d, d), (2, d)], strict=True))
    return {
        **arrays,
        **{name: run.diagnostics.get(name, np.full(shapes[name], np.nan)) for name in shapes},
        "diverged": run.diverged,
        "seconds": seconds,
        "settings": json.dumps(run.parameters, default=float),
    }


def holds_runs(path: Path) -> bool:
    """Tell runs from the directions of direct methods."""
    with np.load(path) as archive:
        return "means" in archive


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
