"""From the scored rows of several curves to one table of metrics."""

from collections.abc import Iterable

import pandas as pd

from . import columns
from .decisions import USUAL_ESTIMATOR
from .engine import DIRECT
from .flags import with_over_budget
from .naming import CASE, CURVE, KEYS

_FIRST = [*CURVE, "d", "n", "seed", "eps", "T", "lr", "overlap", "iterate_rms", "status", "seconds"]
_BOOLEAN = [*columns.FLAGS, "not_converged", "lazy"]
_TEXT = ["link", "function", "start", "sampling"]
_ENTRY = [*CASE, "method", *KEYS, "chosen"]
_USUAL = (USUAL_ESTIMATOR, DIRECT)  # of a method for which the config names no estimator


def gathered(curves: Iterable[pd.DataFrame], experiment: str) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the metrics at the end of each run, and those at every checkpoint."""
    table = pd.concat(curves, ignore_index=True).assign(experiment=experiment)
    table = with_failures_spread(table, _ENTRY)
    table["chosen"] |= _stands_in_for_average(table)
    # Two entries of one method may overlap, say in their seeds. One that chose its estimators wins.
    table = table.sort_values("chosen", ascending=False, kind="stable")
    table = table.drop_duplicates([*CURVE, *KEYS, "d", "n", "seed", "step", "ladder"]).sort_index()
    table = table.astype({name: "string" for name in _TEXT if name in table})
    table = table.astype({name: "boolean" for name in _BOOLEAN if name in table})
    table = table[[*_FIRST, *table.columns.drop([*_FIRST, "call"])]]
    table = with_over_budget(table)
    final = table.pop("final")
    return table[final].drop(columns=["step", "time"]), table


def asked_for(rows: pd.DataFrame, curve: list[str]) -> pd.DataFrame:
    """Keep the curves whose estimator the config names, or is the usual one.

    The metrics hold the others only for figures that show them beside it, as the last iterate.
    """
    chosen = rows.groupby(curve, dropna=False)["chosen"].transform("any")
    return rows[chosen | rows["estimator"].isin(_USUAL)]


def _stands_in_for_average(rows: pd.DataFrame) -> pd.Series:
    """A run that keeps no second moment may have no average. It then counts by its last iterate."""
    usual = rows.assign(usual=rows["estimator"].isin(_USUAL))
    has_usual = usual.groupby(_ENTRY, dropna=False)["usual"].transform("any")
    return (rows["estimator"] == "last") & ~has_usual


def returned_nothing(rows: pd.DataFrame) -> pd.Series:
    return (rows["estimator"] == DIRECT) & (rows["status"] == "diverged")


def with_failures_spread(table: pd.DataFrame, method: list[str]) -> pd.DataFrame:
    """Count a call that returned nothing as a failure of each estimator of its method's runs.

    Its own row says `direct`, since the call did not show that it would have returned a run.
    The runs of one method are those that agree in the columns `method`.
    """
    failed = returned_nothing(table)
    if not failed.any():
        return table
    estimators = table.loc[~failed, [*method, "estimator"]].drop_duplicates()
    spread = table[failed].drop(columns="estimator").reset_index(names="place")
    spread = spread.merge(estimators, how="left", on=method).fillna({"estimator": DIRECT})
    table = pd.concat([table[~failed], spread.set_index("place")])
    return table.sort_index(kind="stable").reset_index(drop=True)
