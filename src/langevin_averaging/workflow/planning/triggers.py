"""How Snakemake is told that a stored result is stale.

It has no way for a rule to say so. It does rerun a job whose input is newer than its output, so a
stale job gets one more input: an empty file with a late time stamp. Only the jobs that the targets
need then rerun, a dry run lists them, and nothing is deleted ahead of its job.
"""

import atexit
import os
import sys
import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from snakemake.io import ancient

from ...helpers.errors import LaterFormatError
from . import declared
from .freshness import Freshness
from .jobs import Job, Jobs

_MARGIN = 2  # seconds, since some file systems count whole ones


class Triggers:
    """The inputs that a job has only so that Snakemake reruns it at the right times.

    Args:
        has_rule: tells whether any rule, such as a user's, makes a path.
        decides: false on a cluster's node, which runs the job that it is given.
    """

    def __init__(self, jobs: Jobs, has_rule: Callable[[str], bool], decides: bool) -> None:
        self._plan, self._has_rule, self._freshness = jobs.plan, has_rule, Freshness(jobs)
        self._stamp = _Stamp() if decides else None

    def of(self, job: Job) -> dict[str, Any]:
        if self._stamp is None:
            return {}
        found: dict[str, Any] = {"declared": list(map(self._declared, job.declared))}
        try:
            if self._freshness.why_stale(job):
                found["stale"] = self._stamp.newer_than(job.outputs)
            # If an `ancient` input is remade, Snakemake looks at none of the jobs that follow.
            if "data" in job.inputs and self._data_may_be_remade(job):
                found["remade"] = job.inputs["data"]
        except LaterFormatError as error:
            sys.exit(f"Error: {error}")
        return found

    def make_old(self) -> None:
        """Call it once the jobs are chosen: Snakemake refuses a new output older than an input."""
        if self._stamp:
            self._stamp.set_time(0)

    def _data_may_be_remade(self, run: Job) -> bool:
        return os.path.exists(run.input_files[0]) and not self._freshness.only_older_than_data(run)

    def _declared(self, name: str) -> str:
        """A file's hash says whether it has changed. But Snakemake must see one being remade."""
        path = declared.located(name)
        if self._has_rule(path):
            return path
        if not os.path.exists(path):  # Snakemake would use the stale result
            listing = [
                each for each in self._plan.names if name in self._plan.declared.missing(each)
            ]
            key = f"experiments.{listing[0]}.inputs" if listing else "inputs"
            sys.exit(
                f"Error in the config: {key}: there is no {name} beside the config or in the "
                "working folder, and no rule makes it"
            )
        return ancient(path)


class _Stamp:
    """That empty file. Each invocation of Snakemake has its own, which ends with it."""

    def __init__(self) -> None:
        os.makedirs(".snakemake", exist_ok=True)
        descriptor, path = tempfile.mkstemp(dir=".snakemake", prefix="stale-")
        os.close(descriptor)
        atexit.register(Path(path).absolute().unlink, missing_ok=True)
        self._path = os.path.relpath(path)
        self.set_time(0)

    def newer_than(self, outputs: Iterable[str]) -> str:
        """Return its path, once it is newer than these files and all that it was held against."""
        made = max(os.path.getmtime(path) for path in outputs if os.path.exists(path))
        self.set_time(max(self._time, made + _MARGIN))
        return self._path

    def set_time(self, time: float) -> None:
        self._time = time
        os.utime(self._path, (time, time))
