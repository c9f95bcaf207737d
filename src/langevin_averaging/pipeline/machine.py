"""The memory that local jobs share. profiles/default asks for it."""

import argparse
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import yaml

from ..cost import GB
from .costs import MEMORY_MARGIN

_SNAKEMAKE_GB = 0.3  # what Snakemake itself takes of the memory


def memory_gb() -> float:
    """Return the least of the machine's memory, a SLURM allocation's and a container's."""
    host = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([host, *_allocation_bytes(), *cgroup_bytes()]) / GB


def job_memory_gb() -> float:
    return max(memory_gb() - _SNAKEMAKE_GB, 0.0)


def _allocation_bytes() -> Iterator[int]:
    """SLURM counts in MiB, and 0 stands for a whole node."""
    per_node, per_core, cores = (
        int(os.environ.get(f"SLURM_{name}") or 0)
        for name in ("MEM_PER_NODE", "MEM_PER_CPU", "CPUS_ON_NODE")
    )
    return (2**20 * size for size in (per_node, per_core * cores) if size)


def cgroup_bytes(root: Path = Path("/")) -> Iterator[int]:
    """Yield the limit of this process's control group and of each above it, in version 1 or 2."""
    listing, groups = root / "proc/self/cgroup", root / "sys/fs/cgroup"
    text = listing.read_text() if listing.exists() else ""
    for controller, path in re.findall(r"^\d+:(memory|):/(.*)$", text, re.MULTILINE):
        name = "memory.limit_in_bytes" if controller else "memory.max"
        for folder in (Path(path), *Path(path).parents):
            with suppress(OSError, ValueError):  # absent, or 'max'
                yield int((groups / controller / folder / name).read_text())


@cache  # the profile asks first, while the command line's relative paths still hold
def is_local() -> bool:
    """Tell that no job goes elsewhere. Snakemake itself says so only after reading the rules."""
    parser = argparse.ArgumentParser(add_help=False)
    parser.add_argument("--executor", "-e")
    parser.add_argument("--profile", default=os.environ.get("SNAKEMAKE_PROFILE", "none"))
    parser.add_argument("--workflow-profile", default="default")
    parser.add_argument("--snakefile", "-s", type=Path, default="Snakefile")
    given, _ = parser.parse_known_args()
    # The workflow's own profile, where Snakemake looks for it.
    folders = (Path(), Path("profiles"), given.snakefile.parent / "profiles")
    places = [folder / given.workflow_profile for folder in folders]
    files = [file for place in places for file in (place, place / "config.yaml") if file.is_file()]
    profile = (yaml.safe_load(files[0].read_bytes()) if files else None) or {}
    return (given.executor or profile.get("executor", "local"), given.profile) == ("local", "none")


def local_resources() -> dict[str, int] | None:
    """Return Snakemake's `resources`, or None if jobs may go elsewhere.

    Snakemake lowers a job's request to the budget, which on a cluster would get the job killed.
    """
    return {"mem_mb": int(1000 * job_memory_gb() * MEMORY_MARGIN) + 1} if is_local() else None
