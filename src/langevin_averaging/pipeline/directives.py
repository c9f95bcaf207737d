"""The functions of wildcards that a rule's directives take."""

from collections.abc import Callable
from functools import cache
from typing import Any

from snakemake.io import ancient

from . import cluster, costs
from .jobs import Job, Jobs
from .stale import StaleMark


class Directives:
    """Those of one rule, all from one method of `Jobs`.

    Args:
        package_bytes: their hash when the jobs were planned.
        mark: None on a cluster's node, where nothing is decided.
        submitted: whether jobs may share their memory with the Snakemake that starts them.
    """

    def __init__(
        self,
        jobs: Jobs,
        rule: str,
        package_bytes: str = "",
        mark: StaleMark | None = None,
        submitted: bool = False,
    ) -> None:
        self._describe = cache(lambda **wildcards: jobs.remember(getattr(jobs, rule)(**wildcards)))
        self._jobs, self._bytes, self._mark = jobs, package_bytes, mark
        self._extra_mb = cluster.SNAKEMAKE_MB if submitted else 0

    def _job(self, wildcards: Any) -> Job:
        return self._describe(**dict(wildcards.items()))

    def argument(self, name: str) -> Callable[[Any], Any]:
        return lambda wildcards: self._job(wildcards).arguments[name]

    def code(self, wildcards: Any) -> str:
        """Return `--code`, by which a job tells whether its code is still what was planned."""
        return "-".join([*self._job(wildcards).code, self._bytes])

    def data(self, pattern: str) -> Callable[[Any], Any]:
        """Return a run's input, marked `ancient` where lost time stamps would rerun the run.

        The mark is no default: if the data's job does run, Snakemake skips all that is behind it.
        """

        def path(wildcards: Any) -> Any:
            spared = self._mark and self._jobs.freshness.only_older_than_data(self._job(wildcards))
            return (ancient if spared else str)(pattern.format(**wildcards))

        return path

    def if_stale(self, wildcards: Any) -> list[str]:
        if not self._mark:
            return []
        self.code(wildcards)  # fixes the code now, before any job waits in a queue
        return self._mark.inputs(self._job(wildcards))

    def if_short(self, wildcards: Any) -> list[str]:
        """Give a long job an input that no rule makes, which leaves it to another rule."""
        return [] if cluster.is_short(self._job(wildcards), self._jobs.plan) else ["<not short>"]

    def priority(self, wildcards: Any) -> int:
        return self._job(wildcards).priority

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Return the memory to declare. It doubles with each retry, as the run time does."""
        return costs.declared_mb(self._job(wildcards).cost) * 2 ** (attempt - 1) + self._extra_mb

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return costs.declared_minutes(self._job(wildcards).cost) * 2 ** (attempt - 1)
