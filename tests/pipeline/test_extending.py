"""The worked examples: a user's own link, and a user's own method."""

import shutil

import numpy as np
import pytest
from workflow_tools import ROOT, TABLES_ONLY, numbers, pending, preview, snakemake

import langevin_averaging as la


@pytest.fixture
def examples(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "examples")


def test_a_link_given_as_a_formula_equals_the_same_function(examples):
    snakemake(examples, *TABLES_ONLY, config="own_link.yaml")
    rows = numbers(examples).query("estimator in ('average', 'direct')")
    assert set(rows["k"]) == {1} and set(rows["link"]) == {"tanh(t)^3"}
    assert set(rows["method"]) == {"langevin", "sgd", "limit", "online_sgd"}
    assert (rows["overlap"] > 0.8).all()
    problem, theta_star = la.single_index(16, 640, la.links.get(lambda t: np.tanh(t) ** 3), seed=0)
    expected = la.estimate(la.langevin(problem, seed=0), k=1) @ theta_star
    assert rows.query("method == 'langevin' and seed == 0")["overlap"].item() == pytest.approx(
        expected, abs=1e-4
    )


def test_an_own_method_runs_and_reruns_alone_when_it_is_edited(examples):
    snakemake(examples, config="own_method.yaml")
    rows = numbers(examples).query("method == 'clipped' and n == 100 * d")
    assert set(rows["setting"]) == {"level=1", "level=3"} and (rows["overlap"] > 0.8).all()
    assert (examples / "figures/own_method.png").exists()
    with (examples / "my_methods.py").open("a") as file:
        file.write("EDITED = True\n")
    waiting = pending(examples, config="own_method.yaml")
    assert waiting["direct"] == 2 * 2 * 3 and "data" not in waiting  # levels, d and seeds
    assert "your module has changed: 12 direct" in preview(examples, "own_method.yaml")
