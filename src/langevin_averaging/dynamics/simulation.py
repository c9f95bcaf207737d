"""The loop that both dynamics share: advance, take checkpoints, and allow a resume."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Protocol

import numpy as np

from ..threads import one_thread
from .work import checkpoint_count

State = dict[str, np.ndarray]


class Journal(Protocol):
    """Where a long run reports progress and leaves its state. The workflow supplies one."""

    def restore(self) -> State | None:
        """Return the last state kept, if there is one."""

    def record(self, fraction: float, state: Callable[[], State]) -> None:
        """Note how far the run is, and keep `state()` if it is time to."""


def checkpoint_steps(steps: int, d: int) -> np.ndarray:
    """Space checkpoints evenly in log time, with one half-way."""
    marks = np.rint(np.geomspace(1, steps, checkpoint_count(d))).astype(np.int64)
    return np.unique([*marks[:-1], max(steps // 2, 1), steps])


class Simulation(ABC):
    """A process whose whole state is `rng` and the arrays in `state`.

    Where it pauses depends on its parameters alone, so a resumed run repeats an undisturbed one
    bit for bit.
    """

    def __init__(self, steps: int, d: int, rng: np.random.Generator, state: State) -> None:
        self.steps, self.rng, self.state = steps, rng, state
        self.checkpoints = checkpoint_steps(steps, d)
        state["step"] = np.zeros((), np.int64)
        for name, value in self.observe().items():
            shape = (len(self.checkpoints), *value.shape)
            state[f"history_{name}"] = np.full(shape, np.nan, value.dtype)

    @abstractmethod
    def advance(self, limit: int) -> int:
        """Take at most `limit` steps, a fraction of a second's worth, and say how many."""

    @abstractmethod
    def observe(self) -> State:
        """Return what a checkpoint keeps."""

    @abstractmethod
    def should_stop(self) -> bool:
        """Tell whether going on is pointless."""

    def complete(self, journal: Journal | None) -> None:
        step = self.state["step"]
        # The products are too small to share among threads anyway.
        with one_thread():
            while step < self.steps:
                index = int(np.searchsorted(self.checkpoints, step, side="right"))
                step += self.advance(int(self.checkpoints[index] - step))
                if self.should_stop():
                    return
                if step == self.checkpoints[index]:
                    for name, value in self.observe().items():
                        self.state[f"history_{name}"][index] = value
                if journal is not None:
                    journal.record(int(step) / self.steps, self._snapshot)

    def resume(self, saved: State) -> None:
        for name, array in self.state.items():
            array[...] = saved[name]
        generator: Any = self.rng.bit_generator.state
        generator["state"]["state"] = saved["rng"][:-2]
        generator["has_uint32"], generator["uinteger"] = map(int, saved["rng"][-2:])
        self.rng.bit_generator.state = generator

    def averages(self, name: str, chains: int = 1) -> np.ndarray:
        """Return the history of a running sum, divided by the number of its terms."""
        sums = self.state[f"history_{name}"]
        return sums / (chains * self.checkpoints).reshape(-1, *[1] * (sums.ndim - 1))

    def time_contrast(self, averages: np.ndarray) -> np.ndarray:
        """Return half the difference between the averages over the two halves of the run."""
        half = np.searchsorted(self.checkpoints, self.steps // 2)
        return averages[half] - averages[-1]

    def _snapshot(self) -> State:
        generator: Any = self.rng.bit_generator.state
        spare = np.array([generator["has_uint32"], generator["uinteger"]], np.uint64)
        return self.state | {"rng": np.concatenate([generator["state"]["state"], spare])}
