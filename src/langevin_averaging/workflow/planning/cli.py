"""The `langevin-averaging` command. It sets up and previews; Snakemake runs."""

import argparse
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

from ..._version import __version__
from ...helpers.errors import ConfigError
from .folder import init_folder


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="langevin-averaging", description=__doc__)
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True)
    init = commands.add_parser("init", help="write a working folder with a Snakefile and configs")
    init.add_argument("directory", type=Path, metavar="DIR", nargs="?", default=Path())
    init.add_argument(
        "--upgrade",
        action="store_true",
        help="replace the Snakefile and profiles, keeping *.old",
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
            init_folder(options.directory, options.upgrade)
        else:
            _plan(options.configfile, _overrides(options.config), options.directory)
    except ConfigError as error:
        print(f"Error in the config: {error}", file=sys.stderr)
        return 1
    except OSError as error:
        print(f"Error: {error}", file=sys.stderr)
        return 1
    return 0


def _overrides(entries: list[str]) -> dict[str, Any]:
    """Read --config with Snakemake's own parser, so that the two cannot disagree."""
    if not entries:
        return {}  # Snakemake is slow to import
    from snakemake.cli import parse_config

    from ..config.reading import merge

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
    from .plan import Plan, default_config
    from .preview import preview

    start, files = Path.cwd(), [file.absolute() for file in config_files or []]
    # A folder that does not exist yet holds no results, and a preview should not create it.
    with tempfile.TemporaryDirectory() as empty:
        os.chdir(start if directory is None else directory if directory.is_dir() else empty)
        try:
            print(preview(Plan.from_files(files or [default_config(start)], overrides)))
        finally:
            os.chdir(start)
