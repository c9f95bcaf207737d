"""What the workflow plans for single-index data that are never stored."""

import pytest

from langevin_averaging.helpers.errors import ConfigError
from langevin_averaging.workflow.config import schema
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.planning.preview import preview
from langevin_averaging.workflow.store import paths


def plan(methods, **keys):
    grid = {"model": "single_index", "lazy": "true", "k": 3, "d": 64, "n": 1000} | keys
    return Plan(schema.validate({"experiments": {"a": grid | {"methods": methods}}}))


@pytest.mark.parametrize(
    "methods",
    [
        "langevin",
        "sir",
        "warm_start",
        {"sgd": {"lr": 0.1, "steps": 9}},
        {"online_sgd": {"sampling": "fixed", "start": "random"}},
    ],
)
def test_a_method_that_needs_the_rows_is_refused_before_any_job(methods):
    with pytest.raises(ConfigError, match=r"experiments.a.methods.\w+: it needs the rows"):
        plan(methods)


def test_each_sum_has_a_job_of_its_own_beside_the_online_methods():
    sums = ["limit", "partial_trace", "label_transform", "optimal_spectral"]
    cells = plan([*sums, "online_sgd", "smoothed_sgd"]).cells["a"]
    assert [len(cell.calls) for cell in cells] == [1] * 6


def cost(**keys):
    planned = plan("limit", **keys)
    return planned.run_cost(planned.cells["a"][0])


def test_memory_ignores_n_and_time_follows_it():
    few, many = (cost(d=65_536, n=n) for n in (10**8, 10**9))
    assert few.memory == many.memory < 3e8 and 9 < many.seconds / few.seconds <= 10
    assert cost(k=4, d=4096, n=10).memory > 8 * 4096**2 > cost(k=4, d=64, n=10**8).memory / 2


def test_a_search_is_capped_by_the_time_of_a_run():
    vector, matrix = (plan("limit", k=k, d=512, n="auto").cells["a"][0].model for k in (3, 4))
    assert vector.high == 2**26
    assert 30 < matrix.sum_cost(matrix.high, 2).seconds <= 60


@pytest.mark.parametrize(("lazy", "suggests"), [("false", True), ("true", False)])
def test_the_preview_suggests_lazy_where_a_search_would_end_too_soon(
    tmp_path, monkeypatch, lazy, suggests
):
    monkeypatch.chdir(tmp_path)
    text = preview(plan("limit", lazy=lazy, d=1024, n="auto"))
    assert ("below its predicted threshold" in text) == ("`lazy: true`" in text) == suggests


def test_first_enters_a_path_only_for_the_limit():
    run, limit = plan({"warm_start": {"first": ["langevin", "limit"]}}, lazy="false").cells["a"]
    assert paths.run_part(run.calls) == "direct/warm_start/lr=auto/tolerance=0.2"
    assert paths.run_part(limit.calls) == "direct/warm_start/first=limit/lr=auto"
