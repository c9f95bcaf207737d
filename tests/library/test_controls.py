"""A run's start, burn-in and schedule against exact laws; its warning and its progress bar."""

import warnings
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plain_versions import MemoryJournal, assert_same_run, random_points

import langevin_averaging as la
from langevin_averaging.dynamics import duration
from langevin_averaging.theory.exact_laws import von_mises_fisher_mean

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

D = 9
MU = random_points(D)
LINEAR = la.TensorPCA(MU)
SAMPLES = la.single_index(D, 100, "tanh(t)")[0]
BOTH_PATHS = pytest.mark.parametrize("compiled", [False, True])

LANGEVIN = partial(la.langevin, SAMPLES, eps=lambda t: 2 * t, T=1, dt=0.01, burn_in=0.3, init=MU)
SGD = partial(la.sgd, SAMPLES, lr=0.01, steps=301, burn_in=100, init=MU)


def assert_near(values, expected, bias):
    """Allow four standard errors over the chains, and the step's relative bias."""
    error = values.std() / np.sqrt(len(values))
    assert abs(values.mean() - expected) < 4 * error + bias * expected


@BOTH_PATHS
def test_brownian_motion_forgets_its_start_at_the_exact_rate(compiled):
    rate, burn_in, T, dt = (D - 1) / 2, 0.1, 0.4, 0.001
    run = la.langevin(
        LINEAR, eps=0, T=T, dt=dt, burn_in=burn_in, init=3 * MU, chains=2000, compiled=compiled
    )
    assert (run.steps[0], run.steps[-1], run.parameters["burn_in_steps"]) == (101, 400, 100)
    for steps, iterates in zip(run.steps[::8], run.iterates[::8], strict=True):
        assert_near(iterates @ MU, np.exp(-rate * steps * dt), bias=D * dt)
    average = (np.exp(-rate * burn_in) - np.exp(-rate * T)) / (rate * (T - burn_in))
    assert_near(run.diagnostics["chain_means"] @ MU, average, bias=D * dt)
    assert_allclose(run.mean, run.diagnostics["chain_means"].mean(axis=0), atol=1e-12)


@BOTH_PATHS
@pytest.mark.parametrize(("before", "after"), [(0, 6), (12, 3)])
def test_after_a_switch_of_eps_the_law_is_the_new_one(before, after, compiled):
    options = {"T": 12, "burn_in": 4, "chains": 256, "compiled": compiled}
    run = la.langevin(LINEAR, eps=lambda t: np.where(t < 2, before, after), **options)
    assert run.parameters["eps"] is None
    assert_near(run.diagnostics["chain_means"] @ MU, von_mises_fisher_mean(D, after), bias=0.01)


@BOTH_PATHS
def test_a_constant_schedule_is_that_constant_and_is_read_at_midpoints(compiled):
    times, run = set(), partial(la.langevin, SAMPLES, T=1, dt=0.02, compiled=compiled)
    assert_array_equal(run(eps=lambda t: times.add(t) or 2).means, run(eps=2).means)
    assert_allclose(sorted(times), np.arange(0.01, 1, 0.02))


@pytest.mark.parametrize("method", [partial(LANGEVIN, chains=4), SGD], ids=["langevin", "sgd"])
def test_a_burn_in_is_left_out_of_the_sums_of_the_same_path(method):
    run = method(compiled=False)
    skipped, steps = run.parameters["burn_in_steps"], run.steps[-1]
    whole = method(compiled=False, burn_in=0)
    short = {"steps": skipped} if method is SGD else {"T": 0.3}
    early = method(compiled=False, burn_in=0, **short)
    assert not {"burn_in", "burn_in_steps"} & whole.parameters.keys()
    assert_allclose(run.last, whole.last, atol=1e-12)
    for name in ("mean", "second_moment"):
        sums = getattr(whole, name) * steps - getattr(early, name) * skipped
        assert_allclose(getattr(run, name), sums / (steps - skipped), atol=1e-12)


def test_one_chain_is_split_half_way_through_what_is_averaged():
    run, half = SGD(steps=300, compiled=False), SGD(steps=200, compiled=False)
    assert_allclose(run.diagnostics["mean_contrast"], half.mean - run.mean, atol=1e-12)


