"""The functions of wildcards that a rule's directives take."""

import os
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

from snakemake.io import ancient

from ...helpers.errors import LaterFormatError
from ..store import records
from . import cluster, costs, declared
from .freshness import Freshness
from .jobs import Job, Jobs
from .stale import RerunTrigger

_LONGEST_NAME = 255  # bytes


class Reruns:
    """Changes a job's inputs so that Snakemake reruns it if it is stale, and only then."""

    def __init__(self, jobs: Jobs) -> None:
        self._freshness, self.trigger = Freshness(jobs), RerunTrigger()

    def inputs(self, job: Job) -> dict[str, Any]:
        try:
            if self._freshness.why_stale(job):
                return {**job.inputs, "stale": self.trigger.newer_than(job.outputs)}
            # Only these data are `ancient`: Snakemake would not rerun a job when such are remade.
            if "data" in job.inputs and self._freshness.only_older_than_data(job):
                return {"data": ancient(job.inputs["data"])}
        except LaterFormatError as error:
            sys.exit(f"Error: {error}")
        return dict(job.inputs)


class Directives:
    """Those of one rule.

    Args:
        job_of: gives the job that has these wildcards.
        has_rule: tells whether any rule, such as a user's, makes a path.
        reruns: None on a cluster's node, where nothing is decided.
        submitted: whether jobs may share their memory with the Snakemake that starts them.
    """

    def __init__(
        self,
        jobs: Jobs,
        job_of: Callable[[dict[str, str]], Job],
        has_rule: Callable[[str], bool],
        reruns: Reruns | None = None,
        submitted: bool = False,
    ) -> None:
        self._jobs, self._has_rule, self._reruns = jobs, has_rule, reruns
        self._job_of = cache(lambda **wildcards: job_of(wildcards))
        self._extra_mb = cluster.SNAKEMAKE_MB if submitted else 0

    def _job(self, wildcards: Any) -> Job:
        return self._job_of(**dict(wildcards.items()))

    def inputs(self, wildcards: Any) -> dict[str, Any]:
        job = self._job(wildcards)
        inputs = self._reruns.inputs(job) if self._reruns else dict(job.inputs)
        return inputs | {"declared": list(map(self._declared, job.declared))}

    def _declared(self, name: str) -> str:
        """A file's hash says whether it has changed. But Snakemake must see one being remade."""
        path = declared.located(name)
        if self._has_rule(path):
            return path
        # Snakemake would use a stale result whose input is missing.
        if self._reruns and not os.path.exists(path):
            plan = self._jobs.plan
            listing = [each for each in plan.names if name in plan.missing_inputs(each)]
            key = f"experiments.{listing[0]}.inputs" if listing else "inputs"
            sys.exit(
                f"Error in the config: {key}: there is no {name} beside the config or in the "
                "working folder, and no rule makes it"
            )
        return ancient(path)

    def task(self, wildcards: Any) -> str:
        return self._job(wildcards).to_json()

    def code(self, wildcards: Any) -> str:
        """Return `--code`, by which a job tells whether its code is still what was planned."""
        package = self._jobs.package
        return f"{records.code_of(self._job(wildcards).stage, package)}-{package.raw}"

    def priority(self, wildcards: Any) -> int:
        return self._jobs.priority(self._job(wildcards))

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Return the memory to declare. It doubles with each retry, as the run time does."""
        return costs.declared_mb(self._job(wildcards).cost) * 2 ** (attempt - 1) + self._extra_mb

    def runtime(self, wildcards: Any, attempt: int) -> int:
        job = self._job(wildcards)
        unknown = cluster.OWN_CODE_MINUTES if job.runs_own_code else 0
        return (costs.declared_minutes(job.cost) + unknown) * 2 ** (attempt - 1)

    def if_short(self, wildcards: Any) -> list[str]:
        """Give a long job an input that no rule makes, which leaves it to another rule."""
        return [] if cluster.is_short(self._job(wildcards), self._jobs.plan) else ["<not short>"]

    def group(self, wildcards: Any) -> str | None:
        """Submit a job as a group of one if its wildcards are too long for a folder's name.

        SLURM's plugin names a log's folder after a job's wildcards, and after a group's name.
        """
        job, too_long = self._job(wildcards), len("_".join(wildcards).encode()) > _LONGEST_NAME
        return job.stage if too_long and not cluster.is_short(job, self._jobs.plan) else None
