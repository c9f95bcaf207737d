"""The functions of wildcards that a rule's directives take."""

from collections.abc import Callable
from functools import cache
from typing import Any

from snakemake.io import ancient

from ..store import records
from . import cluster, costs
from .jobs import Job, Jobs

_LONGEST_NAME = 255  # bytes


class Directives:
    """Those of one rule.

    Args:
        job_of: gives the job that has these wildcards.
        triggers_of: gives the inputs that make a job run again if it is stale.
        submitted: whether jobs may share their memory with the Snakemake that starts them.
    """

    def __init__(
        self,
        jobs: Jobs,
        job_of: Callable[[dict[str, str]], Job],
        triggers_of: Callable[[Job], dict[str, Any]],
        submitted: bool = False,
    ) -> None:
        self._jobs, self._triggers_of = jobs, triggers_of
        self._job_of = cache(lambda **wildcards: job_of(wildcards))
        self._extra_mb = cluster.SNAKEMAKE_MB if submitted else 0

    def _job(self, wildcards: Any) -> Job:
        return self._job_of(**dict(wildcards.items()))

    def triggers(self, wildcards: Any) -> dict[str, Any]:
        return self._triggers_of(self._job(wildcards))

    def input(self, name: str) -> Callable[[Any], str | list[str]]:
        """Return an input that no one pattern can spell."""
        return lambda wildcards: self._job(wildcards).inputs[name]

    def seeds(self, wildcards: Any) -> list[int]:
        return list(self._job(wildcards).parameters["cell"]["seeds"])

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

    def if_short(self, wildcards: Any) -> dict[str, Any]:
        """Return a short job's inputs. A long one gets one that no rule makes, and another rule."""
        job = self._job(wildcards)
        if not cluster.is_short(job, self._jobs.plan):
            return {"short": "<not short>"}
        data = {"data": ancient(job.inputs["data"])} if "data" in job.inputs else {}
        return {**job.inputs, **data, **self.triggers(wildcards)}

    def group(self, wildcards: Any) -> str | None:
        """Submit a job as a group of one if its wildcards are too long for a folder's name.

        SLURM's plugin names a log's folder after a job's wildcards, and after a group's name.
        """
        job, too_long = self._job(wildcards), len("_".join(wildcards).encode()) > _LONGEST_NAME
        return job.stage if too_long and not cluster.is_short(job, self._jobs.plan) else None
