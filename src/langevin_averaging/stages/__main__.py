"""Run one job: python -m langevin_averaging.stages STAGE --help lists its arguments.

They are the parameters of that stage's function, and those of type Path are its inputs. An argument
@FILE stands for the lines of FILE, which is how a rule passes a long list.
"""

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
import warnings
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import get_args, get_origin

from ..errors import CacheError, ConfigError, MethodError
from ..keys import as_list
from ..own import files
from ..threads import one_thread
from .origin import Origin

logger = logging.getLogger("langevin_averaging")
# The function of each stage has its name. Its module is imported only for a job that needs it.
_MODULES = {
    "data": ["data", "truth", "own_truth"],
    "runs": ["dynamics", "direct"],
    "estimate": ["estimate"],
    "metrics": ["metrics"],
    "blocks": ["pilot", "block"],
    "tables": ["tables", "thresholds", "combine"],
    "coefficients": ["coefficients"],
    "figures": ["figure", "study_figure"],
    "claims": ["study", "claims"],
    "summary": ["summary"],
}


def main(arguments: list[str]) -> int:
    # Every job has one thread. Snakemake does not tell Numba or Arrow, nor a job run by hand.
    for name in ("OMP", "OPENBLAS", "MKL", "NUMBA", "ARROW_IO"):
        os.environ[f"{name}_NUM_THREADS"] = "1"
    started = time.perf_counter()
    name, *words = [word for argument in arguments or [""] for word in _expand(argument)]
    if not (module := next((each for each in _MODULES if name in _MODULES[each]), None)):
        sys.exit(__doc__)
    stage = getattr(import_module(f"{__package__}.{module}"), name)
    options = vars(_parser(name, stage).parse_args(words))
    log = options.pop("log")
    files.search_in(options.pop("folders"))
    values = [item for value in options.values() for item in as_list(value or None)]
    inputs, outputs = [v for v in values if isinstance(v, Path)], as_list(options["output"])
    files.WATCH.ours = {path.absolute() for path in inputs}
    try:
        _start_log(log)
        logger.debug(shlex.join([sys.executable, "-P", "-m", __package__, name, *words]))
        with one_thread(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: logger.warning(f"Warning: {message}")
            stage(Origin(name, inputs, options.pop("code")), **options)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        # After an OSError the log may be unwritable too, so that one always reaches stderr.
        level = logging.CRITICAL if isinstance(error, OSError) else logging.ERROR
        logger.log(level, _explain(error, outputs[0]))
        return 1
    logger.debug(
        f"seconds={time.perf_counter() - started:.3f} cpu_seconds={time.process_time():.3f} "
        f"peak_mb={_peak_mb():.0f}"
    )
    return 0


def _expand(argument: str) -> list[str]:
    if not argument.startswith("@"):
        return [argument]
    return [line for line in Path(argument[1:]).read_text("utf-8").split("\n") if line]


def _parser(name: str, stage: Callable[..., None]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog=name, description=stage.__doc__)
    parser.add_argument("--log", type=Path)
    parser.add_argument("--folders", type=Path, nargs="*", default=[], help="of users' files")
    parser.add_argument("--code", default="", help="the hash of the code that was planned")
    for parameter in list(inspect.signature(stage).parameters.values())[1:]:
        many = get_origin(parameter.annotation) is not None
        parser.add_argument(
            f"--{parameter.name.replace('_', '-')}",
            type=get_args(parameter.annotation)[0] if many else parameter.annotation,
            nargs="*" if many else None,
            required=parameter.default is parameter.empty,
            default=parameter.default,
        )
    return parser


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
