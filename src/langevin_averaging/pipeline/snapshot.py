"""What Snakemake planned, for the Snakemake processes that start a job on a cluster's node.

They read the Snakefile again. From this file they run what was planned, whatever has happened to
the config since, and without expanding its experiments.
"""

import json
from pathlib import Path

from ..config import schema
from ..fingerprint import Package
from ..own import files
from ..store import storage
from ..store.cells import Cell
from .jobs import Jobs
from .plan import Plan

FILE = Path(".snakemake/planned.json")


def save(jobs: Jobs) -> None:
    content = {
        "config": jobs.plan.config.canonical(),
        "folders": list(map(str, jobs.plan.folders)),
        "cells": [cell.to_record() for cell in jobs.examples()],
        "package": jobs.package,
    }
    with storage.atomic(FILE) as file:
        file.write(json.dumps(content).encode())


def load() -> Jobs:
    content = json.loads(FILE.read_bytes())
    files.search_in(folders := list(map(Path, content["folders"])))
    plan = Plan(schema.validate(content["config"]), folders, check=False)
    return Jobs(plan, list(map(Cell.from_record, content["cells"])), Package(*content["package"]))
