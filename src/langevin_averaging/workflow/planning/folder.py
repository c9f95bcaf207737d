"""A user's working folder, as `langevin-averaging init` writes it. The rules are not part of it."""

import itertools
import shutil
from pathlib import Path

from .. import PROJECT

_USERS_FILES = ("config.yaml", "configs", "examples", "my_rules.smk")  # an upgrade leaves these
_OUR_FILES = ("Snakefile", "profiles")


def init_folder(folder: Path, upgrade: bool) -> None:
    files = _files_in(*_OUR_FILES, *_USERS_FILES)
    missing = [file for file in files if not (folder / file).exists()]
    differing = [
        file
        for file in files
        if file not in missing and (folder / file).read_bytes() != (PROJECT / file).read_bytes()
    ]
    if differing and not upgrade:
        raise FileExistsError(
            f"{folder / differing[0]} exists and differs, so nothing was written. "
            "Choose another folder, or add --upgrade."
        )
    replaced = [file for file in differing if file.parts[0] in _OUR_FILES]
    for file in replaced:
        kept = (folder / file).rename(_unused_name(folder / file))
        print(f"{file} is replaced. Any edits of yours are in {kept}")
        if file.name == "Snakefile":
            print("Move any rules of your own to my_rules.smk, which is never replaced.")
    written = missing + replaced
    for file in written:
        (folder / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(PROJECT / file, folder / file)
    print(f"{folder.absolute()} is up to date (files written: {len(written)}). In it, try:")
    print("  snakemake --cores 2 --configfile configs/quick.yaml")


def _files_in(*names: str) -> list[Path]:
    return [
        file.relative_to(PROJECT)
        for name in names
        for file in [PROJECT / name, *sorted((PROJECT / name).rglob("*"))]
        if file.is_file() and "__pycache__" not in file.parts
    ]


def _unused_name(path: Path) -> Path:
    names = (path.with_name(path.name + ".old" * times) for times in itertools.count(1))
    return next(name for name in names if not name.exists())
