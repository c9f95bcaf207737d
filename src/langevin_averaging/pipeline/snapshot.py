"""What Snakemake planned, for the Snakemake processes that start a job on a cluster's node.

They read the Snakefile again. From this file they run what was planned, whatever has happened to
the config since, and without expanding its experiments.
"""

import json
from pathlib import Path

from ..config import schema
from ..store import records, storage
from ..store.cells import Cell
from ..store.fingerprint import Code
from .jobs import Jobs
from .plan import Plan

FILE = Path(".snakemake/planned.json")


def save(jobs: Jobs, package_bytes: str) -> None:
    content = {
        "config": jobs.plan.config.canonical(),
        "folders": list(map(str, jobs.plan.folders)),
        "cells": [cell.to_record() for cell in jobs.examples()],
        "code": records.PLANNED,
        "bytes": package_bytes,
    }
    with storage.atomic(FILE) as file:
        file.write(json.dumps(content).encode())


def load() -> tuple[Jobs, str]:
    """Return the jobs, and the hash of the package's bytes when they were planned."""
    content = json.loads(FILE.read_bytes())
    records.PLANNED.update({key: Code(*code) for key, code in content["code"].items()})
    plan = Plan(
        schema.validate(content["config"]), list(map(Path, content["folders"])), check=False
    )
    return Jobs(plan, list(map(Cell.from_record, content["cells"]))), content["bytes"]
