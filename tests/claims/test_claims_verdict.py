"""The decision rule, and the verdicts on exponents."""

import math

import pandas as pd
import pytest

from langevin_averaging.claims import averages, rates, theorem1
from langevin_averaging.claims.verdict import BEYOND, WITHIN, decide


@pytest.mark.parametrize(
    ("test", "measured", "error", "expected"),
    [
        ("equal", 1.05, 0.01, "holds"),
        ("equal", 1.07, 0.01, "fails"),
        ("equal", 0.93, 0.01, "fails"),
        ("equal", 1.0, 0.2, "inconclusive"),
        ("equal", 2.0, 0.2, "fails"),
        ("at most", 0.1, 0.01, "holds"),
        ("at most", 0.1, 0.2, "holds"),
        ("at most", 0.9, 0.2, "inconclusive"),
        ("at most", 1.07, 0.01, "fails"),
        ("at least", 5.0, 0.2, "holds"),
        ("at least", 0.93, 0.01, "fails"),
        ("equal", math.nan, 0.01, "inconclusive"),
        ("at most", 0.1, math.nan, "inconclusive"),
    ],
)
def test_rule(test, measured, error, expected):
    verdict = decide(
        "", "", WITHIN, measured=measured, test=test, predicted=1, error=error, allowance=0.03
    )
    assert verdict.verdict == expected
    assert verdict.tolerance == pytest.approx(0.03 + 3 * error, nan_ok=True)


@pytest.mark.parametrize(
    ("k", "eps", "T", "chains", "expected"),
    [
        (3, 0.5, 256, 1, WITHIN),
        (3, 0.5, 255, 1, BEYOND),
        (3, 0.6, 1e9, 1, BEYOND),
        (3, 0.5, 1e9, 2, BEYOND),
        (4, 0.125, 65536, 1, WITHIN),
        (4, 0.125, 65535, 1, BEYOND),
        (4, 0.25, 1e9, 1, BEYOND),
    ],
)
def test_only_single_chains_inside_both_bounds_are_within_range(k, eps, T, chains, expected):
    assert averages.regime(k, 4, eps, T, chains) == expected


def exponent_row(**changes):
    row = {"experiment": "scaling", "model": "tensor_pca", "link": None, "k": 3}
    row |= {"method": "warm_start", "setting": "default", "estimator": "direct", "theory": 2}
    row |= {"exponent": 1.9, "low": 1.7, "high": 2.1, "d_min": 8, "d_max": 32, "dimensions": 4}
    return row | changes


@pytest.mark.parametrize(
    ("exponent", "low", "high", "expected"),
    [
        (1.9, 1.7, 2.1, "holds"),
        (1.0, 0.2, 1.8, "holds"),
        (2.2, 2.0, 2.4, "inconclusive"),
        (2.5, 2.3, 2.55, "inconclusive"),
        (2.5, 2.4, 3.5, "fails"),
        (1.9, None, None, "inconclusive"),
        (math.nan, math.nan, math.nan, "inconclusive"),
    ],
)
def test_corollary_1_is_an_upper_bound(exponent, low, high, expected):
    verdict, _ = rates.judge(pd.DataFrame([exponent_row(exponent=exponent, low=low, high=high)]))
    assert (verdict.verdict, verdict.regime) == (expected, BEYOND)


@pytest.mark.parametrize(("exponent", "expected"), [(1.5, "holds"), (2.2, "fails")])
def test_corollary_1_also_beats_algorithm_1(exponent, expected):
    interval = {"exponent": exponent, "low": exponent - 0.1, "high": exponent + 0.1}
    verdicts = rates.judge(
        pd.DataFrame([exponent_row(method="warm_start", theory=1.5, **interval)])
    )
    assert [verdict.verdict for verdict in verdicts] == [expected] * 2


def test_other_curves_are_not_judged():
    assert rates.judge(pd.DataFrame([exponent_row(method="limit")])) == []


def test_no_exponents_give_no_verdicts():
    assert rates.judge(pd.DataFrame()) == []
    assert theorem1.judge(pd.DataFrame()) == []


@pytest.mark.parametrize(
    ("low", "high", "seeds", "expected"),
    [
        (0.85, 1.15, 6, "holds"),
        (0.6, 1.1, 6, "holds"),
        (math.nan, 0.5, 6, "holds"),
        (0.9, 1.5, 6, "inconclusive"),
        (1.5, 2, 6, "fails"),
        (0.9, math.nan, 6, "inconclusive"),
        (0.85, 1.15, 5, "inconclusive"),
        (1.5, 2, 5, "inconclusive"),
    ],
)
def test_a_part_of_theorem_1_needs_its_whole_interval_under_the_bound(low, high, seeds, expected):
    row = exponent_row(d=32, seeds=seeds, noise=math.nan, predicted=340.0, n_star=340.0)
    row |= {"over_limit": 1.0, "over_limit_low": low, "over_limit_high": high}
    row |= {"low": 340 * low, "high": 340 * high}
    run = row | {"method": "langevin", "estimator": "average"}
    rows = [run, row | {"method": "limit"}, run | {"setting": "eps=9", "d": 64}]
    verdicts = theorem1.judge(pd.DataFrame(rows))
    slope = "holds" if expected == "holds" else "inconclusive"  # it needs a formula that fits
    assert [verdict.verdict for verdict in verdicts] == [expected, expected, slope]
    assert verdicts[0].setting == "tensor PCA, k = 3, d=32" + ", too few seeds" * (seeds < 6)
