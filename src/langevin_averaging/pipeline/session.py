"""What the Snakefile does before any rule: read the config, and prepare the jobs' environment."""

import fcntl
import gc
import os
import re
import sys
from pathlib import Path
from typing import Any

from ..claims import STUDIES
from ..plots.captions import KINDS
from . import costs, paths
from .errors import ConfigError
from .jobs import Jobs
from .markup import escape
from .plan import GB, Plan

# The command does not name the interpreter: a changed command would rerun every job.
_PYTHON = "LANGEVIN_AVERAGING_PYTHON"
COMMAND = f'"${_PYTHON}" -P -m langevin_averaging.stages {{params.spec:q}} {{log:q}} {{output:q}}'


def machine_memory_gb() -> float:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / GB


def default_config(project: Path) -> Path:
    """Return the working folder's config.yaml, or else the one beside the Snakefile."""
    return Path("config.yaml") if Path("config.yaml").exists() else project / "config.yaml"


class Session:
    """The state of one Snakemake invocation."""

    def __init__(self, workflow: Any) -> None:
        # Snakemake would merge --configfile into the default config, so it is never given one.
        files = workflow.overwrite_configfiles or [default_config(Path(workflow.basedir))]
        self._workflow = workflow
        gc.set_threshold(50_000)  # a large graph of jobs is many objects and little garbage
        try:
            self.plan = Plan.from_files(files, workflow.config_settings.config)
        except ConfigError as error:
            _refuse(f"Error in the config: {error}")
        self.jobs = Jobs(self.plan)
        os.environ[_PYTHON] = sys.executable
        os.environ["LANGEVIN_AVERAGING_SAVE_SECONDS"] = str(self.plan.config.storage.save_seconds)
        claims = self.plan.config.claims
        self.claim_prefix = claims.prefix if claims else "claim"
        self.experiment_pattern = "|".join(map(re.escape, self.plan.cells)) or "(?!)"
        self.study_pattern = "|".join(self.jobs.study_files()) or "(?!)"

    def start(self) -> None:
        """Claim the working folder, and fit local scheduling to this machine."""
        self._lock()
        if self._workflow.local_exec:
            memory = machine_memory_gb()
            try:
                self.plan.check_memory(memory, f"this machine has {memory:.3g} GB: use a cluster")
            except ConfigError as error:
                _refuse(f"Error in the config: {error}")
            # The executor is not known when the Snakefile is read, and the scheduler exists by now.
            scheduler = self._workflow.scheduler
            for budget in (scheduler.global_resources, scheduler.resources):
                budget.setdefault("mem_mb", int(1000 * memory * costs.MEMORY_MARGIN) + 1)
            # Local jobs need no rate limit, and Snakemake's keeps a timer going for every job that
            # has ended. After a thousand jobs, those take a quarter of a core.
            scheduler.job_rate_limiter = None

    def targets(self, prefix: str = "") -> list[str]:
        """Return the files that the experiments whose names start with `prefix` end in."""
        names = [name for name in self.plan.cells if name.startswith(prefix)]
        tables = [table for name in names for table in self.plan.tables(name)]
        if not prefix:
            names += [f"{self.claim_prefix}_{study}" for study in self.jobs.study_files()]
            tables += [paths.ALL_METRICS, paths.ALL_EXPONENTS, paths.SUMMARY]
            tables += [paths.CLAIMS, *self.jobs.study_files().values()] * bool(
                self.jobs.study_files()
            )
        figures = [f"figures/{name}.{extension}" for name in names for extension in ("png", "pdf")]
        return [*figures, *tables, *self.jobs.stamps()]

    def study_figure(self, extension: str) -> str:
        return paths.FIGURE.format(name=f"{self.claim_prefix}_{{study}}", extension=extension)

    def captions(self) -> dict[str, str]:
        """Return the report's text for each experiment and study, as reStructuredText."""
        texts = {f"study:{study}": caption for study, caption in STUDIES.items()}
        for name, experiment in self.plan.config.experiments.items():
            texts[name] = f"{experiment.caption.strip()} {KINDS[self.plan.figure_kinds[name]]}"
        return {name: escape(text) for name, text in texts.items()}

    def _lock(self) -> None:
        """Hold a lock that ends with the process. Snakemake's own outlives a SIGKILL."""
        Path(".snakemake").mkdir(exist_ok=True)
        self._lock_file = Path(".snakemake/running").open("w")  # noqa: SIM115
        try:
            fcntl.flock(self._lock_file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            _refuse(f"Another snakemake is running in {Path.cwd()}: wait for it, or use -d DIR.")
        except OSError:
            pass  # some network file systems have no locks


def _refuse(message: str) -> None:
    """End with one message. Snakemake would wrap an exception in a traceback."""
    print(message, file=sys.stderr, flush=True)
    os._exit(1)
