"""How a job saves its outputs, each with a record of what it follows from."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ...helpers.errors import CacheError
from ..own import files
from ..own.watch import WATCH
from ..store import fingerprint, records, storage
from ..store.provenance import FIRST_RELEASE, provenance
from ..store.records import Record


class Writer:
    """Saves files with their record, unless the code has changed since the job was planned.

    So a job that outlives its Snakemake cannot land on top of the work of mended code.

    Args:
        planned: the hash of the stage's code and that of the package's bytes, joined by a hyphen.
            It is empty for a job that is run by hand.
        declared: the user's files that count although nothing is heard to read them.

    Attributes:
        record: what the outputs follow from.
        about: what else they say of themselves.
        inherited: the user's files that went into the inputs.
    """

    def __init__(
        self,
        stage: str,
        parameters: Mapping[str, Any],
        outputs: Sequence[str],
        inputs: Iterable[Path] = (),
        planned: str = "",
        declared: Sequence[str] = (),
    ) -> None:
        self.stage, self.outputs = stage, outputs
        if not planned:
            package = fingerprint.package()
            planned = f"{records.code_of(stage, package)}-{package.raw}"
        self.planned = planned
        self.code, self._package_bytes = planned.split("-")
        self.about: Record = {"provenance": provenance()}
        self._declared = {name: files.hash_now(name) for name in declared}
        self.inherited: list[files.Hashes] = []
        # A simulation's parameters say what its data are, so it takes nothing from that file.
        sources = [] if records.is_simulation(stage) else list(map(records.read, inputs))
        self.record = records.make(stage, parameters, self.code, map(records.lineage, sources))
        if not records.is_simulation(stage):
            self.about["simulated_by"] = []
        for source in sources:
            self.follow_from(source)

    def follow_from(self, source: Record) -> None:
        """Take over a file's list of the user's files, and of what made its simulations."""
        self.inherited.append(records.own_files(source))
        if "simulated_by" in self.about:
            known = self.about["simulated_by"]
            known += [each for each in _simulated_by(source) if each not in known]

    def arrays(self, arrays: Mapping[str, Any], path: str | None = None, **changed: Any) -> Record:
        """Return the file's record. `changed` are parameters that were not known at the start."""
        record = self._final_record() | changed
        storage.save_arrays(path or self.outputs[0], arrays, record)
        return record

    def table(self, table: Any, path: str | None = None) -> None:
        storage.save_table(path or self.outputs[0], table, self._final_record())

    def file(self, content: bytes, path: str | None = None) -> None:
        records.save_beside(path or self.outputs[0], content, self._final_record())

    def own_files(self) -> files.Hashes:
        """Return the user's files that this job has read, or that its inputs follow from."""
        read = WATCH.hashes(runs_only=records.is_simulation(self.stage))
        hashes = files.joined([*self.inherited, self._declared, read])
        for name in [name for name in hashes if hashes[name] == files.MIXED]:
            if name.endswith(".py"):
                raise CacheError(
                    f"your module has changed since this job started, or since its inputs were "
                    f"made, so it wrote nothing. The module is {name}. Run snakemake again."
                )
            # No refusal: a program that the function starts may rewrite the file in every job.
            warnings.warn(f"{name} changed during this run: run snakemake again", stacklevel=1)
        return hashes

    def has_same_files(self, source: Record) -> bool:
        """Tell whether earlier work was done on the user's files that this job would use."""
        hashes = records.own_files(source)
        return self._declared.keys() <= hashes.keys() and files.unchanged(hashes)

    def require_same_code(self, since: str) -> None:
        edited = fingerprint.package_bytes() != self._package_bytes
        if edited and records.code_of(self.stage, fingerprint.package()) != self.code:
            raise CacheError(
                f"the package's code has changed since this job {since}, so it wrote nothing. "
                "Run snakemake again (by hand, leave out --code)."
            )

    def _final_record(self) -> Record:
        self.require_same_code("started")
        hashes = self.own_files()
        return self.record | self.about | ({"own_files": hashes} if hashes else {})


def _simulated_by(record: Record) -> list[Any]:
    if records.is_simulation(record["stage"]):
        return [record.get("provenance", FIRST_RELEASE)]
    return record.get("simulated_by", [])
