"""The functions of wildcards that a rule's directives take."""

from collections.abc import Callable
from functools import cache
from typing import Any

from . import costs
from .jobs import Job


class Directives:
    """Those of one rule, all from one method of `Jobs`."""

    def __init__(self, describe: Callable[..., Job]) -> None:
        self._describe = cache(describe)

    def _job(self, wildcards: Any) -> Job:
        return self._describe(**dict(wildcards.items()))

    def argument(self, name: str) -> Callable[[Any], Any]:
        return lambda wildcards: self._job(wildcards).arguments[name]

    def code(self, wildcards: Any) -> str:
        return self._job(wildcards).code

    def stamp(self, wildcards: Any) -> str:
        return self._job(wildcards).stamp

    def priority(self, wildcards: Any) -> int:
        return self._job(wildcards).priority

    def mem_mb(self, wildcards: Any, attempt: int) -> int:
        """Return the memory to declare. It doubles with each retry, as the run time does."""
        return costs.declared_mb(self._job(wildcards).cost) * 2 ** (attempt - 1)

    def runtime(self, wildcards: Any, attempt: int) -> int:
        return costs.declared_minutes(self._job(wildcards).cost) * 2 ** (attempt - 1)
