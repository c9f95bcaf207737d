"""Run one job: a stage on its files. The rest of its `Task` comes as JSON on standard input."""

import argparse
import errno
import gc
import inspect
import logging
import os
import shlex
import sys
import time
import traceback
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from ...helpers.errors import CacheError, ConfigError, MethodError
from ...helpers.threads import one_thread
from ...helpers.warning_hooks import first_of_its_cause, shown_if
from ..own import files
from ..own.watch import WATCH
from ..store.cells import Cell
from ..store.task import Task
from .writer import Writer

logger = logging.getLogger("langevin_averaging")
# The function of each stage has its name. Its module is imported only for a job that needs it.
_MODULES = {
    "stages.data": ["data", "truth", "own_truth"],
    "stages.runs": ["run"],
    "stages.estimate": ["estimate"],
    "stages.metrics": ["metrics"],
    "stages.blocks": ["pilot", "block"],
    "stages.coefficients": ["coefficients"],
    "stages.studies": ["study"],
    "reports.tables": ["tuning", "tables", "thresholds", "combine"],
    "reports.figures": ["figure", "study_figure"],
    "reports.claims": ["claims"],
    "reports.summary": ["summary"],
}
# The stages' parameters that are files.
_INPUTS = (
    *("data", "runs", "estimates", "truth", "truths", "rungs", "metrics", "scan", "thresholds"),
    *("exponents", "tables", "studies", "rows", "claims", "figures"),
)


def main(arguments: list[str]) -> int:
    # Every job has one thread. Snakemake does not tell Numba or Arrow, nor a job run by hand.
    for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "ARROW_IO"):
        os.environ[f"{name}_NUM_THREADS"] = "1"
    started = time.perf_counter()
    options = _parser().parse_args(arguments)
    inputs = {name: given for name in _INPUTS if (given := getattr(options, name)) is not None}
    task = Task.from_json(text := sys.stdin.read().strip(), inputs)
    try:
        _start_log(options.log)
        logger.debug(f"{_by_hand(options)} <<< {shlex.quote(text)}")
        _perform(_function(options.stage), task, options.output, options.code)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # After an OSError the log may be unwritable too, so that one always reaches stderr.
        level = logging.CRITICAL if isinstance(error, OSError) else logging.ERROR
        logger.log(level, _explain(error, options.output[0]))
        return 1
    logger.debug(
        f"seconds={time.perf_counter() - started:.3f} cpu_seconds={time.process_time():.3f} "
        f"peak_mb={_peak_mb():.0f}"
    )
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, fromfile_prefix_chars="@")
    parser.add_argument("stage", choices=[name for names in _MODULES.values() for name in names])
    for name in _INPUTS:
        parser.add_argument(f"--{name}", nargs="*", metavar="FILE")
    parser.add_argument("--output", nargs="+", required=True)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--code", help="the hash of the code that was planned")
    return parser


def _by_hand(options: argparse.Namespace) -> str:
    words = [sys.executable, "-P", "-m", __package__, options.stage]
    for name, given in vars(options).items():
        if name != "stage" and given is not None:
            words += [f"--{name}", *(given if isinstance(given, list) else [str(given)])]
    return shlex.join(words)


def _perform(
    stage: Callable[..., None], task: Task, outputs: list[str], planned: str | None
) -> None:
    inputs = list(map(Path, task.input_files))
    files.search_in(map(Path, task.folders))
    WATCH.ours = {path.absolute() for path in inputs}
    writer = Writer(task.stage, task.parameters, outputs, inputs, planned or "", task.declared)
    writer.require_same_code("was planned")
    is_first = first_of_its_cause()

    def log(warning: Warning) -> None:
        if is_first(warning):
            logger.warning(f"Warning: {warning}")

    with one_thread(), shown_if(log):
        stage(writer, **_arguments(task, stage))


def _function(name: str) -> Callable[..., None]:
    module = next(module for module, names in _MODULES.items() if name in names)
    return getattr(import_module(f"..{module}", __package__), name)


def _arguments(task: Task, stage: Callable[..., None]) -> dict[str, Any]:
    """Return those of the task's values that a stage names. It need not use all that it records."""
    values = {**task.parameters, **task.details}
    if "cell" in values:
        values["cell"] = Cell.from_record(values["cell"])
    wanted = inspect.signature(stage).parameters
    for name, given in task.inputs.items():
        paths = list(map(Path, given))
        values[name] = paths[0] if wanted[name].annotation is Path else paths
    return {name: values[name] for name in values.keys() & wanted}


def _start_log(log: Path | None) -> None:
    logger.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # a log that cannot be written must not bury the real error
    terminal = logging.StreamHandler()
    # `snakemake --logger progress` sets this, and itself shows what matters in the log.
    log_only = log and os.environ.get("LANGEVIN_AVERAGING_LOG_ONLY")
    terminal.setLevel(logging.CRITICAL if log_only else logging.INFO)
    logger.addHandler(terminal)
    if log:
        log.parent.mkdir(parents=True, exist_ok=True)
        logger.addHandler(logging.FileHandler(log, mode="w", encoding="utf-8"))


def _explain(error: Exception, output: str) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"Error: no room to write {output} ({error.strerror}). "
            "Free some space and run snakemake again: finished work is kept."
        )
    if isinstance(error, CacheError | ConfigError | MethodError):
        return f"Error: {error}"
    return traceback.format_exc()


def _peak_mb() -> float:
    """Return this process's peak memory. On Linux, getrusage would count Snakemake's too."""
    try:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e6
    except OSError:
        return float("nan")


if __name__ == "__main__":
    gc.set_threshold(100_000)  # at the usual 700, a short job spends a tenth of its time collecting
    status = main(sys.argv[1:])
    gc.freeze()  # collecting Numba's or pandas' objects at exit takes longer than many jobs
    sys.exit(status)
