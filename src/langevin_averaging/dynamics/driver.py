"""The one driver of every dynamics. It owns the checkpoints, the averages and resuming."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, Protocol, Self

import numpy as np

from ..helpers import checks, work
from ..models.problem import Drift, Problem, offers, plain_drift
from .run import Run

State = dict[str, np.ndarray]
_CONTRASTS = {"means": "mean_contrast", "second_moments": "second_contrast"}


class Journal(Protocol):
    """Where a long run reports progress and leaves its state. The workflow supplies one."""

    def restore(self) -> State | None:
        """Return the last state kept, if there is one."""

    def record(self, fraction: float, state: Callable[[], State]) -> None:
        """Note how far the run is, and keep `state()` if it is time to."""


class Sums(NamedTuple):
    """Running sums over the steps. Kernels add to the same arrays.

    Attributes:
        theta, drift: (d, chains) those of θ and of b.
        moments: (3d, d) those of θθᵀ, sign·θθᵀ and bθᵀ, also summed over the chains. It is
            empty for a process that keeps none.
        signs: (chains,) +1 for the first half of the chains and −1 for the rest. The signed sum
            is then the difference between the two groups, which `agreement` needs.
    """

    theta: np.ndarray
    drift: np.ndarray
    moments: np.ndarray
    signs: np.ndarray

    @classmethod
    def zeros(cls, chains: int, d: int, has_moments: bool = True) -> Self:
        signs = np.where(np.arange(chains) < chains / 2, 1, -1).astype(np.float32)
        moments = np.zeros((3 * d, d) if has_moments else (0, 0))
        return cls(np.zeros((d, chains)), np.zeros((d, chains)), moments, signs)

    def clear(self) -> None:
        for total in (self.theta, self.drift, self.moments):
            total[:] = 0

    def add(self, theta: np.ndarray, b: np.ndarray | None = None) -> None:
        """Add one step's points (chains, d), and the drift at them if there is one."""
        if self.moments.size:
            left = np.hstack([theta, self.signs[:, None] * theta, *([] if b is None else [b])])
            self.moments[: left.shape[1]] += left.T @ theta
        self.theta[:] += theta.T
        if b is not None:
            self.drift[:] += b.T


class Process(ABC):
    """The moving part of a dynamics.

    Attributes:
        theta: (chains, d) the current iterates, changed in place.
        has_drift: whether it adds b to the sums.
    """

    theta: np.ndarray
    has_drift = False

    @abstractmethod
    def advance(self, rng: np.random.Generator, sums: Sums, done: int, limit: int) -> int:
        """Take at most `limit` steps after `done`, few enough to return soon, and say how many.

        The count may depend on the parameters alone, so that a resumed run pauses as an
        undisturbed one does, and repeats it bit for bit.
        """

    def state(self) -> State:
        """Return every array that the steps change."""
        return {"theta": self.theta}

    def generators(self) -> dict[str, np.random.Generator]:
        """Return those that the steps draw from, beside the one that `advance` is given."""
        return {}

    def diverged(self) -> bool:
        return not np.all(np.abs(np.sum(self.theta**2, axis=1) - 1) < 0.01)

    def should_stop(self, done: int) -> bool:
        """Tell whether going on is pointless."""
        return self.diverged()


