"""Hashes of whole files, since Snakemake does not see an edit to a module that a job imports."""

import ast
import hashlib
import json
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from .. import PACKAGE

# No job's result depends on these. A wheel keeps the rules and the examples in `project`.
NOT_CODE = ("_version.py", "project")
# What stands below `workflow/stages` in the map of docs/architecture.md. Imports point up that map,
# so no job that simulates or scores runs any of it. A file that is not listed here counts.
NOT_COMPUTING = (
    "sklearn",
    # From scores to thresholds and picks.
    "curves/naming",
    "curves/flags",
    "curves/metrics",
    "curves/thresholds",
    "curves/predicted",
    "curves/ladders",
    "curves/tuning",
    # Verdicts and figures.
    "claims",
    "plots",
    # The notebook's front end.
    "curves/settings",
    "curves/case",
    "curves/repeats",
    "curves/ladder_runs",
    "curves/scaling",
    "study",
    # The workflow's front end, and its reports.
    "workflow/config",
    "workflow/planning",
    "workflow/reports",
)
STUDIES = "claims/studies"  # the simulations behind the claims


class Package(NamedTuple):
    """The hashes of the code that computes, of that with the studies, of all, and of its bytes."""

    computing: str
    studies: str
    whole: str
    raw: str


def computes(name: Path) -> bool:
    """Tell whether a file, by its path within the package, counts for runs and their scores."""
    return not any(map(name.with_suffix("").is_relative_to, NOT_COMPUTING))


def package() -> Package:
    """Hash the package. Parsing it takes a second, so the answer is kept for each set of bytes."""
    sources = _sources()
    raw = package_bytes(sources)
    kept = platformdirs.user_cache_path("langevin-averaging") / f"package-{raw}.json"
    with suppress(OSError, ValueError):
        return Package(*json.loads(kept.read_bytes()))
    hashes = {name: f"{name.as_posix()} {_of_code(sources[name])}" for name in sources}
    computing = [hashes[name] for name in hashes if computes(name)]
    studies = [hashes[name] for name in hashes if name.is_relative_to(STUDIES)]
    result = Package(digest(computing), digest(computing + studies), digest(hashes.values()), raw)
    with suppress(OSError):
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(result))
    return result


def package_bytes(sources: dict[Path, bytes] | None = None) -> str:
    """Hash the package's files as they are. That is quick, and shows that nothing has changed."""
    return digest(
        f"{name} {code.decode('latin-1')}" for name, code in (sources or _sources()).items()
    )


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def of_file(path: Path) -> str:
    """Hash a file's bytes, or a Python file's code without comments, docstrings or formatting."""
    status = path.stat()
    return _hash(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def spelled(value: Any) -> str:
    """Spell a syntax tree alike in every version of Python, whose new fields are empty or None."""
    match value:
        case list():
            return f"[{','.join(map(spelled, filter(has_effect, value)))}]"
        case ast.Constant():
            return spelled(value.value)
        case ast.Name(ctx=ast.Store()):
            return f"bind {value.id!a}"
        case ast.ImportFrom():
            return f"from{value.level, value.module}{spelled(value.names)}"
        case ast.JoinedStr():
            return f"f{spelled([p for p in value.values if getattr(p, 'value', None) != ''])}"
        case ast.AST():
            fields = {key: spelled(field) for key, field in ast.iter_fields(value) if field}
            parts = [f"{key}={text}" for key, text in fields.items() if text != "[]"]
            return f"{type(value).__name__}({','.join(parts)})"
    return ascii(value)


def has_effect(node: Any) -> bool:
    bare_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
    return not (bare_constant or isinstance(node, ast.Pass))


@cache
def _hash(path: Path, *status: int) -> str:
    if path.suffix == ".py":
        return _of_code(path.read_bytes())
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


def _of_code(source: bytes) -> str:
    try:
        return digest([spelled(ast.parse(source).body)])
    except (SyntaxError, ValueError):
        return digest([source.hex()])


def _sources() -> dict[Path, bytes]:
    names = sorted(file.relative_to(PACKAGE) for file in PACKAGE.rglob("*.py"))
    return {name: (PACKAGE / name).read_bytes() for name in names if name.parts[0] not in NOT_CODE}
