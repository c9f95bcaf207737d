"""The one rule for what is current, for Snakemake and for the preview alike.

A result is stale when the parameters, the package's code, the user's files or the inputs that it
records differ from those of now. Nothing is changed or deleted here.
"""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from ...helpers.errors import CacheError, LaterFormatError
from ...helpers.streams import checksum
from ..own import files
from ..store import records, storage
from ..store.records import Record
from .jobs import Job, Jobs

MISSING, FOLLOWS = "it has not been made", "an input will be made again"
PACKAGE_CHANGED = "the package's code has changed"


class _Judgement(NamedTuple):
    """Why a job's outputs are not current, or None, and their lineage once they are."""

    reason: str | None
    lineage: str


class Freshness:
    """Judges the files in the working folder, as they were when it first looked at each.

    Attributes:
        kept: the simulations that are current only because of `keep_runs`.
    """

    def __init__(self, jobs: Jobs) -> None:
        self.kept: set[Job] = set()
        self._making, self._package = jobs.making, jobs.package
        self._keep_runs = jobs.plan.config.storage.keep_runs
        self._hash_now = cache(files.hash_now)
        self._judgement = cache(self._judge)
        self._declared = cache(self._find_declared)
        self._time_stamp = cache(self._find_time_stamp)

    def why_stale(self, job: Job) -> str | None:
        """Return why a job's stored outputs cannot stay, or None if they can or are absent."""
        present = list(filter(os.path.exists, job.outputs))
        if not present:
            return None
        if reason := self._judgement(job).reason:
            return reason
        # Snakemake reruns such a job whatever its record says.
        newest_input = max(map(self._time_stamp, _recorded_inputs(job)), default=0)
        if newest_input > min(map(os.path.getmtime, present)):
            return "an input has a later time stamp"
        return None

    def only_older_than_data(self, run: Job) -> bool:
        """Tell whether a run and its data are current, and only their time stamps say otherwise."""
        (data,), (output,) = run.input_files, run.outputs
        if not (os.path.exists(data) and os.path.exists(output)):
            return False
        older = os.path.getmtime(output) < os.path.getmtime(data)
        return older and not self.why_stale(run) and not self.why_stale(self._making(data))

    def behind(self, targets: Iterable[str]) -> list[Job]:
        """Return every job that these files follow from."""
        found = list(dict.fromkeys(map(self._making, targets)))
        seen = set(found)
        for job in found:  # the list grows meanwhile
            new = set(map(self._making, job.input_files)) - seen
            seen |= new
            found += new
        return found

    def pending(self, targets: list[str]) -> dict[Job, str]:
        """Return the jobs that Snakemake will run for these targets, each with its reason.

        A job runs if it is stale, if an input will be made, or if its missing output is needed.
        """
        jobs, readers = self.behind(targets), defaultdict(list)
        for job in jobs:
            for path in job.input_files:
                readers[self._making(path)].append(job)
        stale = {job: reason for job in jobs if (reason := self.why_stale(job))}
        waiting = [*stale, *self._makers_of_missing(targets)]
        reasons: dict[Job, str] = {}
        while waiting:
            job = waiting.pop()
            if job not in reasons:
                reasons[job] = stale.get(
                    job, FOLLOWS if os.path.exists(job.outputs[0]) else MISSING
                )
                waiting += [*self._makers_of_missing(job.input_files), *readers[job]]
        return reasons

    def _makers_of_missing(self, paths: Iterable[str]) -> list[Job]:
        return [self._making(path) for path in paths if not os.path.exists(path)]

    def _judge(self, job: Job) -> _Judgement:
        inputs = [self._judgement(self._making(path)).lineage for path in _recorded_inputs(job)]
        code = records.code_of(job.stage, self._package)
        wanted = records.make(job.stage, job.parameters, code, inputs)
        once_made = records.lineage(wanted)
        try:
            stored = list(map(records.read, job.outputs))
        except FileNotFoundError:
            return _Judgement("one of its files is missing", once_made)
        except LaterFormatError:
            raise
        except CacheError:
            holds_record = job.outputs[0].endswith((".npz", ".parquet"))
            reason = "its file is damaged" if holds_record else "it has no record"
            return _Judgement(reason, once_made)
        for record in stored:
            if difference := self._difference(job, record, wanted):
                return _Judgement(difference, once_made)
        return _Judgement(None, records.lineage(stored[0]))

    def _difference(self, job: Job, stored: Record, wanted: Record) -> str | None:
        if any(stored.get(key) != wanted[key] for key in ("stage", *job.parameters)):
            return "its parameters have changed"
        own_files = records.own_files(stored)
        for name in (*own_files, *sorted(self._declared(job))):
            if name not in own_files:
                return f"{name} is new among its inputs"
            if self._hash_now(name) != own_files[name]:
                return _what_changed(name)
        if stored.get("kept_runs") and not self._keep_runs:  # a block scored those of other code
            return PACKAGE_CHANGED
        if stored["code"] != wanted["code"]:
            if not (self._keep_runs and records.is_simulation(job.stage)):
                return PACKAGE_CHANGED
            if reason := _why_not_kept(job, stored):
                return reason
            self.kept.add(job)
        return "an input has changed" if stored.get("inputs") != wanted.get("inputs") else None

    def _find_declared(self, job: Job) -> set[str]:
        """Count those of the jobs behind it too, whose own files may have been deleted."""
        behind = (self._declared(self._making(path)) for path in _recorded_inputs(job))
        return set(job.declared).union(*behind)

    def _find_time_stamp(self, path: str) -> float:
        """Return a file's time. For a missing one Snakemake takes that of its newest input."""
        if os.path.exists(path):
            return os.path.getmtime(path)
        return max(map(self._time_stamp, self._making(path).input_files), default=0)


def _recorded_inputs(job: Job) -> list[str]:
    """A simulation's parameters and code already say what its data are."""
    return [] if records.is_simulation(job.stage) else job.input_files


def _what_changed(name: str) -> str:
    return "your module has changed" if name.endswith(".py") else f"your file {name} has changed"


def _why_not_kept(job: Job, stored: Record) -> str | None:
    if not records.can_be_kept(stored):
        return "it does not list the files of yours that it used"
    if "data" in job.inputs and "draws" not in stored and not _draws_alike(*job.input_files):
        return "this NumPy draws other numbers for its seed"
    return None


def _draws_alike(data: str) -> bool:
    """Check a run of 0.1.0, which has no checksum of the random streams, by its data set's."""
    try:
        arrays, record = storage.load_arrays(data, only=["checksum"])
    except (FileNotFoundError, CacheError):
        return True
    cell = record["cell"]
    return str(arrays["checksum"]) == checksum(cell["seeds"][0], cell["data"]["d"])