@pytest.mark.parametrize("method", [LANGEVIN, SGD], ids=["langevin", "sgd"])
def test_plain_and_compiled_runs_agree(method):
    plain, compiled = method(compiled=False), method()
    assert plain.parameters == compiled.parameters
    for name in ("steps", "means", "second_moments", "iterates"):
        assert_allclose(getattr(plain, name), getattr(compiled, name), atol=1e-4)


@BOTH_PATHS
@pytest.mark.parametrize(
    "method",
    [partial(LANGEVIN, eps=lambda t: 60 * (1 - t), dt=None, chains=3), SGD],
    ids=["langevin", "sgd"],
)
def test_a_run_resumes_bit_for_bit(method, compiled):
    journal = MemoryJournal()
    whole = method(compiled=compiled, journal=journal)
    for state in [*journal.states[:3], *journal.states[3::12], journal.states[-1]]:
        assert_same_run(method(compiled=compiled, journal=MemoryJournal(state)), whole)


def test_a_start_gives_the_number_of_chains():
    first = la.langevin(LINEAR, eps=1, T=1, chains=5)
    run = la.langevin(LINEAR, eps=1, T=1e-12, init=first.last)
    assert run.parameters["chains"] == 5
    assert_allclose(run.last, first.last, atol=1e-5)
    assert_allclose(SGD(steps=1, burn_in=0, init=2 * MU[None]).mean, MU, atol=1e-6)


def test_the_burn_in_is_added_to_the_default_time():
    without, run = (la.langevin(LINEAR, tolerance=0.5, burn_in=b) for b in (0, 2))
    assert run.parameters["T"] == without.parameters["T"] + 2


@BOTH_PATHS
def test_a_long_calm_does_not_hide_a_short_stiff_stretch(compiled):
    run = partial(la.langevin, LINEAR, T=3, chains=4, compiled=compiled)
    late = partial(run, eps=lambda t: 100.0 * (t > 2.8))
    assert 0.5 < late().parameters["dt"] / run(eps=100, T=0.2).parameters["dt"] < 2
    with pytest.warns(la.StepSizeWarning, match="eps = 100"):
        late(dt=0.02)


@pytest.mark.parametrize(
    ("method", "name", "value"),
    [
        *((m, "init", v) for m in (LANGEVIN, SGD) for v in (0 * MU, MU[1:], np.nan * MU, "e1")),
        *((m, "burn_in", v) for m in (LANGEVIN, SGD) for v in (-1, np.nan, 301, None)),
        *((LANGEVIN, "eps", lambda t, v=v: v if t > 0.9 else 1) for v in (-1, np.inf, None, MU)),
        (partial(LANGEVIN, chains=3), "init", [MU, MU]),
        (LANGEVIN, "init", np.zeros((0, D))),
        (LANGEVIN, "T", None),
        (SGD, "init", [MU, MU]),
        (SGD, "burn_in", 0.5),
    ],
)
def test_bad_input_is_named(method, name, value):
    with pytest.raises(ValueError, match=rf"^{name}\b"):
        method(**{name: value})


@BOTH_PATHS
@pytest.mark.parametrize(
    ("scale", "options", "cause"),
    [
        (1e-4, {}, "so weak.*standardise"),
        (1, {"eps": 1e-4}, "given eps"),
        (1, {"tolerance": 1e-9}, "tolerance"),
        (1, {"burn_in": 1e8}, "burn_in"),
    ],
)
def test_a_long_default_run_says_so_before_it_starts(scale, options, cause, compiled):
    problem = la.SingleIndex(SAMPLES.X, scale * SAMPLES.y, SAMPLES.link, check=False)
    journal = MemoryJournal()
    with pytest.raises(UserWarning, match=rf"roughly [\d,]+ \w+, because [^.]*{cause}"):
        la.langevin(problem, compiled=compiled, journal=journal, **options)
    assert not journal.states


def test_the_warning_comes_once_from_the_caller_and_changes_no_number(monkeypatch):
    quiet = la.langevin(LINEAR)
    monkeypatch.setattr(duration, "PATIENCE", 0)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        assert_same_run(la.langevin(LINEAR), quiet)
        la.langevin(LINEAR, T=1)
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize(
    "method", [LANGEVIN, SGD, partial(la.simulate, lambda theta, rng: theta, d=D, steps=50)]
)
def test_a_progress_bar_goes_to_stderr_only_when_asked_for(method, capsys):
    quiet = method()
    assert capsys.readouterr() == ("", "")
    assert_same_run(method(progress=True), quiet)
    out, err = capsys.readouterr()
    assert not out and "100%" in err
