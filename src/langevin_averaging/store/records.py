"""What a stored file says about itself: its parameters, its code, its inputs and its provenance."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..claims import STUDIES
from ..errors import CacheError
from ..method import METHODS
from ..models.model import MODELS
from . import paths, storage
from .fingerprint import PACKAGE, Code, digest, fingerprint

Record = dict[str, Any]

ABOUT = ("provenance", "simulated_by", "draws")  # recorded, and never compared
PLANNED: dict[str, Code] = {}  # by entry points


def is_simulation(stage: str) -> bool:
    """Tell the stages that draw or simulate from those that follow from their results."""
    return stage in ("data", "direct", "study", *METHODS)


def make(stage: str, parameters: Mapping[str, Any], code: Code, inputs: Iterable[str]) -> Record:
    """Return a record, as it reads back from a file. `inputs` are their lineages.

    A simulation's parameters and code already say what its data are, so it lists no inputs.
    """
    record = {"stage": stage, "code": code.package, **parameters}
    record |= {"own_code": code.own} if code.own else {}
    record |= {} if is_simulation(stage) else {"inputs": digest(sorted(inputs))}
    return json.loads(json.dumps(record))


def lineage(record: Record) -> str:
    """Hash all that a file's content follows from, back to the data."""
    compared = {key: value for key, value in record.items() if key not in ABOUT}
    return digest([json.dumps(compared, sort_keys=True)])


def entry_points(stage: str, parameters: Mapping[str, Any]) -> tuple[tuple[str, ...], ...]:
    """Return where a job enters the package, and the user's modules that it enters."""
    modules = {"stages.dynamics" if stage in METHODS else f"stages.{stage}": ["main"]}
    classes: list[Any] = []
    own = []
    if cell := parameters.get("cell"):
        classes = [MODELS[cell["data"]["model"]]]
        classes += [type(METHODS[call["method"]]) for call in cell["calls"] if not call["function"]]
        if stage == "estimate":
            own = list(cell.get("estimators", ()))
        elif stage != "metrics":
            own = [call["function"] for call in cell["calls"] if call["function"]]
            own += [cell["data"]["source"]] if cell["data"]["model"] == "function" else []
    elif stage in ("tables", "thresholds", "coefficients", "figure", "summary"):
        classes = [*MODELS.values(), *map(type, METHODS.values())]
    if stage == "figure":
        modules |= {f"plots.{kind}": ["draw"] for kind in parameters["kinds"]}
    elif stage == "study":
        modules[f"claims.{parameters['study']}"] = ["measure"]
    elif stage == "claims":
        modules |= {f"claims.{study}": ["judge"] for study in STUDIES}
    entries = [f"{PACKAGE.name}.{module}:{name}" for module, (name,) in modules.items()]
    entries += [f"{kind.__module__}:{kind.__name__}" for kind in classes]
    return tuple(entries), tuple(name.split(":")[0] for name in own)


def planned_code(stage: str, parameters: Mapping[str, Any]) -> Code:
    """Return a job's code as it was when it was first asked for."""
    entries = entry_points(stage, parameters)
    if (key := repr(entries)) not in PLANNED:
        PLANNED[key] = fingerprint(*entries)
    return PLANNED[key]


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
