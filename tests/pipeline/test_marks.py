"""No figure or table passes a run off as what it is not."""

import json
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from workflow_tools import ROOT

import langevin_averaging as la
from langevin_averaging.curves import flags, ladders, naming, tuning
from langevin_averaging.plots import findings, scaling, slopes, style
from langevin_averaging.plots.kinds import Wording
from langevin_averaging.plots.paper_tables import PaperTables
from langevin_averaging.plots.render import render
from langevin_averaging.study import Study


def runs(method, square=lambda d, n, seed: n / (n + d**2), seeds=6, **keys):
    """Return a ladder of four rungs at three d."""
    grid = [[8, 12, 16], [16, 64, 256, 1024], range(seeds)]
    rows = pd.MultiIndex.from_product(grid, names=["d", "n", "seed"]).to_frame(index=False)
    return rows.assign(
        overlap=np.sqrt(square(rows["d"], rows["n"], rows["seed"])),
        **{"experiment": "e", "model": "tensor_pca", "link": None, "k": 4, "ladder": True},
        **{"method": method, "estimator": "average", "chosen": False, "function": "my:method"},
        **{"status": "ok", "not_converged": False, "n_formula": "", "model_keys": "{}"},
        setting=naming.setting(keys),
        method_keys=json.dumps(keys),
    ).astype({"link": "string"})


def words(figure):
    return " ".join(" ".join(text.get_text() for text in figure.findobj(Text)).split())


@pytest.fixture(scope="module")
def tables():
    wild = runs("wild").assign(status=["stuck"] * 60 + ["left_equator"] * 7 + ["ok"] * 5)
    greedy = runs("greedy", budget="d * n").assign(gradients=8 * 1024)
    thrifty = runs("thrifty", budget="d * n").eval("gradients = d * n")
    metrics = pd.concat([wild, greedy, thrifty], ignore_index=True)
    return ladders.tables(metrics) | {"metrics": metrics}


def test_the_figure_the_report_and_the_end_of_the_run_count_the_flagged_runs(tables):
    figure = words(render("scaling", tables.get, 5.5, 8))
    closing = "\n".join(findings.of_flagged(tables["metrics"]))
    for text in (figure, closing):
        assert "wild (60 of 72 runs stuck, 7 left the equator)" in text
        assert "greedy (54 of 72 runs over budget)" in text  # on all rungs but the last
        assert "thrifty (" not in text
    (report,) = findings.of_experiment(tables["metrics"], tables["exponents"])
    assert "60 of 72 runs stuck" in report and report.count("over budget") == 1


def test_a_printed_study_counts_them_too(tables):
    fits = tables["exponents"].assign(exponent=0.63, low=-0.64, high=3.41)
    printed = " ".join(repr(Study(**tables | {"exponents": fits})).split())
    assert "60 of 72 runs stuck" in printed and "1 [−1, 4]" in printed and "0.63" not in printed


def test_both_latex_tables_mark_the_flagged_runs(tables):
    paper = PaperTables(tables["metrics"], None)
    exponents, thresholds = (getattr(paper, n)(tables[n]) for n in ("exponents", "thresholds"))
    assert r"60/72\textsuperscript{a}, 7/72\textsuperscript{b}" in exponents
    assert r"12/24\textsuperscript{a}, 7/24\textsuperscript{b}" in thresholds
    for table in (exponents, thresholds):
        assert "{a}Runs that stuck" in table and "{c}Runs that spent more" in table
        (thrifty,) = [row for row in table.splitlines() if row.startswith("thrifty &")]
        assert "superscript" not in thrifty


def test_thresholds_that_give_no_cause_are_marked_too(tables):
    stored = tables["thresholds"].drop(columns=list(flags.WORDS))
    with style.page():
        figure = scaling.against_d(stored, tables["exponents"], Wording())
    assert "wild (67 of 72 runs off the equator or diverged)" in words(figure)


def test_stored_runs_on_a_tensor_are_counted_though_it_has_no_link():
    assert "time ε²" in words(la.plot(ROOT / "tests/stored/release_0_4", "budget", kind="time"))


