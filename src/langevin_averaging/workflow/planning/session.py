"""What the rules ask for: the config, each rule's jobs, and what happens before and after them."""

import fcntl
import os
import shlex
import sys
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

from ...helpers.errors import ConfigError
from ...plots.captions import CAPTIONS
from ...plots.kinds import DAGGER, KINDS
from ...plots.markup import escape
from ..store import paths, records
from ..store.storage import load_table
from . import cluster, machine, snapshot, wildcards
from .directives import Directives, Reruns
from .freshness import Freshness
from .jobs import Jobs
from .plan import Plan

# Jobs run under the Python that runs Snakemake, whatever the PATH is.
_PROGRAM = shlex.join([sys.executable, "-P", "-m", "langevin_averaging.workflow.stages"])
_ARGUMENTS = "--output {output:q} --log {log:q} --code {params.code} <<< {params.task:q}"
_LOGIN_JOBS = "login_jobs"  # a resource, since Snakemake takes --local-cores and never applies it


def default_config(project: Path) -> Path:
    """Return the working folder's config.yaml, or else the one beside the Snakefile."""
    return Path("config.yaml") if Path("config.yaml").exists() else project / "config.yaml"


class Session:
    """The state of one invocation of Snakemake.

    Args:
        config_file: our config, where the Snakefile's own `--configfile` and `--config` are a
            lab's and not ours.

    Attributes:
        job: gives the `Directives` of a rule, by its name.
        submits: whether jobs go to a cluster.
        command: that of every rule.
        wildcards: their constraints. Each rule takes them, so that they do not hold for the rules
            of a Snakefile that includes ours.
    """

    def __init__(self, workflow: Any, config_file: str | Path | None = None) -> None:
        self._workflow = workflow
        if not workflow.is_main_process and snapshot.FILE.exists():
            self._jobs, self._abbreviations = snapshot.load()
        else:
            plan = self._read_config(config_file)
            self._jobs = Jobs.of_config(plan)
            self._abbreviations = wildcards.Abbreviations(cell for _, cell in plan.all_cells())
        self.plan = self._jobs.plan
        self._reruns = Reruns(self._jobs) if workflow.is_main_process else None
        # The executor is unknown until the rules are read. But every remote one needs --jobs,
        # and Snakemake takes that for --cores in a local run.
        self.submits = workflow.is_main_process and workflow.nodes is not None
        if workflow.is_main_process:
            self._register_resources()
        self.job = cache(self._directives)
        self.command = f"{_PROGRAM.replace('{', '{{').replace('}', '}}')} {_ARGUMENTS}"
        self.wildcards = wildcards.constraints(self.plan)
        self.other_dynamics = wildcards.other_dynamics()

    def start(self) -> None:
        """Claim the working folder, and prepare for jobs here or on a cluster."""
        self._lock()
        if self._reruns:
            self._reruns.trigger.make_old()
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
            snapshot.freeze_config(self._workflow.config_settings)
            for rule in filter(self._workflow.is_local, self._workflow.rules):
                rule.resources[_LOGIN_JOBS] = 1

    def warnings(self) -> list[str]:
        """Name what a reader of the current tables must know, such as a censored threshold."""
        if not self.plan.names:
            return []
        from ...plots import findings  # pandas is slow to import

        # A phase diagram is meant to show where a method has no threshold.
        curves = [name for name in self.plan.ladders if self.plan.figure_kind(name) != "heat"]
        tables: dict[str, Callable[[Any], list[str]]] = {
            paths.table(name, "metrics"): findings.of_flagged for name in self.plan.names
        }
        tables |= {paths.table(name, "thresholds"): findings.of_thresholds for name in curves}
        tables |= {paths.table(name, "tuning"): findings.of_edges for name in self.plan.scans}
        judge = Freshness(self._jobs)  # the one of `Reruns` remembers the files as they were
        current = [file for file in tables if Path(file).exists() and not judge.pending([file])]
        return [line for file in current for line in tables[file](load_table(file).to_pandas())]

    def captions(self) -> dict[str, str]:
        """Return the report's text for each experiment and study, as reStructuredText."""
        if not self._workflow.is_main_process:
            return {}
        texts = {f"study:{study}": caption for study, caption in CAPTIONS.items()}
        texts |= {f"kind:{kind}": caption for kind, caption in KINDS.items()}
        for name, experiment in self.plan.config.experiments.items():
            entries = [entry for listed in experiment.methods.values() for entry in listed]
            counts = sorted({len(entry.seeds or experiment.seeds) for entry in entries})
            seeds = f"Seeds: {' or '.join(map(str, counts))}."
            kind = KINDS[self.plan.figure_kind(name)]
            texts[name] = f"{experiment.caption.strip()} {kind} {seeds}"
        return {name: escape(f"{text} {DAGGER}") for name, text in texts.items()}

    def _read_config(self, config_file: str | Path | None) -> Plan:
        workflow, project = self._workflow, Path(self._workflow.basedir)
        try:
            if config_file:
                return Plan.from_files([project / config_file])
            # Snakemake would merge --configfile into the default config, so it is given none.
            files = workflow.overwrite_configfiles or [default_config(project)]
            return Plan.from_files(files, workflow.config_settings.config)
        except ConfigError as error:
            sys.exit(f"Error in the config: {error}")

    def _register_resources(self) -> None:
        workflow = self._workflow
        if self.submits:
            local_cores = workflow.resource_settings.local_cores or cluster.LOGIN_CORES
            workflow.register_resource(_LOGIN_JOBS, local_cores)
        elif "mem_mb" not in workflow.global_resources:
            # Not on a cluster: Snakemake lowers a job's request to the budget, which would kill it.
            workflow.register_resource("mem_mb", machine.budget_mb())

    def _directives(self, rule: str) -> Directives:
        job_of = partial(wildcards.job_of, rule, jobs=self._jobs, abbreviations=self._abbreviations)
        return Directives(self._jobs, job_of, self._has_rule, self._reruns, self.submits)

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
