"""Corollary 1, from the measured exponents of the sample size in d."""

import math

import pandas as pd

from ..theory import bounds
from .studies.statistics import Row
from .verdict import BEYOND, Verdict, decide

FINITE_D = 0.35  # what a slope over small d may exceed its limit by
_WIDTH = 1.96  # standard errors in half a 95% interval


def judge(exponents: pd.DataFrame) -> list[Verdict]:
    """Test the rows of the exponents table that it speaks of, as upper bounds."""
    verdicts = []
    # A column with no number in it may hold None.
    for row in exponents.replace({None: math.nan}).to_dict("records"):
        theory = row["theory"]
        if row["method"] == "warm_start":
            verdicts.append(_at_most("Corollary 1: exponent of n in d", row, theory, FINITE_D))
            if row["k"] == 3:
                claim = "Corollary 1: exponent below Algorithm 1's"
                verdicts.append(_at_most(claim, row, bounds.averaging_exponent(row["k"]), 0))
    return verdicts


def _at_most(claim: str, row: Row, bound: float, allowance: float) -> Verdict:
    exponent, low, high = row["exponent"], row["low"], row["high"]
    # The interval is lopsided: only its end that faces the bound can change the verdict.
    reach = exponent - low if exponent > bound + allowance else high - exponent
    link = f", {row['link']}" if isinstance(row["link"], str) else ""
    span = f"d={row['d_min']:g} to {row['d_max']:g}"
    return decide(
        claim,
        f"{row['experiment']}: {row['model']}{link}, k={row['k']}, {row['setting']}, "
        f"{row['estimator']}, {span}",
        "closed form" if "first=limit" in row["setting"] else BEYOND,
        measured=exponent,
        test="at most",
        predicted=bound,
        error=max(reach, 0.0) / _WIDTH,
        allowance=allowance,
        resolution=-math.inf,  # the allowance is generous, so the whole interval must respect it
        width=_WIDTH,
    )