def checkpoint_count(d: int) -> int:
    """Return how many checkpoints a run keeps. Each holds d² numbers, so large d gets fewer."""
    return min(max(2**22 // d**2, 4), 48)


def moment_bytes(d: int, has_drift: bool) -> int:
    """Return what a run's d × d arrays take at its end, when sums and averages are both held."""
    checkpoints = checkpoint_count(d) + 1  # one more may fall halfway
    kinds = 2 if has_drift else 1  # θθᵀ, and bθᵀ
    return 8 * d**2 * (3 + 2 * checkpoints * kinds)


def require_room(d: int, chains: int, has_moments: bool = True) -> None:
    """Refuse a run whose checkpoints and sums alone would not fit in memory."""
    if has_moments:
        checks.fits(f"a run at d = {d}", moment_bytes(d, has_drift=False))
    checks.fits(f"chains = {chains} at d = {d}", 8 * (checkpoint_count(d) + 4) * chains * d)


def fastest_drift(problem: Problem, evaluations: float, compiled: bool = True) -> Drift:
    """Return a `Field` where one computes the very same drift, and else the problem's own."""
    if compiled and offers(problem):
        from ..kernels.field import compiled_field  # Numba is loaded only when it is needed

        if field := compiled_field(problem, evaluations):
            return field
    return plain_drift(problem)


@contextmanager
def _progress_bar(shown: bool, done: int, steps: int) -> Iterator[Callable[[int], object]]:
    """Yield the function to tell of more steps. The bar goes to stderr."""
    if not shown:
        yield lambda count: None
        return
    # It is slow to import, and most runs show no bar.
    from tqdm.auto import tqdm

    with tqdm(total=steps, initial=done, unit="step", unit_scale=True) as bar:
        yield bar.update


class Simulation:
    """A process on its way through `steps` steps, with checkpoints evenly spaced in log time.

    The averages and the checkpoints start after the first `burn_in` of those steps. Without
    `has_moments` it keeps no d × d array.
    """

    def __init__(
        self,
        process: Process,
        steps: int,
        rng: np.random.Generator,
        burn_in: int = 0,
        has_moments: bool = True,
    ) -> None:
        self.process, self.steps, self.rng, self.done = process, steps, rng, 0
        self.burn_in, averaged = burn_in, steps - burn_in
        chains, d = process.theta.shape
        self.sums = Sums.zeros(chains, d, has_moments)
        marks = np.rint(np.geomspace(1, averaged, checkpoint_count(d))).astype(np.int64)
        self.checkpoints = burn_in + np.unique([*marks[:-1], max(averaged // 2, 1), averaged])
        self.history = {
            name: np.full((len(self.checkpoints), *value.shape), np.nan)
            for name, value in self.observe().items()
        }

    def advance(self, steps: int) -> None:
        """Take so many steps, with no checkpoint: for a caller that watches the process itself."""
        end = self.done + steps
        while self.done < end:
            self._advance_towards(end)

    def complete(
        self, journal: Journal | None = None, saved: State | None = None, progress: bool = False
    ) -> None:
        """Run to the end, or until the process asks to stop, from the start or from `saved`."""
        if saved:
            self._resume(saved)
        with _progress_bar(progress, self.done, self.steps) as report:
            while self.done < self.steps:
                index = int(np.searchsorted(self.checkpoints, self.done, side="right"))
                with np.errstate(all="ignore"):  # a diverged run is reported, not warned about
                    report(self._advance_towards(int(self.checkpoints[index])))
                    if self.process.should_stop(self.done):
                        return
                if self.done == self.checkpoints[index]:
                    for name, value in self.observe().items():
                        self.history[name][index] = value
                if journal is not None:
                    journal.record(self.done / self.steps, self._snapshot)

    def observe(self) -> State:
        """Return the iterates and the pooled sums, each under the name of its field in a `Run`."""
        seen = {"iterates": self.process.theta, "means": self.sums.theta.sum(axis=1)}
        if self.process.has_drift:
            seen["drift_means"] = self.sums.drift.sum(axis=1)
        if self.sums.moments.size:
            second, _, cross = np.split(self.sums.moments, 3)
            seen["second_moments"] = (second + second.T) / 2
            if self.process.has_drift:
                seen["drift_moments"] = cross + cross.T
        return seen

    def result(self, parameters: dict[str, Any]) -> Run:
        chains, counts = len(self.process.theta), self.checkpoints - self.burn_in
        averaged = self.steps - self.burn_in
        fields = {
            name: sums if name == "iterates" else (sums.T / (chains * counts)).T
            for name, sums in self.history.items()
        }
        diagnostics = {"chain_means": self.sums.theta.T / averaged}
        # A contrast is half the difference between two groups of chains, or two halves in time.
        for name in _CONTRASTS.keys() & fields.keys():
            if chains > 1:
                contrast = self._between_groups(name)
            else:
                contrast = fields[name][np.searchsorted(counts, averaged // 2)] - fields[name][-1]
            diagnostics[_CONTRASTS[name]] = contrast
        return Run(
            parameters,
            self.checkpoints,
            second_moments=fields.pop("second_moments", None),
            **fields,
            diverged=self.process.diverged(),
            diagnostics=diagnostics,
        )

    def _between_groups(self, name: str) -> np.ndarray:
        chains, averaged = len(self.process.theta), self.steps - self.burn_in
        if name == "means":
            return self.sums.signs @ (self.sums.theta.T / averaged) / chains
        return np.split(self.sums.moments, 3)[1] / (chains * averaged)

    def _advance_towards(self, end: int) -> int:
        if self.done < self.burn_in:
            end = min(end, self.burn_in)
        taken = self.process.advance(self.rng, self.sums, self.done, end - self.done)
        self.done += taken
        if self.done == self.burn_in:
            self.sums.clear()
        return taken

    def _arrays(self) -> State:
        sums = {f"sum_{name}": array for name, array in self.sums._asdict().items()}
        history = {f"history_{name}": array for name, array in self.history.items()}
        return self.process.state() | sums | history

    def _generators(self) -> dict[str, np.random.Generator]:
        return {"rng": self.rng} | self.process.generators()

    def _snapshot(self) -> State:
        saved = self._arrays() | {"step": np.array(self.done), "steps": np.array(self.steps)}
        saved["gradients"] = np.array(work.spent())
        for name, rng in self._generators().items():
            generator: Any = rng.bit_generator.state
            spare = np.array([generator["has_uint32"], generator["uinteger"]], np.uint64)
            saved[name] = np.concatenate([generator["state"]["state"], spare])
        return saved

    def _resume(self, saved: State) -> None:
        self.done = int(saved["step"])
        work.spend(float(saved["gradients"]) - work.spent())
        for name, array in self._arrays().items():
            array[...] = saved[name]
        for name, rng in self._generators().items():
            generator: Any = rng.bit_generator.state
            generator["state"]["state"] = saved[name][:-2]
            generator["has_uint32"], generator["uinteger"] = map(int, saved[name][-2:])
            rng.bit_generator.state = generator
