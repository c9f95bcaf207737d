"""Tables as people have them, in the workflow, with no leak between the two sides of a split."""

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import preview, project

import langevin_averaging as la
from langevin_averaging.helpers.streams import stream
from langevin_averaging.workflow.own import files
from langevin_averaging.workflow.own.file_model import FileModel, sizes_of

CONFIG = """\
experiments:
  a:
    model:
      <<: {file: visits.dat, label: outcome, ignore: note, categorical: [site]}
      missing: drop
      groups: patient
      read: {true_values: [yes], false_values: [no], index_col: false}
    link: identity
    seeds: 6
    methods: {limit: , sir: , Save: {function: "mine:first"}}
"""


def test_a_table_of_visits_runs_whole(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"visit": range(400), "patient": rng.integers(90, size=400), "note": "x"})
    table = table.assign(dose=rng.standard_normal(400), site=rng.choice(list("abc"), 400))
    table["Outcome"] = np.tanh(table["dose"] + (table["site"] == "b")) + 0.1 * rng.random(400)
    table["rare"] = np.where(table.index == 50, "yes", "no")
    table.loc[:6, "dose"] = np.nan
    (project(tmp_path, CONFIG) / "visits.dat").write_text("Visits\n" + table.to_csv(index=False))
    (tmp_path / "mine.py").write_text("def first(problem):\n    return problem.X[0]")
    notes = "7 of the 400 rows of visits.dat lack a value", "'visit' of visits.dat seems to number"
    for output in (preview(tmp_path), build(tmp_path, "figures/a.png", compare=True).output):
        assert all(note in output for note in notes)
    results = la.load(tmp_path)
    rows = results.metrics.set_index("method")
    assert (rows.loc[["limit", "sir"], "r2"] > 0.9).all() and set(rows["dropped_rows"]) == {7}
    assert set(rows.loc["Save", "function"]) == {"mine:first"}
    assert rows["samples"].nunique() > 1 and rows["samples"].between(280, 295).all()
    named = results.coefficients.query("method == 'sir'").pivot(
        index="seed", columns="column", values="coefficient"
    )
    assert list(named) == ["dose", "rare", "site=b", "site=c", "visit"]
    assert 0 < (named["rare"] == 0).sum() < 6  # some seeds hold its one row out
    assert np.allclose(named["site=b"] / named["dose"], 1, atol=0.15)


def model_of(table, folder, roles=None):
    table.to_csv(folder / "t.csv", index=False)
    files.search_in([folder])
    given = {"source": "t.csv", "target": "y", "read": "{}", "roles": roles}
    return FileModel(k=1, link="identity", **given, **sizes_of(**given))


@pytest.mark.parametrize("grouped", [False, True], ids=["repeats", "groups"])
def test_noise_in_repeated_rows_is_no_signal(tmp_path, grouped):
    rng, found = np.random.default_rng(0), []
    for seed in range(80):
        table = pd.DataFrame(rng.standard_normal((80, 21))).rename(columns={20: "y"})
        table = pd.concat([table] * 3)
        table["y"] += 0.05 * rng.standard_normal(len(table))
        if grouped:
            table = (table + 0.05 * rng.standard_normal(table.shape)).assign(who=table.index)
        model = model_of(table, tmp_path, '{"groups": "who"}' if grouped else None)
        direction, rows = la.stationary_limit(model.draw(seed)(model.high)), model.answers(seed)
        options = {"permutations": 99, "groups": rows["groups"] if grouped else None}
        found.append(la.signal_test(direction, rows["X"], rows["y"], seed, **options))
    assert np.mean(np.array(found) <= 0.05) < 0.12 and 0.4 < np.mean(found) < 0.6


def test_a_grid_is_split_by_its_points_unless_each_row_is_a_group(tmp_path):
    table = pd.DataFrame([{"a": a, "b": b, "y": a + b} for a in range(3) for b in range(3)] * 12)
    rows = model_of(table, tmp_path).answers(0)
    assert len(rows["y"]) == 3 * 12 and list(rows["counts_fit"]) == [12] * 6
    rows = model_of(table.assign(row=table.index), tmp_path, '{"groups": "row"}').answers(0)
    assert len(rows["y"]) == 27 and len(rows["y_fit"]) == 81
    assert la.signal_test(np.ones(2), rows["X"], rows["y"], groups=rows["groups"]) == 0.001


def test_a_file_with_neither_keeps_its_released_split(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).standard_normal((41, 2))).assign(y=range(41))
    held_out = np.sort(stream(3, "held_out", 2).permutation(41)[31:])
    assert list(model_of(table, tmp_path).answers(3)["y"]) == list(held_out)
    assert "clustered" not in model_of(table, tmp_path).to_record()  # so its stored runs stay
    assert model_of(pd.concat([table, table[:1]]), tmp_path).to_record()["clustered"]
