"""A user's own problem: the plain path is right, and no method ignores a loss or a drift."""

import copy
import dataclasses
import inspect
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from plain_versions import MemoryJournal, assert_same_run, random_points, tangent

import langevin_averaging as la
from langevin_averaging import baselines
from langevin_averaging.method import METHODS
from langevin_averaging.theory.exact_laws import von_mises_fisher_mean

pytestmark = pytest.mark.filterwarnings("error::langevin_averaging.StepSizeWarning")

D = 9
MU = random_points(D)


class Linear:
    """The loss −θ·μ, with nothing but d, loss and drift. Its law is von Mises–Fisher."""

    def __init__(self, mu=MU):
        self.mu, self.d = mu, len(mu)

    def loss(self, theta):
        return -theta @ self.mu

    def drift(self, theta):
        return tangent(theta, self.mu)


def linear(**changes):
    """Return the same problem with some attributes added or replaced."""
    parts = {"d": D, "loss": Linear().loss, "drift": Linear().drift}
    return SimpleNamespace(**parts | changes)


def roughly(parameters):
    return {
        name: pytest.approx(value, rel=1e-5) if isinstance(value, float) else value
        for name, value in parameters.items()
    }


# A plain object


@pytest.mark.parametrize(("d", "eps"), [(3, 4), (20, 2.5), (20, 10), (20, 100)])
def test_a_plain_object_is_within_three_per_cent_of_its_law_at_the_default_step(d, eps):
    """The sampling error is 0.5% at the weakest drift, and much less at the others."""
    problem = Linear(random_points(d))
    run = la.langevin(problem, eps=eps, T=min(2000 / (d - 1), 250 / eps))
    # The first tenth of the run, where the uniform start still shows, is left out.
    early = np.searchsorted(run.steps, run.steps[-1] // 10)
    sums = run.means @ problem.mu * run.steps
    average = (sums[-1] - sums[early]) / (run.steps[-1] - run.steps[early])
    assert average == pytest.approx(von_mises_fisher_mean(d, eps), rel=0.03)


def test_with_k_a_plain_object_gets_the_defaults_of_the_built_in_problem():
    run = la.langevin(linear(k=1))
    assert run.parameters == roughly(la.langevin(la.TensorPCA(MU)).parameters)
    # The default T aims for a squared angle of 0.02. Four times that is a χ²₈ above 32.
    assert 1 - (la.estimate(run, k=1) @ MU) ** 2 < 0.08


@pytest.mark.parametrize(
    "method",
    [
        la.langevin,
        partial(la.langevin, eps=1),
        partial(la.langevin, T=1),
        baselines.averaged_gradient,
    ],
    ids=["no eps or T", "no T", "no eps", "averaged_gradient"],
)
def test_without_k_what_needs_it_names_it(method):
    with pytest.raises(ValueError, match=r"has no k\b"):
        method(Linear())


# The plain path against the compiled one


def assert_close_runs(plain, compiled):
    """Allow for float32 rounding, in every field and every diagnostic."""
    assert not plain.diverged
    assert not np.array_equal(plain.iterates, compiled.iterates), "both took the same path"
    for field in dataclasses.fields(plain):
        first, second = getattr(plain, field.name), getattr(compiled, field.name)
        if field.name == "parameters":
            assert first == roughly(second)
        elif field.name == "diagnostics":
            assert first.keys() == second.keys()
            for name in first:
                assert_allclose(first[name], second[name], atol=1e-4, strict=True, err_msg=name)
        elif isinstance(first, np.ndarray):
            assert_allclose(first, second, atol=1e-4, strict=True, err_msg=field.name)
        else:
            assert first == second, field.name


# No link here has a kink: over so many products, float32 puts some θ·x on its other side.
@pytest.mark.parametrize(
    "model", [1, 2, 3, 4, "t", "t^3 - 3t", "t^4 + t^3", "tanh(t)", "square_gaussian"]
)
def test_plain_and_compiled_chains_agree(model):
    problem, _ = (
        la.single_index(D, 600, model) if isinstance(model, str) else la.tensor_pca(D, model, 30)
    )
    options = {"eps": 1.5, "T": 0.6, "dt": 0.01, "chains": 64, "seed": 3}
    assert_close_runs(*(la.langevin(problem, compiled=c, **options) for c in (False, True)))


def test_plain_and_compiled_chains_agree_on_the_defaults():
    problem, _ = la.tensor_pca(D, 3, 300)
    assert_close_runs(*(la.langevin(problem, tolerance=0.5, compiled=c) for c in (False, True)))


def test_plain_and_compiled_chains_agree_where_the_default_step_is_refined():
    problem, journals = la.TensorPCA(MU), {False: MemoryJournal(), True: MemoryJournal()}
    runs = [la.langevin(problem, eps=150, T=1, compiled=c, journal=journals[c]) for c in journals]
    assert_close_runs(*runs)
    plain, compiled = ([int(s["steps"]) for s in each.states] for each in journals.values())
    assert plain == compiled
    assert len(set(plain)) > 1


@pytest.mark.parametrize("sampling", ["fixed", "fresh", "sign_control"])
@pytest.mark.parametrize("batch_size", [1, 7])
@pytest.mark.parametrize("link", ["t^3 - 3t", "square_gaussian", "abs"])
def test_plain_and_compiled_sgd_agree(link, batch_size, sampling):
    problem = la.Sampler(21, link=link) if sampling == "fresh" else la.single_index(21, 50, link)[0]
    options = {"lr": 0.003, "steps": 300, "batch_size": batch_size, "seed": 2}
    options["sign_control"] = sampling == "sign_control"
    assert_close_runs(*(la.sgd(problem, compiled=c, **options) for c in (False, True)))


# Resuming

SAMPLES = la.single_index(D, 100, "tanh(t)")[0]


@pytest.mark.parametrize(
    ("method", "problem", "options"),
    [
        (la.langevin, linear(k=1), {"tolerance": 0.5}),
        (la.langevin, SAMPLES, {"eps": 1, "T": 3, "chains": 1}),
        (la.langevin, Linear(), {"eps": 150, "T": 0.5, "chains": 3}),
        (la.sgd, SAMPLES, {"lr": 0.1, "steps": 301}),
        (la.sgd, SAMPLES, {"lr": 0.1, "steps": 301, "batch_size": 3, "sign_control": True}),
        (la.sgd, la.Sampler(D, link="relu"), {"lr": 0.1, "steps": 301}),
    ],
    ids=["defaults", "one chain", "refined", "sgd", "sign control", "fresh"],
)
def test_a_plain_run_resumes_bit_for_bit_and_repeats_no_work(method, problem, options):
    simulate, journal = partial(method, problem, compiled=False, **options), MemoryJournal()
    whole = simulate()
    assert_same_run(simulate(journal=journal), whole)
    if options.get("eps") == 150:
        assert len({int(state["steps"]) for state in journal.states}) > 1
    count = len(journal.states)
    for index in (0, count // 2, count - 2, count - 1):
        resumed = MemoryJournal(journal.states[index])
        assert_same_run(simulate(journal=resumed), whole)
        assert resumed.fractions == journal.fractions[index + 1 :]


# Overrides. Each puts the loss or the drift of another data set in place of a problem's own.

MODELS = {
    "tensor": [la.tensor_pca(5, 3, 500, seed)[0] for seed in (0, 1)],
    "samples": [la.single_index(5, 500, "t^3 - 3t", seed)[0] for seed in (0, 1)],
}
SAMPLERS = {"tensor": la.Sampler(5, k=3), "samples": la.Sampler(5, link="t^3 - 3t")}
FUNCTIONS = {name: getattr(baselines, name) for name in baselines.__all__}
FUNCTIONS |= {"langevin": la.langevin, "sgd": la.sgd, "stationary_limit": la.stationary_limit}
FOLLOW_THE_DRIFT = ("averaged_gradient", "langevin")
KINDS = {method.function: method.problem for method in METHODS.values()}


def taking(argument):
    """Return each function that has this argument, with each model that it accepts."""
    return [
        (name, model)
        for name, function in FUNCTIONS.items()
        for model in MODELS
        if argument in inspect.signature(function).parameters
        and isinstance(MODELS[model][0], KINDS[function])
    ]


def call(name, model, **arguments):
    given = {"problem": MODELS[model][0], "sampler": SAMPLERS[model], "n": 50, "fresh": 50}
    given |= {"T": 0.3, "lr": 0.01, "steps": 3} | arguments
    wanted = inspect.signature(FUNCTIONS[name]).parameters
    result = FUNCTIONS[name](**{key: value for key, value in given.items() if key in wanted})
    return result.iterates if isinstance(result, la.Run) else result


def by_subclass(problem, functions):
    methods = {name: staticmethod(function) for name, function in functions.items()}
    kind = type("Subclass", (type(problem),), methods)
    if isinstance(problem, la.TensorPCA):
        return kind(problem.tensor)
    return kind(problem.X, problem.y, problem.link)


def by_assignment(problem, functions):
    problem = copy.copy(problem)
    vars(problem).update(functions)
    return problem


class Wrapper:
    def __init__(self, problem, functions):
        vars(self).update(functions, inner=problem)

    def __getattr__(self, name):
        return getattr(self.inner, name)


WAYS = pytest.mark.parametrize("way", [by_subclass, by_assignment, Wrapper])


def overridden(model, way, names):
    problem, other = MODELS[model]
    return way(problem, {name: getattr(other, name) for name in names})


def test_the_tests_of_overrides_reach_every_function_that_is_given_data():
    reached = {name for name, _ in taking("problem") + taking("sampler")}
    assert set(FUNCTIONS) - reached == {"generative_exponent"}


@WAYS
@pytest.mark.parametrize(("name", "model"), taking("problem"))
def test_an_override_is_followed_or_refused_by_name(name, model, way):
    unchanged, other = call(name, model), MODELS[model][1]
    for names in (["loss", "drift"], ["drift"], ["loss"]):
        problem = overridden(model, way, names)
        if name in FOLLOW_THE_DRIFT and "drift" in names:
            alone = SimpleNamespace(d=other.d, k=other.k, loss=other.loss, drift=other.drift)
            result = call(name, model, problem=problem)
            assert_array_equal(result, call(name, model, problem=alone))
            assert np.abs(result - unchanged).max() > 0.01
        else:
            with pytest.raises(ValueError, match=f"overrides {' and '.join(names)}|a Wrapper"):
                call(name, model, problem=problem)


@WAYS
@pytest.mark.parametrize("model", MODELS)
def test_the_auto_estimator_compares_the_overridden_loss(model, way):
    """At odd k the opposite loss picks the opposite direction. The drift plays no part."""
    problem = MODELS[model][0]
    auto = partial(la.estimate, la.langevin(problem, T=3), estimator="auto")
    loss, drift = {"loss": lambda x: -problem.loss(x)}, {"drift": lambda x: -problem.drift(x)}
    for functions in (loss, loss | drift):
        assert_array_equal(auto(problem=way(problem, functions)), -auto(problem=problem))


@pytest.mark.parametrize(("name", "model"), [("sgd", "samples"), *taking("sampler")])
def test_a_sampler_that_draws_overridden_problems_is_refused(name, model):
    class OwnSampler(la.Sampler):
        def draw(self, n, rng=None):
            problem = super().draw(n, rng)
            opposite = {"loss": lambda x: -problem.loss(x), "drift": lambda x: -problem.drift(x)}
            return by_assignment(problem, opposite)

    sampler = OwnSampler(5, k=3) if model == "tensor" else OwnSampler(5, link="t^3 - 3t")
    with pytest.raises(ValueError, match=r"overrides (draw|loss and drift)"):
        call(name, model, **{"problem" if name == "sgd" else "sampler": sampler})


@pytest.mark.parametrize(("name", "model"), taking("problem"))
def test_a_subclass_that_overrides_nothing_keeps_the_compiled_numbers(name, model):
    problem = overridden(model, by_subclass, [])
    assert_array_equal(call(name, model, problem=problem), call(name, model))


# Bad and careless objects

RUN = partial(la.langevin, eps=1, T=0.5, chains=4)
DRIFT_METHODS = pytest.mark.parametrize(
    "method",
    [lambda p: RUN(p).iterates, lambda p: la.langevin(p, T=0.5).means, baselines.averaged_gradient],
    ids=["langevin", "default eps", "averaged_gradient"],
)


@DRIFT_METHODS
@pytest.mark.parametrize(
    "drift",
    [lambda x: MU, lambda x: x.T, lambda x: x[:, :1], lambda x: 1j * x, lambda x: None],
    ids=["one vector", "transposed", "one column", "complex", "none"],
)
def test_a_drift_of_the_wrong_shape_or_type_is_named(method, drift):
    with pytest.raises(ValueError, match=r"problem\.drift must return real numbers of shape"):
        method(linear(k=1, drift=drift))


@DRIFT_METHODS
@pytest.mark.parametrize("name", ["d", "loss", "drift"])
def test_a_missing_attribute_is_named(method, name):
    problem = linear(k=1)
    delattr(problem, name)
    with pytest.raises(ValueError, match=f"there is no {name} on"):
        method(problem)


@DRIFT_METHODS
@pytest.mark.parametrize(("name", "value"), [("d", 1), ("d", 2.5), ("drift", None)])
def test_a_bad_attribute_is_named(method, name, value):
    with pytest.raises(ValueError, match=rf"problem\.{name}\b"):
        method(linear(k=1, **{name: value}))


@DRIFT_METHODS
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_drift_that_is_not_finite_is_named(method, value):
    """No step is small enough for it, so a warning about dt would mislead."""
    with pytest.raises(ValueError, match=r"drift.*(finite|NaN)"):
        method(linear(k=1, drift=lambda x: np.where(x[:, :1] > 0, value, tangent(x, MU))))


@pytest.mark.parametrize(
    "loss", [lambda x: 0.0, lambda x: np.where(x @ MU < 0, np.nan, 0)], ids=["one number", "nan"]
)
def test_the_auto_estimator_names_a_bad_loss(loss):
    with pytest.raises(ValueError, match=r"problem\.loss"):
        la.estimate(RUN(Linear()), estimator="auto", problem=linear(loss=loss))


@DRIFT_METHODS
def test_a_drift_may_write_to_its_argument(method):
    def drift(theta):
        theta[:] = tangent(theta, MU)
        return theta

    assert_allclose(method(linear(k=1, drift=drift)), method(linear(k=1)), atol=1e-12)


def test_a_drift_may_return_the_same_buffer_every_time():
    buffer = np.empty((1000, D))

    def drift(theta):
        buffer[: len(theta)] = tangent(theta, MU)
        return buffer[: len(theta)]

    runs = [RUN(problem, chains=600) for problem in (linear(drift=drift), linear())]
    assert_allclose(runs[0].iterates, runs[1].iterates, atol=1e-12)


def test_a_loss_may_write_to_its_argument():
    def loss(theta):
        theta *= MU
        return -theta.sum(axis=1)

    auto = partial(la.estimate, RUN(Linear()), estimator="auto")
    assert_array_equal(auto(problem=linear(loss=loss)), auto(problem=Linear()))


@DRIFT_METHODS
def test_only_the_tangent_part_of_a_drift_counts(method):
    problem = linear(k=1, drift=lambda theta: MU + 50 * theta)
    assert_allclose(method(problem), method(linear(k=1)), atol=1e-9)
