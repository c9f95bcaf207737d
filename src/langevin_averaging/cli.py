"""The `langevin-averaging` command. It sets up and previews; Snakemake runs."""

import argparse
import itertools
import os
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from . import __version__
from .errors import ConfigError

_USERS_FILES = ("config.yaml", "configs", "examples", "my_rules.smk")  # an upgrade leaves these
_PROJECT_FILES = ("Snakefile", "profiles", "workflow", *_USERS_FILES)


def project_folder() -> Path:
    """Return the folder with the workflow: in a wheel, or an editable install's checkout."""
    packaged = Path(__file__).with_name("project")
    return packaged if packaged.is_dir() else Path(__file__).parents[2]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="langevin-averaging", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a working folder with the workflow and configs")
    init.add_argument("directory", type=Path, metavar="DIR", nargs="?", default=Path())
    init.add_argument(
        "--upgrade", action="store_true", help="replace an older workflow, keeping it as *.old"
    )
    plan = commands.add_parser(
        "plan", help="preview a config's jobs, time, memory and disk", allow_abbrev=False
    )
    plan.add_argument("--configfile", type=Path, nargs="+", help="by default config.yaml")
    plan.add_argument(
        "-C", "--config", nargs="*", default=[], metavar="KEY=VALUE", help="as for snakemake"
    )
    plan.add_argument("-d", "--directory", type=Path, metavar="DIR", help="as for snakemake")
    options = parser.parse_args(arguments)
    try:
        if options.command == "init":
            _init(options.directory, options.upgrade)
        else:
            _plan(options.configfile, _overrides(options.config), options.directory)
    except ConfigError as error:
        print(f"Error in the config: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


def _init(directory: Path, upgrade: bool) -> None:
    source = project_folder()
    files = [
        file.relative_to(source)
        for name in _PROJECT_FILES
        for file in [source / name, *sorted((source / name).rglob("*"))]
        if file.is_file() and "__pycache__" not in file.parts
    ]
    missing = [file for file in files if not (directory / file).exists()]
    differing = [
        file
        for file in files
        if file not in missing and (directory / file).read_bytes() != (source / file).read_bytes()
    ]
    if differing and not upgrade:
        raise FileExistsError(
            f"{directory / differing[0]} exists and differs, so nothing was written. "
            "Choose another folder, or add --upgrade."
        )
    for file in differing:
        if file.parts[0] not in _USERS_FILES:
            names = (directory / f"{file}{'.old' * times}" for times in itertools.count(1))
            kept = (directory / file).rename(next(name for name in names if not name.exists()))
            print(f"{file} is replaced. Any edits of yours are in {kept}")
            if file.name == "Snakefile":
                print("Move any rules of your own to my_rules.smk, which is never replaced.")
            missing.append(file)
    for file in missing:
        (directory / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source / file, directory / file)
    print(f"{directory.absolute()} is up to date (files written: {len(missing)}). In it, try:")
    print("  snakemake --cores 2 --configfile configs/quick.yaml")


def _overrides(entries: list[str]) -> dict[str, Any]:
    """Read --config with Snakemake's own parser, so that the two cannot disagree."""
    if not entries:
        return {}  # Snakemake is slow to import
    from snakemake.cli import parse_config

    from .config.reading import merge

    overrides: dict[str, Any] = {}
    for entry in entries:
        try:
            parsed = parse_config([entry])
        except ValueError:
            raise ConfigError(
                f"--config {entry!r} must be KEY=VALUE with a top-level key, "
                "as in 'experiments={algorithm1: {seeds: 4}}'"
            ) from None
        # Snakemake keeps a value that is not YAML as text.
        if any(isinstance(value, str) and "{" in value for value in parsed.values()):
            raise ConfigError(f"--config {entry!r} is not valid YAML: check its brackets")
        overrides = merge(overrides, parsed)
    return overrides


def _plan(
    config_files: list[Path] | None, overrides: dict[str, Any], directory: Path | None
) -> None:
    from .pipeline.plan import Plan
    from .pipeline.preview import preview
    from .pipeline.session import default_config

    start, files = Path.cwd(), [file.absolute() for file in config_files or []]
    # A folder that does not exist yet holds no results, and a preview should not create it.
    with tempfile.TemporaryDirectory() as empty:
        os.chdir(start if directory is None else directory if directory.is_dir() else empty)
        try:
            print(preview(Plan.from_files(files or [default_config(start)], overrides)))
        finally:
            os.chdir(start)
