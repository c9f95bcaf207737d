"""Which kind of figure suits an experiment, and what each kind needs. Both go by a `Runs`."""

from typing import NamedTuple

from .captions import LADDER_VIEWS


class Runs(NamedTuple):
    """What an experiment holds, as its config or its table says.

    Attributes:
        timed: its methods at a fixed n that may have checkpoints.
        direct: whether it has any other at a fixed n.
        drifts: whether it has Algorithm 1 at a fixed n and a fixed ε above 0.
        few: whether it has one d, and few enough settings to draw each over time.
    """

    ladder: bool
    file: bool
    timed: set[str]
    direct: bool
    drifts: bool
    few: bool

    def usual_kind(self) -> str:
        if self.file or self.ladder:
            return "index" if self.file else "scaling"
        return "trajectories" if self.timed == {"sgd"} and self.few and not self.direct else "grid"

    def require(self, kind: str) -> None:
        fits, need = {
            "grid": (True, ""),
            "index": (self.file, "a data file"),
            "map": (self.drifts, "langevin at a fixed n, with eps above 0"),
            "rates": ("sgd" in self.timed, "sgd at a fixed n"),
            **dict.fromkeys(("scaling", *LADDER_VIEWS), (self.ladder, "a ladder of n")),
        }.get(kind, (bool(self.timed), "a dynamics at a fixed n"))
        if not fits:
            raise ValueError(f"{kind} needs {need}")


MOST_OVER_TIME = 24
