"""Controls, students, users' models and data files in the config, and what is refused."""

import re
import sys

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import project

import langevin_averaging as la
from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.planning.preview import preview

MODULE = """\
import numpy as np
import langevin_averaging as la

class Plain:
    def __init__(self, inner):
        self.d, self.loss, self.drift = inner.d, inner.loss, inner.drift

def plain(d, n, seed):
    problem, truth = la.tensor_pca(d, 3, n, seed)
    return Plain(problem), truth

def unseeded(d, n):
    return la.tensor_pca(d, 3, n, 0)[0], np.random.default_rng().standard_normal(d)

def unseeded_data(d, n):
    return la.TensorPCA(np.random.default_rng().standard_normal((d, d, d))), np.ones(d)

def uphill(d, n):
    problem, truth = plain(d, n, 0)
    problem.drift = lambda theta, drift=problem.drift: -drift(theta)
    return problem, truth

def two_rows(d, n, transposed=False):
    return la.tensor_pca(d, 3, n, 0)[0], np.eye(d, 2) if transposed else np.eye(2, d)

def truthless(d, n):
    return la.tensor_pca(d, 3, n, 0)[0], None

def bare(d, n):
    return la.tensor_pca(d, 3, n, 0)[0]

def walk(problem, seed, n_steps, noise):
    def step(theta, rng):
        return theta + noise * rng.standard_normal(theta.shape) + problem.drift(theta)

    return la.simulate(step, d=problem.d, steps=n_steps, chains=4, seed=seed, drift=problem.drift)
"""
CONFIG = """\
experiments:
  controls:
    model: tensor_pca
    k: 3
    d: 6
    n: 500
    methods:
      langevin: {eps: "min(t, d / 4)", T: 4, burn_in: 1.5, chains: 4}
      walk: {function: "questions:walk", n_steps: 50, noise: 0.1}
  mismatch: {model: single_index, link: abs, student: t^2 - 1, d: 6, n: 300, methods: limit}
  ladder:
    model: {function: "questions:plain"}
    k: 3
    d: [4, 8]
    n: {from: 1, to: 5000, points: 4}
    methods: {averaged_gradient: }
  truthless: {model: {function: "questions:truthless"}, k: 3, d: 4, n: 99, methods: limit}
  raw:
    model: {file: raw data.csv, label: "y $", read: {skiprows: 1}}
    k: 3
    methods: limit
"""
MIXING = np.triu(np.ones((8, 8))) * np.geomspace(0.01, 100, 8)
pytestmark = pytest.mark.xdist_group("questions")


def white():
    return la.single_index(8, 4000, la.links.hermite(3), seed=0)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, (problem, _) = project(tmp_path_factory.mktemp("questions"), CONFIG), white()
    (folder / "questions.py").write_text(MODULE)
    rows = pd.DataFrame(problem.X @ MIXING + 40, columns=list("abcdefgh"))
    rows["y $"] = 7 + problem.y / 1000
    (folder / "raw data.csv").write_text("A title\n" + rows.to_csv(index=False, sep=";"))
    return folder


@pytest.fixture(scope="module")
def table(folder):
    build(folder, compare=True)
    return lambda experiment, name="metrics": pd.read_parquet(
        folder / f"results/tables/{experiment}/{name}.parquet"
    )


def test_a_schedule_and_a_burn_in_reach_the_run(table):
    row = table("controls").query("method == 'langevin' and estimator == 'average'").iloc[0]
    problem, theta_star = la.tensor_pca(6, 3, 500, seed=0)
    run = la.langevin(problem, eps=lambda t: min(t, 1.5), T=4, burn_in=1.5, chains=4)
    assert row["overlap"] == pytest.approx(la.estimate(run, k=3) @ theta_star, abs=1e-12)
    assert pd.isna(row["eps"]) and (row["T"], row["burn_in"]) == (4, 1.5)


def test_a_users_run_gets_every_estimator_a_real_status_and_only_free_columns(table):
    rows = table("controls").query("method == 'walk'")
    assert {"average", "drift_average", "auto"} <= set(rows["estimator"])
    assert set(rows["status"]) == {"left_equator"}
    assert set(rows["n_steps"]) == {50} and rows["noise"].isna().all()


def test_a_student_learns_from_the_teachers_labels(table):
    teacher, theta_star = la.single_index(6, 300, "abs", seed=0)
    student = la.SingleIndex(teacher.X, teacher.y, "t^2 - 1", check=False)
    row = table("mismatch").iloc[0]
    assert row["overlap"] == pytest.approx(abs(la.stationary_limit(student) @ theta_star))
    assert (row["link"], row["student"], row["k"]) == ("abs", "t^2 - 1", 2)