def test_a_tuned_curve_keeps_the_overspending_of_its_pick():
    cheap = runs("mine", lambda d, n, seed: n / (n + 2 * d**2), budget="100")
    metrics = pd.concat([cheap, runs("mine", budget="10")], ignore_index=True)
    metrics = flags.with_over_budget(metrics.assign(gradients=50))
    scan = tuning.scan(metrics)
    metrics = tuning.with_tuned(metrics, scan)
    (_, line) = findings.of_flagged(metrics)
    assert line.endswith("mine, tuned (72 of 72 runs over budget)")
    figure = render("tuning", {"metrics": metrics, "tuning": scan}.get, 5.5, 8)
    assert "72 of 144 runs over budget" in words(figure)


@pytest.mark.parametrize(
    ("exponent", "low", "high", "printed"),
    [
        (0.63, -0.64, 3.41, ("1", "-1", "4")),
        (1.88, 1.72, 2.04, ("1.9", "1.7", "2.1")),
        (1.993, 1.971, 2.014, ("1.99", "1.97", "2.02")),
        (-0.02, -0.31, 0.28, ("0.0", "-0.4", "0.3")),
        (4.21, 2.81, np.nan, ("4", "2", "?")),
    ],
)
def test_a_slope_has_the_digits_that_its_interval_supports(exponent, low, high, printed):
    assert slopes.digits(SimpleNamespace(exponent=exponent, low=low, high=high)) == printed


def test_a_figure_divides_a_slope_and_its_interval_alike(tables):
    fits = tables["exponents"].assign(exponent=2.63, low=1.36, high=5.41)
    figure = render("scaling", (tables | {"exponents": fits}).get, 5.5, 8, Wording(per=2))
    assert "1±3" in words(figure) and "0.63" not in words(figure)


@pytest.mark.parametrize(
    ("square", "height"),
    [
        (lambda d, n, seed: 0.9 * (seed % 2), 0.45),
        (lambda d, n, seed: 1.0 * (seed % 12 < 7), 7 / 12),
        (lambda d, n, seed: n / (n + 2000), np.nan),  # still rising
        (lambda d, n, seed: 1 / d, np.nan),  # at chance
        (lambda d, n, seed: 0.9 + 0 * n, np.nan),  # far above the level
    ],
)
def test_a_plateau_is_told_from_a_ladder_that_is_too_short(square, height):
    metrics = runs("mine", square, seeds=12)
    fitted = ladders.tables(metrics)
    np.testing.assert_allclose(fitted["thresholds"]["plateau"], height)
    (line,) = findings.of_thresholds(fitted["thresholds"])
    table = PaperTables(metrics, None).thresholds(fitted["thresholds"])
    assert ("lower `level`, such as 0.2" in line) == ("levels off" in table) == (height > 0)


def test_a_study_names_a_method_whose_runs_left_the_equator():
    def model(d, n, seed):
        return la.tensor_pca(d, k=2, n=n, seed=seed)

    methods = {"pulled": lambda problem: la.langevin(problem, eps=40, T=2, chains=2)}
    with pytest.warns(UserWarning, match="no threshold|pulled.*2 of 2 runs left") as shown:
        la.scaling(model, methods, d=[16], seeds=2, n=lambda d: [5000], progress=False)
    assert "2 of 2 runs left the equator" in str(shown[-1].message)


def test_a_search_from_a_random_start_at_odd_k_names_its_plateau():
    def ascent(problem, seed):
        """Small steps lead to θ* only from a start with a positive overlap."""
        theta = np.random.default_rng(seed).standard_normal(problem.d)
        for _ in range(60):
            theta = theta / np.linalg.norm(theta)
            theta = theta + 0.3 * problem.drift(theta)
        return theta

    def study(level):
        def model(d, n, seed):
            return la.tensor_pca(d, k=3, n=n, seed=seed)

        return la.scaling(model, {"ascent": ascent}, d=[12], level=level, progress=False)

    with pytest.warns(UserWarning, match="ascent reaches a plateau.*lower `level`, such as 0.2"):
        study(0.5)
    mended = study(0.2).thresholds.squeeze()
    assert np.isnan(mended["plateau"]) and not mended["censored"]
