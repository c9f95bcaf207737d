"""What a stage is told about its job, and how it records that in its outputs."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from .. import fingerprint
from ..errors import CacheError
from ..own import files
from ..store import records, storage
from ..store.provenance import FIRST_RELEASE, provenance
from ..store.records import Record


@dataclass(frozen=True)
class Origin:
    """A job's stage, its input files, and `--code`, which is empty if nothing was planned.

    `--code` is the hash of the stage's code and that of the package's bytes, joined by a hyphen.
    """

    stage: str
    inputs: Sequence[Path]
    planned: str = ""

    def writer(self, **parameters: Any) -> "Writer":
        """Return what saves the outputs. Call it before the work, which a refusal would waste."""
        return Writer(self, parameters)


class Writer:
    """Saves files with their record, unless the code has changed since the job was planned.

    So a job that outlives its Snakemake cannot land on top of the work of mended code.
    """

    def __init__(self, origin: Origin, parameters: Mapping[str, Any]) -> None:
        self._stage = origin.stage
        if origin.planned:
            self._code, self._bytes = origin.planned.split("-")
            self._check_code("was planned")
        else:
            package = fingerprint.package()
            self._code, self._bytes = records.code_of(origin.stage, package), package.raw
        inputs = list(map(records.read, origin.inputs))
        self.inherited = [record.get("own_files", {}) for record in inputs]
        self.record = records.make(
            origin.stage, parameters, self._code, map(records.lineage, inputs)
        )
        self.about: Record = {"provenance": provenance()}
        if not records.is_simulation(origin.stage):
            sources = [source for record in inputs for source in _simulated_by(record)]
            self.about["simulated_by"] = list({repr(each): each for each in sources}.values())

    def arrays(self, path: str, arrays: Mapping[str, Any]) -> None:
        storage.save_arrays(path, arrays, self._final_record())

    def table(self, path: str, table: Any) -> None:
        storage.save_table(path, table, self._final_record())

    def file(self, path: str, content: bytes) -> None:
        records.save_beside(path, content, self._final_record())

    def own_files(self) -> files.Hashes:
        """Return the user's files that this job has read, or that its inputs follow from."""
        hashes = files.joined([*self.inherited, files.WATCH.hashes()])
        for name in [name for name in hashes if hashes[name] == files.MIXED]:
            if name.endswith(".py"):
                raise CacheError(
                    f"your module has changed since this job started, or since its inputs were "
                    f"made, so it wrote nothing. The module is {name}. Run snakemake again."
                )
            # No refusal: a program that the function starts may rewrite the file in every job.
            warnings.warn(f"{name} changed during this run: run snakemake again", stacklevel=1)
        return hashes

    def _final_record(self) -> Record:
        self._check_code("started")
        hashes = self.own_files()
        return self.record | self.about | ({"own_files": hashes} if hashes else {})

    def _check_code(self, since: str) -> None:
        edited = fingerprint.package_bytes() != self._bytes
        if edited and records.code_of(self._stage, fingerprint.package()) != self._code:
            raise CacheError(
                f"the package's code has changed since this job {since}, so it wrote nothing. "
                "Run snakemake again (by hand, leave out --code)."
            )


def _simulated_by(record: Record) -> list[Any]:
    if records.is_simulation(record["stage"]):
        return [record.get("provenance", FIRST_RELEASE)]
    return record.get("simulated_by", [])