def test_a_users_model_gets_thresholds_and_one_without_a_truth_no_overlap(table):
    assert table("ladder", "thresholds")["n_star"].between(1, 5000).all()
    assert table("ladder", "exponents")["theory"].isna().all()
    assert table("truthless")["overlap"].isna().all()
    assert set(table("truthless")["status"]) == {"ok"}


def test_mixed_shifted_and_rescaled_columns_do_as_well_as_white_ones(table):
    problem, theta_star = white()
    direction = MIXING @ table("raw", "coefficients")["coefficient"]
    found = direction @ theta_star / np.linalg.norm(direction)
    assert found == pytest.approx(la.stationary_limit(problem) @ theta_star, abs=0.05)
    assert table("raw")["p_value"].item() < 0.01


def test_an_odd_link_gives_the_limit_no_subspace_of_rounding_errors():
    with pytest.raises(ValueError, match="no subspace"):
        la.stationary_limit(white()[0], rank=2)


def test_plan_warns_of_a_student_that_cannot_learn(tmp_path):
    experiment = "model: single_index, link: abs, student: t^3, d: 4, n: 9, methods: limit"
    (config := tmp_path / "blind.yaml").write_text(f"experiments: {{a: {{{experiment}}}}}")
    assert "share no Hermite order" in preview(Plan.from_files([config]))


def own(function, methods="langevin", n=99):
    return f"model: {{function: 'questions:{function}'}}, k: 3, d: 4, n: {n}, methods: {methods}"


TENSOR = "model: tensor_pca, k: 4, d: 4, n: 9"
FILE = "model: {file: raw data.csv, label: %s, read: {skiprows: %d}}, k: 1, methods: %s"


@pytest.mark.parametrize(
    ("experiment", "message"),
    [
        (TENSOR + ", methods: {langevin: {eps: 5*t/T, T: 9}}", "langevin.eps: '5*t/T' holds a cap"),
        (TENSOR + ", methods: {langevin: {eps: t}}", "langevin.T: this key is required"),
        (TENSOR + ", methods: {langevin: {eps: 1 - t, T: 2}}", "eps: 1 - t is negative"),
        (TENSOR + ", methods: {langevin: {T: 2, burn_in: 2}}", "burn_in: it must be less than T"),
        (TENSOR + ", rank: 2, methods: amp", "amp: it finds one direction"),
        (TENSOR + ", rank: 4, methods: limit", "rank: it must be less than d"),
        (TENSOR + ", rank: 2, methods: {langevin: {estimators: last}}", "last gives one direction"),
        (TENSOR + ", methods: {langevin: {estimators: 'questions:nil'}}", "has no function nil"),
        (
            "model: single_index, link: square_gaussian, d: 4, n: 9, methods: optimal_spectral",
            "nothing",
        ),
        (
            own("plain", "{m: {function: 'questions:walk', n_steps: [1, \"'1'\"], noise: 1}}"),
            "share",
        ),
        (own("unseeded"), "model: questions:unseeded gives two truths for one seed"),
        (own("unseeded_data"), "gives two losses for one seed"),
        (own("uphill"), "its drift raises its loss"),
        (own("two_rows"), "rank: it is 1, and the model's truth has 2 rows"),
        (own("two_rows', transposed: 'true"), "truth must have shape (4,) or (rank, 4)"),
        ("model: 'questions:plain', k: 3, d: 4, n: 9, methods: limit", "{function: 'questions:"),
        (own("bare"), "must return (problem, truth)"),
        (own("plain", "limit"), "methods.limit: problem must be a"),
        (own("truthless", "online_sgd"), "methods.online_sgd: problem must be a SingleIndex"),
        (FILE % ("a", 1, "{online_sgd: {sampling: fresh}}"), "it needs the law of the data"),
        (own("plain", "{langevin: {estimators: auto}}"), "auto needs new samples"),
        (own("truthless", n="{from: 1, to: 9}"), "n: the model gives no truth"),
        (FILE % ("z", 1, "limit"), "'z'"),
        (FILE % ("a", 2, "limit"), "no line names the label"),
        (FILE % ("a", 1, "amp"), "amp: applies to tensor_pca only"),
        (FILE % ("a", 1, "limit, d: 3"), "d: the file gives it"),
        ("model: {file: no.csv, label: y}, k: 1, methods: limit", "there is no file 'no.csv'"),
    ],
)
def test_what_cannot_work_is_refused_before_any_job(folder, monkeypatch, experiment, message):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (config := folder / "refused.yaml").write_text(f"experiments: {{a: {{{experiment}}}}}")
    with pytest.raises(ConfigError, match=f"experiments.a.*{re.escape(message)}"):
        Plan.from_files([config])
