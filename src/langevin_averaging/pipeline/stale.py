"""How Snakemake is told that a stored result is stale."""

import atexit
import os
import sys
import tempfile
from pathlib import Path

from ..errors import LaterFormatError
from ..store.freshness import Freshness, Recipe


class StaleMark:
    """An empty file that is an input of every stale job, and newer than all their outputs.

    Snakemake then reruns those jobs that its targets need, and a dry run lists them, while nothing
    is deleted ahead of its job. Each invocation has its own file, which ends with it.
    """

    def __init__(self, freshness: Freshness) -> None:
        self._freshness = freshness
        os.makedirs(".snakemake", exist_ok=True)
        descriptor, path = tempfile.mkstemp(dir=".snakemake", prefix="stale-")
        os.close(descriptor)
        atexit.register(Path(path).absolute().unlink, missing_ok=True)
        self._path = os.path.relpath(path)
        self.lower()

    def inputs(self, recipe: Recipe) -> list[str]:
        try:
            if not self._freshness.why_stale(recipe):
                return []
        except LaterFormatError as error:
            sys.exit(f"Error: {error}")
        made = max(os.path.getmtime(path) for path in recipe.outputs if os.path.exists(path))
        self._set_time(max(self._time, made + 2))  # some file systems count whole seconds
        return [self._path]

    def lower(self) -> None:
        """Make it old once the jobs are chosen: an output may not be older than an input."""
        self._set_time(0)

    def _set_time(self, time: float) -> None:
        self._time = time
        os.utime(self._path, (time, time))
