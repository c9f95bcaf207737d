"""Whatever differs in a config is a curve of its own, with its own data and its own seed."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import ROOT, preview, project, snakemake

import langevin_averaging as la

MODULE = """\
import numpy as np
import langevin_averaging as la
from two_directions import spikes

def good(problem, noise=None):
    return la.stationary_limit(problem)

def bad(problem):
    return -good(problem)

def axis(problem, K=0):
    return np.eye(problem.d)[K]

def start(problem, seed):
    return np.linalg.qr(np.random.default_rng(seed).standard_normal((problem.d, 2)))[0].T

def first_axis(d, n, K=0):
    return la.TensorPCA(np.eye(d)[0]), np.eye(d)[K]

def guess(problem, seed):
    return np.random.default_rng(seed).standard_normal(problem.d)
"""
CONFIG = """\
experiments:
  functions:
    <<: &tensor {model: tensor_pca, k: 3, d: 6, n: 999}
    methods:
      mine: [{function: "names:bad"}, {function: "names:good"}]
      guess: {function: "names:guess"}
  columns:
    model:
      - {file: table.csv, label: y, read: {usecols: [a, b, y]}}
      - {file: table.csv, label: y, read: {usecols: [b, c, y]}}
    k: 1
    methods: limit
  noise:
    model: single_index
    k: 1
    noise: [1, 4]
    d: 32
    n: {from: 2, to: 9999}
    methods: {limit: , mine: {function: "names:good", noise: 1}}
  capitals:
    model: [{function: "names:first_axis"}, {function: "names:first_axis", K: 1}]
    k: 1
    d: 4
    n: 9
    methods: {mine: [{function: "names:axis", K: 1, N: 7}, {function: "names:axis"}]}
  plane:
    model: {function: "names:spikes", second: 0.5}
    <<: {rank: 2, k: 4, d: 24, n: 200}
    methods: {start: {function: "names:start"}}
"""
pytestmark = pytest.mark.xdist_group("names")


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("names"), CONFIG)
    (folder / "names.py").write_text(MODULE)
    (folder / "two_directions.py").write_text((ROOT / "examples/two_directions.py").read_text())
    rows = pd.DataFrame(np.random.default_rng(0).standard_normal((200, 3)), columns=list("abc"))
    rows.assign(y=rows["a"]).to_csv(folder / "table.csv", index=False)
    build(folder, "results/metrics.parquet", compare=True)
    return lambda experiment, name="metrics": pd.read_parquet(
        folder / f"results/tables/{experiment}/{name}.parquet"
    )


def test_two_functions_under_one_name_are_two_curves(table):
    rows = table("functions").query("method == 'mine'")
    assert list(rows["setting"]) == ["function=names:bad", "function=names:good"]
    assert list(rows["overlap"]) == pytest.approx([-1, 1], abs=0.02)


def test_one_file_read_in_two_ways_is_two_curves(table):
    rows = table("columns")
    assert [json.loads(keys)["usecols"][:4] for keys in rows["model_keys"]] == ['["a"', '["b"']
    assert list(rows["p_value"] < 0.01) == [True, False]


def test_a_curve_is_held_against_the_limit_on_its_own_data(table):
    rows = table("noise", "thresholds").query("method == 'mine'")
    assert list(rows["setting"]) == ["noise=1, model.noise=1", "noise=1, model.noise=4"]
    assert list(rows["over_limit"]) == [1, 1] and rows["n_star"].nunique() == 2


def test_a_capital_goes_to_a_function_that_names_it_and_else_to_the_grid(table):
    rows = table("capitals").set_index("setting")[["n", "overlap"]]
    assert rows.T.to_dict("list") == {
        "K=1": [7, 0],
        "K=1, model.K=1": [7, 1],
        "default": [9, 1],
        "model.K=1": [9, 0],
    }


def test_a_users_method_on_a_users_model_has_a_seed_of_its_own(table):
    def plane(seed):
        return np.linalg.qr(np.random.default_rng(seed).standard_normal((24, 2)))[0]

    own = int(np.random.SeedSequence([0, 1]).generate_state(1)[0])  # as docs/extending.md says
    expected = np.linalg.norm(plane(own).T @ plane(0)) / 2**0.5
    assert table("plane")["overlap"].item() == pytest.approx(expected) and expected < 0.6


def test_on_a_built_in_model_it_keeps_the_runs_seed(table):
    guess, truth = np.random.default_rng(0).standard_normal(6), la.tensor_pca(6, 3, 999)[1]
    found = table("functions").query("method == 'guess'")["overlap"].item()
    assert found == pytest.approx(guess @ truth / np.linalg.norm(guess))


def test_limits_are_checked_before_a_users_model_is_built_at_its_size(tmp_path):
    model = "import langevin_averaging as la\ndef f(d, n):\n    print('built at', d)\n"
    (tmp_path / "big.py").write_text(model + "    return la.tensor_pca(d, 4, n)")
    grid = "{model: {function: 'big:f'}, k: 4, d: %d, n: 9, methods: limit}"
    project(tmp_path, f"experiments: {{a: {grid % 20}}}\nlimits: {{memory_gb: 1}}")
    assert re.findall(r"built at (\d+)", preview(tmp_path)) == ["8", "20", "20"]
    project(tmp_path, f"experiments: {{a: {grid % 100}}}\nlimits: {{memory_gb: 1}}")
    output = snakemake(tmp_path, succeeds=False)
    assert "limits.memory_gb is 1" in output and re.findall(r"built at (\d+)", output) == ["8"]
