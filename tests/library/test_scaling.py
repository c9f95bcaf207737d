"""`la.scaling` and `la.thresholds`, on problems whose thresholds are known."""

import warnings
from functools import partial
from itertools import combinations
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import langevin_averaging as la
from langevin_averaging.curves import search

scaling = partial(la.scaling, progress=False)


def shifted(d, n, seed, kappa=0):
    """One noisy look at the truth. Its overlap² is ½ at about n = d·(1 + kappa)."""
    rng = np.random.default_rng(seed)
    truth = rng.standard_normal(d)
    truth /= np.linalg.norm(truth)
    return SimpleNamespace(
        d=d, n=n, k=1, truth=truth, seen=truth + rng.standard_normal(d) * ((1 + kappa) / n) ** 0.5
    ), truth


def look(problem):
    return problem.seen


def exactly(threshold):
    """Return a method whose overlap² is n / (n + threshold(d))."""

    def method(problem):
        across = problem.seen - (problem.seen @ problem.truth) * problem.truth
        return (
            problem.truth
            + across / np.linalg.norm(across) * (threshold(problem.d) / problem.n) ** 0.5
        )

    return method


@pytest.fixture(scope="module")
def study():
    methods = {f"power {p}": exactly(lambda d, p=p: d**p) for p in (1, 1.5, 2, 2.5, 3)}
    return scaling(shifted, {"look": look} | methods, d=[8, 16, 32], theory={"look": 1})


def test_thresholds_a_thousandfold_apart_are_found_with_their_exponents(study):
    rows = study.thresholds.query("method != 'look'")
    powers = rows["method"].str[6:].astype(float)
    assert np.allclose(rows["n_star"], rows["d"] ** powers, rtol=0.01)
    fits = study.exponents.set_index("method")
    assert np.allclose(fits["exponent"].drop("look"), [1, 1.5, 2, 2.5, 3], atol=0.01)
    assert fits["low"]["look"] < fits["theory"]["look"] == 1 < fits["high"]["look"]


@settings(deadline=None, derandomize=True, database=None)
@given(st.floats(8, 22), st.floats(1, 4))
def test_a_search_brackets_the_crossing_for_twice_the_work_of_four_good_rungs(power, steepness):
    spent, n_star = set(), 2**power

    def squares(n, seeds):
        spent.update((n, seed) for seed in seeds)
        return [1 / (1 + (n_star / n) ** steepness)] * len(seeds)

    rungs = search.ladder([squares], range(12), 0.5, 20, 1, 10**8)
    assert rungs[0] < n_star / 3 and 3 * n_star < rungs[-1]
    spent |= {(n, seed) for n in rungs for seed in range(12)}
    four = 12 * n_star * sum(2 ** np.array([-1.5, -0.5, 0.5, 1.5]))
    # These seeds agree, so the gap at the crossing is halved too: four times bring 2 below 1.05.
    halving = {n for n in rungs if not np.log2(n / rungs[0]).is_integer()}
    assert sum(n for n, _ in spent if n not in halving) <= 2 * four and len(halving) <= 4


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_a_search_adds_rungs_at_a_step_until_the_exponent_is_known():
    def step(problem):
        return problem.truth if problem.n >= 3.1 * problem.d**1.25 else 0 * problem.truth

    found = scaling(shifted, {"step": step}, d=[16, 32, 64], seeds=4)
    rows, fit = found.thresholds, found.exponents.iloc[0]
    assert (3.1 * rows["d"] ** 1.25).between(rows["low"], rows["high"]).all()
    assert fit["low"] < 1.25 < fit["high"] < fit["low"] + 0.08


def test_a_search_adds_no_rung_where_the_seeds_leave_more_doubt():
    rungs = scaling(shifted, {"look": look}, d=8).metrics["n"].unique()
    assert set(rungs[1:] / rungs[:-1]) == {2}


