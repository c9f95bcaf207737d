"""What the rules ask for: the config, each rule's jobs, and what happens before and after them."""

import fcntl
import os
import shlex
import sys
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any

from snakemake.logging import logger

from ...helpers.errors import ConfigError
from ...plots.captions import CAPTIONS
from ...plots.kinds import DAGGER, KINDS
from ...plots.markup import escape
from ..own import files
from ..store import records
from . import closing, host, machine, snapshot, wildcards
from .directives import Directives
from .jobs import Jobs
from .plan import Plan, default_config
from .triggers import Triggers

# Jobs run under the Python that runs Snakemake, whatever the PATH is. It gets its arguments in a
# file, since a table may have more inputs than a program can be given, but a shell function can.
_PYTHON = shlex.join([sys.executable, "-P", "-m", "langevin_averaging.workflow.stages"])
STAGE_COMMAND = rf"""stage() {{ exec {_PYTHON} @<(printf '%s\n' "$@"); }}; stage"""


class Session:
    """The state of one invocation of Snakemake.

    Args:
        config_file: our config, where the Snakefile's own `--configfile` and `--config` are a
            lab's and not ours.

    Attributes:
        job: gives the `Directives` of a rule, by its name.
        submits: whether jobs may go to a cluster.
        wildcards: their constraints. Each rule takes them, so that ours do not hold for a lab's
            rules, nor a lab's for ours.
    """

    def __init__(self, workflow: Any, config_file: str | Path | None = None) -> None:
        self._workflow = workflow
        if not workflow.is_main_process and snapshot.exists():
            self._jobs, self._abbreviations = snapshot.load()
        else:
            plan = self._read_config(config_file)
            self._jobs = Jobs.of_config(plan)
            self._abbreviations = wildcards.Abbreviations(cell for _, cell in plan.all_cells())
        self.plan = self._jobs.plan
        self.job = cache(self._directives)
        self.wildcards = wildcards.constraints(self.plan)
        # The executor is unknown until the rules are read. But every remote one needs --jobs.
        self.submits = workflow.is_main_process and workflow.nodes is not None
        if self.submits:
            host.count_login_jobs(workflow)
        self._hooks = [
            host.Hook(workflow, "onstart", self.start),
            host.Hook(workflow, "onsuccess", self._warn),
        ]
        for hook in self._hooks:
            hook.attach()

    def tables(self, wildcards: Any) -> list[str]:
        return self.plan.table_names(wildcards.experiment)

    def is_tuned(self, wildcards: Any) -> bool:
        return wildcards.experiment in self.plan.scans

    def group_long_names(self, *rules: str) -> None:
        for rule in rules:
            host.set_group(self._workflow, rule, self.job(rule).group)

    # The report's captions, as reStructuredText.

    def caption_of_experiment(self, wildcards: Any) -> str:
        experiment = self.plan.config.experiments[wildcards.experiment]
        entries = [entry for listed in experiment.methods.values() for entry in listed]
        counts = sorted({len(entry.seeds or experiment.seeds) for entry in entries})
        kind = KINDS[self.plan.figure_kind(wildcards.experiment)]
        seeds = f"Seeds: {' or '.join(map(str, counts))}."
        return escape(f"{experiment.caption.strip()} {kind} {seeds} {DAGGER}")

    def caption_of_study(self, wildcards: Any) -> str:
        return escape(f"{CAPTIONS[wildcards.study]} {DAGGER}")

    def caption_of_kind(self, kind: str) -> str:
        return escape(f"{KINDS[kind]} {DAGGER}")

    @cached_property
    def _triggers(self) -> Triggers:
        """It is first needed once all Snakefiles are read, so their `workdir` and hooks are set."""
        workflow = self._workflow
        files.search_in(self.plan.folders)
        if workflow.is_main_process:
            for hook in self._hooks:
                hook.attach()
            host.leave_staleness_to_records(workflow)
            # Not on a cluster: Snakemake lowers a job's request to the limit, which would kill it.
            if workflow.local_exec and not (self.submits and workflow.dryrun):
                host.limit_memory(workflow)
        return Triggers(self._jobs, self._has_rule, decides=workflow.is_main_process)

    def start(self) -> None:
        """Claim the working folder, and prepare for jobs here or on a cluster."""
        self._lock()
        self._triggers.make_old()
        snapshot.save(self._jobs, self._abbreviations)
        asked = self._workflow.dag_settings
        if asked.forceall or asked.forcerun or asked.forcetargets:
            os.environ[records.FORCED] = "1"
        if self._workflow.local_exec:
            memory = machine.job_memory_gb()
            try:
                self.plan.check_memory(
                    memory, f"jobs have {memory:.3g} GB here: use a cluster, or a larger allocation"
                )
            except ConfigError as error:
                sys.exit(f"Error in the config: {error}")
        else:
            host.prepare_submission(self._workflow)

    def _warn(self) -> None:
        if warnings := closing.warnings(self._jobs):
            logger.warning("\n".join(warnings))

    def _read_config(self, config_file: str | Path | None) -> Plan:
        workflow, project = self._workflow, Path(self._workflow.basedir)
        try:
            if config_file:
                return Plan.from_files([project / config_file])
            # Snakemake would merge --configfile into the default config, so it is given none.
            given = workflow.overwrite_configfiles or [default_config(project)]
            return Plan.from_files(given, workflow.config_settings.config)
        except ConfigError as error:
            sys.exit(f"Error in the config: {error}")

    def _directives(self, rule: str) -> Directives:
        job_of = partial(wildcards.job_of, rule, jobs=self._jobs, abbreviations=self._abbreviations)
        return Directives(self._jobs, job_of, lambda job: self._triggers.of(job), self.submits)

    def _has_rule(self, path: str) -> bool:
        return any(rule.is_producer(path) for rule in self._workflow.rules)

    def _lock(self) -> None:
        """Hold a lock that ends with the process. Snakemake's own outlives a SIGKILL."""
        Path(".snakemake").mkdir(exist_ok=True)
        self._lock_file = Path(".snakemake/running").open("w")  # noqa: SIM115
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            sys.exit(f"Another snakemake is running in {Path.cwd()}: wait for it, or use -d DIR.")
        except OSError as error:
            print(
                f"Warning: {Path.cwd()} cannot be locked ({error.strerror}). "
                "Make sure that no other snakemake runs in it.",
                file=sys.stderr,
            )
