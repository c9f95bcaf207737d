"""What Snakemake planned, for the Snakemake processes that start a job on a cluster's node.

They read the Snakefile again. From this file they run what was planned, whatever has happened to
the config since, and without expanding its experiments.
"""

import json
import os
from pathlib import Path

from ..config import schema
from ..own import files
from ..store import storage
from ..store.cells import Cell
from ..store.fingerprint import Package
from .jobs import Jobs
from .plan import Plan
from .wildcards import Abbreviations

_FILE = Path(".snakemake/planned.json")
_WHERE = (
    "LANGEVIN_AVERAGING_PLANNED"  # a node reads our rules before a `workdir:` that follows them
)


def save(jobs: Jobs, abbreviations: Abbreviations) -> None:
    content = {
        "config": jobs.plan.config.canonical(),
        "folders": list(map(str, jobs.plan.folders)),
        "cells": [cell.to_record() for cell in abbreviations.cells()],
        "package": jobs.package,
    }
    with storage.atomic(_FILE) as file:
        file.write(json.dumps(content).encode())
    os.environ[_WHERE] = str(_FILE.absolute())


def exists() -> bool:
    return _planned().exists()


def load() -> tuple[Jobs, Abbreviations]:
    content = json.loads(_planned().read_bytes())
    files.search_in(folders := list(map(Path, content["folders"])))
    plan = Plan(schema.validate(content["config"]), folders, check=False)
    cells = map(Cell.from_record, content["cells"])
    return Jobs(plan, Package(*content["package"])), Abbreviations(cells)


def _planned() -> Path:
    return Path(os.environ.get(_WHERE, _FILE))
