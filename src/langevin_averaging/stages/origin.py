"""What a stage is told about its job, and how it records that in its outputs."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import CacheError
from ..store import records, storage
from ..store.fingerprint import Code, fingerprint, package_bytes
from ..store.provenance import FIRST_RELEASE, provenance
from ..store.records import Record


@dataclass(frozen=True)
class Origin:
    """A job's stage, its input files, and `--code`, which is empty if nothing was planned.

    `--code` is the hashes of the package's part of the code, of the user's part, and of all the
    package's bytes, joined by hyphens.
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
        self._entries = records.entry_points(origin.stage, parameters)
        if origin.planned:
            package, own, self._bytes = origin.planned.split("-")
            self._code = Code(package, own)
            self._check_code("was planned")
        else:
            self._bytes, self._code = package_bytes(), fingerprint(*self._entries)
        if self._code.own:
            sys.dont_write_bytecode = True  # as in `plugins.load`, for what is imported later
        inputs = list(map(records.read, origin.inputs))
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

    def _final_record(self) -> Record:
        self._check_code("started")
        return self.record | self.about

    def _check_code(self, since: str) -> None:
        if not self._code.own and package_bytes() == self._bytes:
            return
        now = fingerprint(*self._entries)
        if now != self._code:
            what = "your module" if now.own != self._code.own else "the package's code"
            raise CacheError(
                f"{what} has changed since this job {since}, so it wrote nothing. "
                "Run snakemake again (by hand, leave out --code)."
            )


def _simulated_by(record: Record) -> list[Any]:
    if records.is_simulation(record["stage"]):
        return [record.get("provenance", FIRST_RELEASE)]
    return record.get("simulated_by", [])
