"""What a stored file says about itself: its parameters, its code, its inputs and its provenance."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ...helpers.errors import CacheError
from ...method import METHODS
from . import paths, storage
from .cells import Cell
from .fingerprint import Package, digest

Record = dict[str, Any]

# These are no part of a lineage. `own_files` is held against the files themselves.
ABOUT = ("provenance", "simulated_by", "draws", "own_files", "estimates", "tuning")
# The stages in reports/. They word and draw results, so all of the package counts for them.
REPORTS = (
    "tuning",
    "tables",
    "thresholds",
    "combine",
    "figure",
    "study_figure",
    "claims",
    "summary",
)
FORCED = "LANGEVIN_AVERAGING_FORCED"  # set while Snakemake forces jobs, which then reuse no rung


def code_of(stage: str, package: Package) -> str:
    if stage in REPORTS:
        return package.whole
    return package.studies if stage == "study" else package.computing


def is_run(stage: str) -> bool:
    return stage == "direct" or stage in METHODS


def is_simulation(stage: str) -> bool:
    """Tell the stages that draw or simulate from those that follow from their results."""
    return is_run(stage) or stage in ("data", "study")


def can_be_kept(record: Record) -> bool:
    """Tell whether `keep_runs` may trust a simulation: one by a user's function must list files."""
    functions = "cell" in record and Cell.from_record(record["cell"]).functions
    return "own_files" in record or not functions


def own_files(record: Record) -> dict[str, str]:
    """Return the hashes of the user's files. 0.4.0 also listed patterns, which no longer count."""
    return {name: value for name, value in record.get("own_files", {}).items() if "/*" not in name}


def make(stage: str, parameters: Mapping[str, Any], code: str, inputs: Iterable[str]) -> Record:
    """Return a record, as it reads back from a file. `inputs` are their lineages.

    A simulation's parameters and code already say what its data are, so it lists no inputs.
    """
    record = {"stage": stage, "code": code, **parameters}
    record |= {} if is_simulation(stage) else {"inputs": digest(sorted(inputs))}
    return json.loads(json.dumps(record))


def lineage(record: Record) -> str:
    """Hash all that a file's content follows from, back to the data."""
    compared = {key: value for key, value in record.items() if key not in ABOUT}
    return digest([json.dumps(compared, sort_keys=True)])


def save_beside(path: str, content: bytes, record: Record) -> None:
    """Write a figure or a page, which cannot hold its record, and a file that holds it."""
    side = json.dumps({"sha256": hashlib.sha256(content).hexdigest(), "record": record})
    for name, written in ((_side_file(path), side.encode()), (path, content)):
        with storage.atomic(name) as file:
            file.write(written)


def read(path: str | Path) -> Record:
    """Return any stored file's record."""
    if Path(path).suffix in (".npz", ".parquet"):
        return storage.load_parameters(path)
    try:
        side = json.loads(Path(_side_file(str(path))).read_bytes())
    except (FileNotFoundError, ValueError):
        side = {}
    if side.get("sha256") != hashlib.sha256(Path(path).read_bytes()).hexdigest():
        raise CacheError(f"{path} is not the file that results/ has a record of")
    return side["record"]


def _side_file(path: str) -> str:
    return paths.RECORD.format(name=paths.slug(path, 120))
