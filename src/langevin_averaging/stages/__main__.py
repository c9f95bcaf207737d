"""Run one job: python -m langevin_averaging.stages SPEC LOG OUTPUT..."""

import errno
import gc
import json
import logging
import os
import sys
import time
import traceback
from importlib import import_module

from ..pipeline.errors import CacheError, MethodError

_THREAD_VARIABLES = ("OMP", "OPENBLAS", "MKL", "NUMBA", "ARROW_IO")


def main(spec_text: str, log: str, *outputs: str) -> int:
    # Every rule declares one thread. Snakemake does not tell Numba, nor a job run by hand.
    os.environ.update({f"{name}_NUM_THREADS": "1" for name in _THREAD_VARIABLES})
    gc.set_threshold(200_000)  # imports make many objects and no garbage
    spec, started = json.loads(spec_text), time.perf_counter()
    logger = logging.getLogger("langevin_averaging")
    logger.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # a log that cannot be written must not bury the real error
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    logger.addHandler(terminal)
    try:
        logger.addHandler(logging.FileHandler(log, mode="w", encoding="utf-8"))
        logger.debug(spec_text)
        stage = import_module(f"{__package__}.{spec['stage']}")
        imported = time.process_time()
        stage.main(spec, *outputs)
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            logger.error(
                f"Error: no room to write {outputs[0]} ({error.strerror}). "
                "Free some space and run snakemake again: finished work is kept."
            )
        else:
            logger.error(
                f"Error: {error}"
                if isinstance(error, CacheError | MethodError)
                else traceback.format_exc()
            )
        return 1
    logger.debug(
        f"seconds={time.perf_counter() - started:.3f} cpu_seconds={time.process_time():.3f} "
        f"import_seconds={imported:.3f} peak_mb={_peak_mb():.0f}"
    )
    return 0


def _peak_mb() -> float:
    """Return this process's peak memory. On Linux, getrusage would count Snakemake's too."""
    try:
        with open("/proc/self/status") as status:
            return next(int(line.split()[1]) for line in status if "VmHWM" in line) * 1024 / 1e6
    except OSError:
        return float("nan")


if __name__ == "__main__":
    code = main(*sys.argv[1:])
    sys.stdout.flush()
    # The outputs are closed and on disk, and unloading Numba or pandas takes longer than many jobs.
    os._exit(code)
