"""A hash of the code that a job can run, since Snakemake does not see edits to imported modules.

Of the package, a definition counts if the job's entry points import its file, directly or not,
and mention its name. That errs on the side of counting. Of a user's files everything counts, and
so does the whole library once they import it.
"""

import hashlib
import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from .syntax import Import, Piece, pieces

PACKAGE = Path(__file__).resolve().parents[1]
# These describe results, and compute none.
_NOT_CODE = {
    PACKAGE / name
    for name in (
        "_version.py",
        "store/provenance.py",
        "store/fingerprint.py",
        "stages/origin.py",
        "results.py",
    )
}


class Code(NamedTuple):
    """The hashes of the package's part and of the user's, which is empty if there is none."""

    package: str
    own: str


def fingerprint(entries: Iterable[str], own_modules: Iterable[str] = ()) -> Code:
    """Hash all that 'module:name' entries of the package and a user's modules can reach."""
    used = reached(entries, own_modules)
    # Neither folders nor time stamps count, so a new environment or a copy reruns nothing.
    texts = {file: "\n".join([file.name, *(piece.text for piece in used[file])]) for file in used}
    package = [text for file, text in texts.items() if file.is_relative_to(PACKAGE)]
    own = [text for file, text in texts.items() if not file.is_relative_to(PACKAGE)]
    return Code(digest(sorted(package)), digest(sorted(own)) if own else "")


def reached(entries: Iterable[str], own_modules: Iterable[str] = ()) -> dict[Path, list[Piece]]:
    """Return each file that counts, with its pieces that do."""
    modules = [entry.split(":") for entry in entries]
    mentioned = {name for _, name in modules}
    files = {
        PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py") for module, _ in modules
    }
    tops = {module.split(".")[0] for module in own_modules}
    files.update(file for name in own_modules for file in _absolute(Import(0, name, ""), tops))
    parsed: dict[Path, list[Piece]] = {}
    used: dict[Path, set[int]] = {}
    whole_library, growing = PACKAGE.name in tops, True
    while growing:
        growing = False
        for file in files - _NOT_CODE:
            if file not in parsed:
                parsed[file], used[file] = pieces(file.read_bytes()), set()
            own = not file.is_relative_to(PACKAGE)
            for index, piece in enumerate(parsed[file]):
                if index not in used[file] and (own or whole_library or piece.names <= mentioned):
                    used[file].add(index)
                    mentioned |= piece.mentions
                    found = {new for each in piece.imports for new in _files(file, each, tops)}
                    whole_library |= own and any(new.is_relative_to(PACKAGE) for new in found)
                    files, growing = files | found, True
    return {file: [parsed[file][index] for index in sorted(used[file])] for file in used}


def package_bytes() -> str:
    """Hash the package's files as they are. That is quick, and shows that nothing has changed."""
    return digest(file.read_text("latin-1") for file in sorted(PACKAGE.rglob("*.py")))


def digest(texts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]


def _files(importer: Path, statement: Import, tops: set[str]) -> list[Path]:
    """Return the files that an import runs, but for those of other libraries."""
    inside = importer.is_relative_to(PACKAGE)
    if not statement.level:
        return [] if inside else _absolute(statement, tops)
    found = list(_along(importer.parents[statement.level - 1], statement))
    # The package's own __init__ imports everything, and is not what a module depends on.
    return found[-1:] if inside else found


def _absolute(statement: Import, tops: set[str]) -> list[Path]:
    top, _, rest = statement.module.partition(".")
    spec = None if top in sys.stdlib_module_names or top == "__main__" else find_spec(top)
    if spec is None:
        return []
    places = [Path(place).resolve() for place in spec.submodule_search_locations or ()]
    found = [file for place in places for file in _along(place, statement._replace(module=rest))]
    found += [Path(spec.origin).resolve()] if spec.has_location and spec.origin else []
    if top in (*tops, PACKAGE.name):
        return found
    return [file for file in found if not {"site-packages", "dist-packages"} & set(file.parts)]


def _along(folder: Path, statement: Import) -> Iterator[Path]:
    """Yield the file of each package and module on the way from `folder` to the imported name."""
    for part in ["", *filter(None, [*statement.module.split("."), statement.name])]:
        folder = folder / part
        if (folder / "__init__.py").is_file():
            yield folder / "__init__.py"
        elif part and (file := folder.with_name(f"{part}.py")).is_file():
            yield file
