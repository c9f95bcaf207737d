"""The functions of wildcards that a rule's directives take."""

from collections.abc import Callable
from functools import cache
from typing import Any

from snakemake.io import ancient

from ..store.fingerprint import package_bytes
from . import costs
from .jobs import Job, Jobs
from .stale import StaleMark

_PACKAGE_BYTES = package_bytes()


class Directives:
    """Those of one rule, all from one method of `Jobs`."""

    def __init__(self, jobs: Jobs, rule: str, mark: StaleMark | None = None) -> None:
        self._describe = cache(lambda **wildcards: jobs.remember(getattr(jobs, rule)(**wildcards)))
        self._mark, self._freshness = mark, jobs.freshness

    def _job(self, wildcards: Any) -> Job:
        return self._describe(**dict(wildcards.items()))

    def argument(self, name: str) -> Callable[[Any], Any]:
        return lambda wildcards: self._job(wildcards).arguments[name]

    def code(self, wildcards: Any) -> str:
        """Return `--code`, by which a job tells whether its code is still what was planned."""
        return "-".join([*self._job(wildcards).code, _PACKAGE_BYTES])

    def data(self, pattern: str) -> Callable[[Any], Any]:
        """Return a run's input, marked `ancient` where lost time stamps would rerun the run.

        The mark is no default: if the data's job does run, Snakemake skips all that is behind it.
        """

        def path(wildcards: Any) -> Any:
            spared = self._mark and self._freshness.only_older_than_data(self._job(wildcards))
            return (ancient if spared else str)(pattern.format(**wildcards))

        return path

    def if_stale(self, wildcards: Any) -> list[str]:
        return self._mark.inputs(self._job(wildcards)) if self._mark else []

    def priority(self, wildcards: Any) -> int:
        return self._job(wildcards).priority

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Return the memory to declare. It doubles with each retry, as the run time does."""
        return costs.declared_mb(self._job(wildcards).cost) * 2 ** (attempt - 1)

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return costs.declared_minutes(self._job(wildcards).cost) * 2 ** (attempt - 1)