def test_a_method_that_changes_its_problem_harms_no_other():
    def spoil(problem):
        seen = problem.seen.copy()
        problem.seen[1:] = 0
        return seen

    study = scaling(shifted, {"spoil": spoil, "look": look}, d=20, n=lambda d: [5, 20, 80])
    assert study.thresholds["n_star"].nunique() == 1 and not study.thresholds["censored"].any()


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_a_search_goes_on_past_sizes_that_are_too_small_to_standardise():
    def whitened(problem):
        data = la.standardise(problem.X, problem.y)
        return data.to_original(data.y @ data.X)

    study = scaling(partial(la.single_index, link="identity"), {"whitened": whitened}, d=8)
    failed = study.metrics["status"] == "diverged"
    assert failed.any() and failed.equals(study.metrics["n"] <= 8)
    assert 8 < study.thresholds["n_star"].item() < 40


def test_one_direction_is_not_scored_as_a_plane():
    def plane(d, n, seed):
        return shifted(d, n, seed)[0], np.eye(d)[:2]

    with pytest.raises(ValueError, match=r"half gave 1 direction.*truth has 2"):
        scaling(plane, {"half": lambda problem: np.eye(problem.d)[0]}, d=8)


def test_the_level_defines_the_threshold():
    found = scaling(shifted, {"m": exactly(lambda d: 100)}, d=8, seeds=2, level=0.8).thresholds
    assert found["n_star"].item() == pytest.approx(400, rel=0.03) and found["level"].item() == 0.8


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_a_method_that_never_succeeds_stops_at_the_cap_and_is_named():
    with pytest.warns(UserWarning, match="lost has no threshold at d = 8.*above 512.*most_n"):
        found = scaling(shifted, {"lost": lambda p: 0 * p.seen}, d=[8], seeds=2, most_n=1000)
    assert found.metrics["n"].max() == 512 and set(found.metrics["status"]) == {"diverged"}


@pytest.mark.filterwarnings("ignore:.*has no threshold")
def test_a_methods_seed_is_not_the_models():
    def guess(problem, seed):
        return np.random.default_rng(seed).standard_normal(problem.d)

    assert scaling(shifted, {"m": guess}, d=50, n=lambda d: [9]).metrics["overlap"].max() < 0.5


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_a_run_gives_the_papers_estimator_and_the_rows_equal_a_plain_loop():
    methods = {"run": lambda p: la.langevin(p, eps=1, T=9, seed=3), "limit": la.stationary_limit}
    found = scaling(partial(la.tensor_pca, k=2), methods, d=6, seeds=[4, 7], n=lambda d: [1, 99.6])
    rows = found.metrics.set_index(["method", "n", "seed"])["overlap"]
    problem, truth = la.tensor_pca(6, 2, 100, 7)
    assert rows["limit", 100, 7] == pytest.approx(abs(la.stationary_limit(problem) @ truth))
    assert rows["run", 100, 7] == pytest.approx(
        abs(la.estimate(methods["run"](problem), k=2) @ truth)
    )


@pytest.mark.filterwarnings("ignore:.*marked for flagged runs")
def test_a_run_has_the_workflows_columns_and_fails_where_it_returns_nothing():
    def whitened(problem):
        data = la.standardise(problem.X, problem.y)
        return la.langevin(la.SingleIndex(data.X, data.y, "identity", check=False), eps=1, T=20)

    model = partial(la.single_index, link="identity")
    study = scaling(model, {"m": whitened}, d=6, seeds=2, n=lambda d: [4, 400])
    low, high = (rows for _, rows in study.metrics.groupby("n"))
    assert set(study.metrics["estimator"]) == {"average"} and len(study.thresholds) == 1
    assert set(low["status"]) == {"diverged"} and (high[["eps", "T"]] == [1, 20]).all(axis=None)
    assert (high["agreement"] > 0.9).all()


def test_a_search_on_tensors_is_not_capped_by_the_memory_of_n_rows():
    def model(d, n, seed):
        return la.tensor_pca(d, 1, n / 10**5, seed)

    study = scaling(model, {"limit": la.stationary_limit}, d=100, seeds=4)
    assert study.thresholds["n_star"].item() == pytest.approx(10**7, rel=0.3)


