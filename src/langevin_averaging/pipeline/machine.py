"""The memory that local jobs share. profiles/default asks for it."""

import argparse
import os

from ..cost import GB
from .costs import MEMORY_MARGIN


def memory_gb() -> float:
    return os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / GB


def local_resources() -> dict[str, int] | None:
    """Return Snakemake's `resources` for this command line, or None if jobs may go elsewhere.

    Snakemake lowers a job's request to the budget, which on a cluster would get the job killed.
    """
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--executor", "-e", default="local")
    parser.add_argument("--profile", default=os.environ.get("SNAKEMAKE_PROFILE", "none"))
    given, _ = parser.parse_known_args()
    if (given.executor, given.profile) != ("local", "none"):
        return None
    return {"mem_mb": int(1000 * memory_gb() * MEMORY_MARGIN) + 1}
