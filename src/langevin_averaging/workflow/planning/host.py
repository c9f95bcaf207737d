"""All that changes Snakemake's own objects, where it has no directive for what we need.

pyproject.toml therefore allows only the versions of Snakemake that are tested.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from ..store import storage
from . import cluster, machine

_LOGIN_JOBS = "login_jobs"  # a resource, since Snakemake takes --local-cores and never applies it
_FROZEN_CONFIG = Path(".snakemake/planned-config.yaml")


class Hook:
    """Our `onstart` or `onsuccess`, beside a lab's. Snakemake keeps only the last that is set."""

    def __init__(self, workflow: Any, name: str, ours: Callable[[], None]) -> None:
        self._workflow, self._name, self._ours = workflow, name, ours
        self._labs: Any = None

    def attach(self) -> None:
        """Take the place of the hook that is set, and call that too."""
        current = self._workflow.globals.get(self._name)
        if current is None or current.func is not self:
            self._labs = current
            getattr(self._workflow, self._name)(self)

    def __call__(self, log: Any) -> None:
        self._ours()
        if self._labs:
            self._labs(log=log)


def leave_staleness_to_records(workflow: Any) -> None:
    """Let Snakemake hold params, inputs and code against .snakemake/ for a lab's rules alone.

    Its `rerun-triggers` are the same for all rules. Ours would rerun under `keep_runs`, and again
    after each job that had a trigger among its inputs.
    """

    def unless_ours(has_changed: Callable[..., Any], job: Any, file: Any = None) -> Any:
        return [] if "{LANGEVIN_STAGE}" in (job.rule.shellcmd or "") else has_changed(job, file)

    for name in ("params_changed", "input_changed", "code_changed"):
        has_changed = getattr(workflow.persistence, name)
        setattr(workflow.persistence, name, partial(unless_ours, has_changed))


def limit_memory(workflow: Any) -> None:
    """Keep local jobs within the machine's memory, unless `--resources` gives a limit."""
    if "mem_mb" not in workflow.global_resources:
        workflow.register_resource("mem_mb", machine.budget_mb())


def count_login_jobs(workflow: Any) -> None:
    local_cores = workflow.resource_settings.local_cores or cluster.LOGIN_CORES
    workflow.register_resource(_LOGIN_JOBS, local_cores)


def prepare_submission(workflow: Any) -> None:
    """Limit the jobs on the login node, and hand submitted ones a copy of `--configfile`.

    A node's Snakemake parses that file before any rule, and it may be half edited by then.
    """
    for rule in filter(workflow.is_local, workflow.rules):
        rule.resources[_LOGIN_JOBS] = 1
    settings = workflow.config_settings
    with storage.atomic(_FROZEN_CONFIG) as file:
        file.write(yaml.safe_dump(settings.overwrite_config, sort_keys=False).encode())
    settings.configfiles = [_FROZEN_CONFIG.absolute()]


def set_group(workflow: Any, rule: str, group: Callable[..., str | None]) -> None:
    """Give a rule a `group` that the rules which were derived from it do not inherit."""
    workflow.get_rule(rule).group = group
