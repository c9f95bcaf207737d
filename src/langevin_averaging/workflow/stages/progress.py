"""Progress reports, and the side file from which a killed run resumes."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ...curves.engine import Outcome
from ...helpers.errors import CacheError
from ...helpers.progress import reported_to
from ..own.watch import WATCH
from ..store import run_files
from ..store.run_files import Arrays, Rungs
from ..store.storage import load_arrays, save_arrays
from .writer import Writer

_REPORT_SECONDS = 15

logger = logging.getLogger(__name__)


class Progress:
    """One seed's finished rungs, and the journal of the run at the current one.

    They are saved in a side file, because Snakemake deletes a failed job's outputs.

    Args:
        writer: that of the seed's runs. The side file is named after its output.
        expected: how many rungs there may be in all.
    """

    def __init__(self, writer: Writer, expected: int, save_seconds: float) -> None:
        self.finished: Rungs = {}
        self._writer, self._expected, self._save_seconds = writer, expected, save_seconds
        self._output = writer.outputs[0]
        self._side_file = Path(f"{self._output}.resume")
        self._spec = writer.record | {"draws": writer.about["draws"]}
        self._n, self._state = 0, Arrays()  # the rung of a run that is under way, and its state
        self._saved_at = self._reported_at = self._run_started = time.perf_counter()
        WATCH.ignore(self._side_file)
        self._load()

    @contextmanager
    def running(self, n: int) -> Iterator[float]:
        """Be the journal of a run at this n. Yield the seconds that it had before it was killed."""
        if n != self._n:
            self._n, self._state = n, {}
        earlier_seconds = float(self._state.get("seconds", 0))
        self._run_started = time.perf_counter() - earlier_seconds
        with reported_to(lambda fraction: self.record(fraction, dict)):
            yield earlier_seconds

    def finish(self, n: int, outcomes: list[Outcome]) -> None:
        self.finished[n], self._state = outcomes, {}
        self.record(0, dict)

    def discard(self) -> None:
        """Remove the side file, once the runs are in a file of their own."""
        self._side_file.unlink(missing_ok=True)

    def restore(self) -> Arrays | None:
        return self._state or None

    def record(self, fraction: float, state: Callable[[], Arrays]) -> None:
        now = time.perf_counter()
        if now - self._reported_at > _REPORT_SECONDS:
            done = min((len(self.finished) + fraction) / self._expected, 1)
            logger.info(f"{done:4.0%} of {self._output}")
            self._reported_at = now
        if now - self._saved_at >= self._save_seconds:
            self._save(state(), seconds=now - self._run_started)
            self._saved_at = time.perf_counter()

    def _save(self, state: Arrays, seconds: float) -> None:
        parts = {
            "finished": run_files.to_arrays(self.finished) if self.finished else {},
            "state": state | {"seconds": seconds} if state else {},
        }
        arrays = {f"{part}/{name}": parts[part][name] for part in parts for name in parts[part]}
        header = {"spec": self._spec, "n": self._n, "own_files": self._writer.own_files()}
        save_arrays(self._side_file, arrays, header)

    def _load(self) -> None:
        try:
            arrays, header = load_arrays(self._side_file)
        except (FileNotFoundError, CacheError):
            return
        if header["spec"] != self._spec or not self._writer.has_same_files(header):
            return  # other code, parameters or files went into it
        parts: dict[str, Arrays] = {"finished": {}, "state": {}}
        for key, array in arrays.items():
            part, name = key.split("/")
            parts[part][name] = array
        self.finished = run_files.from_arrays(parts["finished"]) if parts["finished"] else {}
        self._n, self._state = header["n"], parts["state"]
        self._writer.inherited.append(header["own_files"])
        logger.info(f"Resuming {self._output} from its last checkpoint")
