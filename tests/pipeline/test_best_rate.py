"""Online SGD's `lr: best`, from the config to the tables."""

import pandas as pd
from runner import build
from workflow_tools import project

import langevin_averaging as la

CONFIG = """\
experiments:
  a:
    model: tensor_pca
    k: 3
    d: 8
    n: {from: 4, to: 256, points: 4}
    seeds: [0, 1]
    seeds_per_job: 2
    methods: {online_sgd: {lr: [best, 1/d^2]}}
"""


def test_the_best_rate_shares_the_tables_with_a_number(tmp_path):
    build(project(tmp_path, CONFIG), "results/thresholds.parquet")
    rows = pd.read_parquet(tmp_path / "results/thresholds.parquet").set_index("setting")
    assert rows["predicted"].to_dict() == {
        "lr=best, start=theory": la.theory.online_threshold(8, 3, lr="best"),
        "lr=1/d^2, start=theory": la.theory.online_threshold(8, 3, lr=1 / 64),
    }