def test_a_warning_of_every_run_is_shown_once():
    def warns(problem):
        warnings.warn("take care", stacklevel=1)
        return problem.seen

    with pytest.warns(UserWarning, match="take care") as shown:
        scaling(shifted, {"m": warns}, d=8, seeds=2)
    assert len(shown) == 1


def test_any_frame_gives_the_same_fits(study):
    frame = study.metrics[["method", "d", "n", "seed", "overlap"]].sample(frac=1, random_state=0)
    fits = la.thresholds(frame, by="method")[1].set_index("method")[["exponent", "low", "high"]]
    pd.testing.assert_frame_equal(
        fits, study.exponents.set_index("method").loc[fits.index, fits.columns]
    )
    alone = la.thresholds(frame.query("method == 'look'"))[1]
    assert alone["exponent"].item() == pytest.approx(fits["exponent"]["look"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.drop(columns="seed"), "no column 'seed'"),
        (lambda f: f.assign(n=0), "each n"),
        (lambda f: f.assign(overlap=95), "cosine"),
        (lambda f: pd.concat([f, f]), "`by`"),
        (lambda f: f[:0], "at least one row"),
    ],
)
def test_a_bad_frame_is_refused(study, change, message):
    with pytest.raises(ValueError, match=message):
        la.thresholds(change(study.metrics), by=["method"])


@pytest.mark.parametrize(
    "bad",
    [{"d": []}, {"d": [1]}, {"seeds": 0}, {"n": [1, 2]}, {"level": 1}, {"theory": {"x": 1}}],
    ids=str,
)
def test_a_bad_argument_is_named(bad):
    with pytest.raises(ValueError, match=rf"\b{next(iter(bad))}\b"):
        scaling(shifted, {"look": look}, **{"d": [8]} | bad)


def test_six_curves_fit_a_column_with_their_exponents_and_no_text_collides(study):
    figure = study.plot(width=3.25, title="Spiked $inputs", legend={"look": "Our method"})
    figure.draw_without_rendering()
    (axes,), fit = figure.axes, study.exponents.set_index("method").loc["look"]
    (legend,) = figure.legends
    names = [text.get_text() for text in legend.texts]
    colour = legend.legend_handles[names.index("Our method")].get_color()
    (end,) = [each.get_text() for each in axes.texts if each.get_color() == colour]
    assert end.split()[0] == f"{fit.exponent:.1f}"
    assert axes.get_title() == "Spiked $inputs" and figure.get_figheight() < 4.5
    assert len({handle.get_color() for handle in legend.legend_handles[:6]}) == 6
    parts = [*legend.texts, axes.xaxis.label, axes.yaxis.label, axes.title]
    boxes = [part.get_window_extent() for part in (*parts, axes)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*box.p0) and figure.bbox.contains(*box.p1) for box in boxes)


def test_a_collapse_takes_the_fitted_exponent_where_theory_gives_none(study):
    names = {axes.get_xlabel() for axes in study.plot("collapse").axes}
    assert "n / d" in names
    assert all(any(f"fitted a = {slope}±" in name for name in names) for slope in ("2.00", "1.50"))


def test_the_threshold_is_drawn_against_a_key_of_the_model():
    found = scaling(shifted, {"look": look}, d=40, seeds=200, model_keys={"kappa": [0, 4, 9]})
    (axes,) = found.plot().axes
    assert axes.get_xlabel() == "kappa" and axes.get_title() == "shifted, k = 1\nd = 40"
    np.testing.assert_allclose(axes.lines[0].get_xydata(), [[0, 40], [4, 200], [9, 400]], rtol=0.1)


def test_a_key_named_level_is_not_taken_for_the_thresholds():
    def model(d, n, seed, level):
        return shifted(d, n, seed, level)

    (axes,) = scaling(model, {"look": look}, d=20, model_keys={"level": [2, 4]}).plot().axes
    assert axes.get_xlabel() == "level" and axes.get_ylabel().endswith("= 0.5")
    assert list(axes.lines[0].get_xdata()) == [2, 4]
