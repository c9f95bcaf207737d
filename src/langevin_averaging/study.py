"""What `la.scaling` returns. Users' pickles name this module, so the class has to stay here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from .curves.ladder_runs import Finished
from .helpers import checks
from .plots.kinds import FONT_SIZE, LADDER_VIEWS, WIDTH, Wording, check_page
from .plots.requests import reworded

# These are slow to import, and most users of the package need neither.
if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_EMPTY = "The study was interrupted before any seed had run a whole ladder."


@dataclass(frozen=True, repr=False)
class Study:
    """What `scaling` returns: tables with the workflow's columns where they apply.

    Attributes:
        runs: all finished runs, for `resume`, also those that only the search needed. A study of
            release 0.3.0 has none.
        interrupted: whether Ctrl-C or an error stopped it, so the tables may lack ladders or seeds.
        tuning: each setting's score on the tuning seeds, with the picks marked. It is None without
            `tune`, and in an interrupted study.
    """

    metrics: "pd.DataFrame"
    thresholds: "pd.DataFrame"
    exponents: "pd.DataFrame"
    runs: Finished | None = None
    interrupted: bool = False
    tuning: "pd.DataFrame | None" = None

    def plot(
        self,
        kind: str = "scaling",
        *,
        title: str = "",
        legend: Mapping[str, str] | None = None,
        against: str | None = None,
        per: float | str | None = None,
        axes: Sequence[str] | None = None,
        width: float = WIDTH,
        font_size: float = FONT_SIZE,
    ) -> "Figure":
        """Draw n* against d, or against one of `model_keys`. Most other kinds show overlap².

        Args:
            kind: 'scaling', 'overlap', 'collapse', 'methods', 'heat' or 'tuning'.
            legend: what to call each method.
            per: the power of d by which 'scaling' divides n*: a number, or a formula in k.
            axes: the two keys that 'heat' is drawn over, such as ['n', 'd'].
            width, font_size: in inches, and in points.
        """
        from .plots import style
        from .plots.render import render
        from .plots.scaling import level_of

        check_page(width, font_size)
        checks.one_of("kind", kind, ("scaling", *LADDER_VIEWS, "heat", "tuning"))
        if self.metrics.empty:
            with style.page(width, font_size):
                return style.note(_EMPTY)
        given = {"title": title, "legend": legend, "against": against, "per": per, "axes": axes}
        wording = reworded(Wording(level=level_of(self.thresholds)), kind, self.metrics, **given)
        return render(kind, partial(getattr, self), width, font_size, wording)

    def latex(self, table: str, *, legend: Mapping[str, str] | None = None) -> str:
        """Return a table for a paper, as the workflow writes it. It needs the package booktabs.

        Args:
            table: 'thresholds' or 'exponents'.
            legend: what to call each method.
        """
        from .plots.latex import guarded
        from .plots.paper_tables import PaperTables

        checks.one_of("table", table, ("thresholds", "exponents"))
        if self.metrics.empty:
            return f"% {_EMPTY}\n"
        wording = reworded(Wording(), "scaling", self.metrics, legend=legend)
        tables = PaperTables(self.metrics, wording.legend)
        if table == "thresholds":
            return guarded(tables.thresholds(self.thresholds))
        return guarded(tables.exponents(self.exponents))

    def __repr__(self) -> str:
        from .plots.findings import of_fits

        if self.metrics.empty:
            held = sum(map(len, (self.runs or {}).values()))
            return f"{_EMPTY} It holds {held:,} finished runs, for resume."
        table = of_fits(self.exponents, ["method", "setting"]).drop(columns="theory")
        table = table.fillna({"caveat": ""})
        note = "\nThe study was interrupted, and holds what was done." if self.interrupted else ""
        return table.to_string(index=False, na_rep="?") + note
