"""Progress reports, and the side file from which a killed run resumes."""

import logging
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from ..dynamics.run import BatchSizeWarning, StepSizeWarning
from ..errors import CacheError, ConvergenceWarning
from ..own import files
from ..store.storage import load_arrays, save_arrays
from .origin import Writer
from .stored_rungs import stored_rungs

Arrays = dict[str, Any]
SAVE_SECONDS, _REPORT_SECONDS = 30, 15

logger = logging.getLogger(__name__)


@contextmanager
def logged_warnings(place: str) -> Iterator[set[type]]:
    """Log each warning as it is given: one about a long run is of no use after it.

    Yields their classes. Not converging is common below a threshold, and has a column instead.
    """
    given: set[type] = set()

    def show(message: Any, category: type, *_: Any, **__: Any) -> None:
        given.add(category)
        if category is not ConvergenceWarning:
            logger.warning(f"Warning: {message} ({place})")

    with warnings.catch_warnings():
        for category in (StepSizeWarning, BatchSizeWarning, ConvergenceWarning):
            warnings.simplefilter("always", category)
        warnings.showwarning = show
        yield given


class Progress:
    """Works through a job's parts, one for each n, and is the journal of the current one.

    The state is in a side file because Snakemake deletes a failed job's outputs.
    """

    def __init__(self, writer: Writer, output: str, sizes: list[int], save_seconds: float) -> None:
        self._writer, self._output, self._sizes = writer, output, sizes
        self._record = writer.record | {"draws": writer.about["draws"]}
        self._side_file = Path(f"{output}.resume")
        files.WATCH.ignore(self._side_file)
        self._save_seconds = save_seconds
        self._saved_at = self._reported_at = self._part_started = time.perf_counter()
        self._parts: list[Arrays] = []
        self._state: Arrays = {}
        self._load()

    def complete(self, compute: Callable[[int], Arrays]) -> None:
        """Compute each part that no file holds, and write them all, stacked on a first axis."""
        stored = stored_rungs(self._writer)
        for n in self._sizes[len(self._parts) :]:
            self._parts.append(stored.get(n) or compute(n))
            self._state, self._part_started = {}, time.perf_counter()
            if len(self._parts) < len(self._sizes):
                self.record(0, dict)
        arrays = {name: np.stack([part[name] for part in self._parts]) for name in self._parts[0]}
        self._writer.arrays(self._output, {"n": np.array(self._sizes, float), **arrays})
        self._side_file.unlink(missing_ok=True)

    def start_clock(self) -> None:
        """Time the current part from here, so that drawing its data does not count."""
        self._part_started = time.perf_counter() - float(self._state.get("seconds", 0))

    def seconds(self) -> float:
        return time.perf_counter() - self._part_started

    def restore(self) -> Arrays | None:
        return self._state or None

    def record(self, fraction: float, state: Callable[[], Arrays]) -> None:
        now = time.perf_counter()
        if now - self._reported_at > _REPORT_SECONDS:
            done = (len(self._parts) + fraction) / len(self._sizes)
            logger.info(f"{done:4.0%} of {self._output}")
            self._reported_at = now
        if now - self._saved_at >= self._save_seconds:
            current = state()
            parts = [*self._parts, current and current | {"seconds": self.seconds()}]
            flat = {f"{i}/{name}": part[name] for i, part in enumerate(parts) for name in part}
            header = {"spec": self._record, "parts": len(self._parts)}
            save_arrays(self._side_file, flat, header | {"own_files": self._writer.own_files()})
            self._saved_at = time.perf_counter()

    def _load(self) -> None:
        try:
            flat, header = load_arrays(self._side_file)
        except (FileNotFoundError, CacheError):
            return
        if header["spec"] != self._record:  # other code or parameters wrote it
            return
        if not files.unchanged(header["own_files"]):
            return
        self._writer.inherited.append(header["own_files"])
        parts: list[Arrays] = [{} for _ in range(header["parts"] + 1)]
        for key, array in flat.items():
            index, name = key.split("/")
            parts[int(index)][name] = array
        *self._parts, self._state = parts
        logger.info(f"Resuming {self._output} from its last checkpoint")
