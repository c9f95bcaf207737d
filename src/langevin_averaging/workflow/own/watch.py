"""Hear which files a user's functions import or open in a job, and hash each as it is met."""

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from typing import Any

from . import files, sources

_Notes = dict[Path, tuple[str, str]]  # each file's name, and its hash when it was met


class Watch:
    """Notes what a job reads, from its first import of a user's module on.

    What a user's estimators read is noted apart, since no run depends on it.
    """

    def __init__(self) -> None:
        self.ours: set[Path] | None = None  # a job's inputs and outputs. None outside a job
        self._packages: set[str] = set()
        self._seen_modules: set[str] = set()
        self._modules_of_runs: set[str] = set()
        self._of_runs: _Notes = {}
        self._of_estimators: _Notes = {}
        self._notes = self._of_runs
        self._busy = threading.local()

    def enter(self, module: str) -> None:
        """Start to watch a module that the config names."""
        if self.ours is None:
            return
        if not self._packages:
            sys.dont_write_bytecode = True  # as in `functions.load`, for what is imported later
            self._seen_modules = set(sys.modules)
            sys.addaudithook(self._on_audit_event)
        self._packages.add(module.split(".")[0])
        if self._notes is self._of_runs:
            self._modules_of_runs.add(module)

    def ignore(self, path: Path) -> None:
        """Take a file as one of the workflow's own."""
        if self.ours is not None:
            self.ours.add(path.absolute())

    @contextmanager
    def estimating(self) -> Iterator[None]:
        """Note what is read inside as the estimators'."""
        self._note_new_modules()
        self._notes = self._of_estimators
        try:
            yield
        finally:
            self._note_new_modules()
            self._notes = self._of_runs

    def hashes(self, runs_only: bool = False) -> files.Hashes:
        """Return what the job has read so far. A file that has changed since is `MIXED`."""
        self._note_new_modules()
        with self._unheard():
            noted = list(self._of_runs.items())
            if not runs_only or self._runs_use_a_module_of_the_estimators():
                noted += self._of_estimators.items()
            then = [{name: value} for path, (name, value) in noted if self._counts(path, value)]
            now = {name: files.hash_now(name) for each in then for name in each}
        return files.joined([*then, now])

    def _runs_use_a_module_of_the_estimators(self) -> bool:
        """A module is read once. If an estimator came first, a run gets it without a sound."""
        theirs = self._of_estimators.keys() - self._of_runs.keys()
        reached = map(sources.reached_from, self._modules_of_runs)
        return bool(theirs) and not all(map(theirs.isdisjoint, reached))

    def _counts(self, path: Path, first_hash: str) -> bool:
        """Leave out what the job wrote or removed, which is its own scratch work."""
        return path not in (self.ours or ()) and (path.exists() or not first_hash)

    def _note_new_modules(self) -> None:
        """Python loads a compiled module without opening its file."""
        if not self._packages:
            return
        for name in sys.modules.keys() - self._seen_modules:
            self._seen_modules.add(name)
            if isinstance(file := getattr(sys.modules[name], "__file__", None), str):
                self._note(Path(os.path.abspath(file)))

    def _on_audit_event(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "os.rename") or getattr(self._busy, "noting", False):
            return
        target = arguments[0 if event == "open" else 1]
        if self.ours is None or isinstance(target, int):
            return
        path = Path(os.path.abspath(os.fsdecode(target)))
        if event == "os.rename" or arguments[2] & (os.O_WRONLY | os.O_CREAT):
            self.ours.add(path)
            return
        with suppress(ValueError):  # bytecode stands for its source
            path = Path(source_from_cache(path))
        self._note(path)

    def _note(self, path: Path) -> None:
        if path in self._notes or path in (self.ours or ()):
            return
        if files.is_users(path, self._packages) and not path.is_dir():
            with self._unheard():
                name = files.name_of(path)
                self._notes[path] = name, files.hash_now(name)

    @contextmanager
    def _unheard(self) -> Iterator[None]:
        """Keep the watch from hearing its own reading."""
        self._busy.noting = True
        try:
            yield
        finally:
            self._busy.noting = False


WATCH = Watch()
