"""A user's files: which they are, what they are called, and their hashes.

A result records those that went into it, and is stale once one of them differs. A file is named
relative to a folder that is searched, so that a copy of a study stays current.
"""

import os
import site
import sys
import sysconfig
from collections.abc import Collection, Iterable, Mapping
from itertools import pairwise
from pathlib import Path

import platformdirs

from .. import PACKAGE
from ..store import fingerprint

Hashes = dict[str, str]
MIXED = "mixed"  # in place of a hash, for a file that was read in two versions

FOLDERS: list[Path] = []  # where a user's files lie: beside the configs, and the working folder
_SYSTEM = {
    *map(Path, ("/dev", "/etc", "/proc", "/sys", "/usr", sys.prefix, sys.base_prefix)),
    Path(sysconfig.get_path("stdlib")),
    *map(platformdirs.user_cache_path, ("langevin-averaging", "matplotlib")),
}
_KERNEL_CACHE = (".nbc", ".nbi")


def search_in(folders: Iterable[Path]) -> None:
    """Let users' modules be imported from these folders, after all installed ones."""
    FOLDERS[:] = dict.fromkeys([*folders, Path.cwd()])
    sys.path += [str(folder) for folder in FOLDERS if str(folder) not in sys.path]


def is_users(path: Path, packages: Collection[str]) -> bool:
    """Tell a user's file from one of the system, or of an installed package that is not theirs."""
    if path.is_relative_to(PACKAGE) or path.suffix in _KERNEL_CACHE:
        return False
    for outer, inner in pairwise(path.parts):
        if outer in ("site-packages", "dist-packages"):
            return inner.split(".")[0] in packages
    # The innermost folder decides, since a study may hold its environment, or be it.
    owner = next((each for each in path.parents if each in FOLDERS or each in _SYSTEM), None)
    return owner is None or owner in FOLDERS


def name_of(path: Path) -> str:
    roots = [root for root in _roots() if path.is_relative_to(root)] or FOLDERS
    return min((os.path.relpath(path, root) for root in roots), key=len)


def hash_now(name: str) -> str:
    """Hash all that a name can stand for, so that a file which hides another counts too."""
    found = filter(os.path.exists, (root / name for root in _roots()))
    return "+".join(dict.fromkeys(map(_hash_file_or_folder, found)))


def unchanged(hashes: Mapping[str, str]) -> bool:
    return all(hash_now(name) == value for name, value in hashes.items())


def joined(lists: Iterable[Mapping[str, str]]) -> Hashes:
    result: Hashes = {}
    for name, value in sorted(pair for hashes in lists for pair in hashes.items()):
        result[name] = value if result.get(name, value) == value else MIXED
    return result


def _hash_file_or_folder(path: Path) -> str:
    if not path.is_dir():
        return fingerprint.of_file(path) if path.is_file() else ""
    entries = sorted(path.iterdir())
    return fingerprint.digest(f"{each.name!a} {_hash_file_or_folder(each)}" for each in entries)


def _roots() -> list[Path]:
    """Return the folders that names are relative to. They are the same in Snakemake and a job."""
    listed = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    installed = [*listed, *site.getsitepackages(), site.getusersitepackages()]
    return [*FOLDERS, *(Path(folder).absolute() for folder in installed)]
