"""Files that format version 1 wrote keep opening. Never regenerate those in tests/stored."""

import pickle
import runpy
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import TABLES_ONLY, cached_files, numbers, preview

import langevin_averaging as la
from langevin_averaging.helpers.errors import CacheError
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.stages.data import open_data
from langevin_averaging.workflow.store import storage
from langevin_averaging.workflow.store.cells import Cell
from langevin_averaging.workflow.store.run_files import load

STORED = Path(__file__).parents[1] / "stored/format_1"
RELEASE_0_3 = STORED.with_name("release_0_3")
RELEASE_0_4 = STORED.with_name("release_0_4")


def test_the_config_still_names_the_stored_files_and_each_opens_whole():
    plan = Plan.from_files([STORED / "config.yaml"])
    names = [name for name in cached_files(plan) if not name.endswith((".csv", ".tex"))]
    assert len(names) > 20
    for name in names:
        if name.endswith(".npz"):
            arrays, parameters = storage.load_arrays(STORED / name)
            with np.load(STORED / name) as plain:
                assert set(plain) == {*arrays, "format_version", "parameters"} and parameters
        else:
            loaded = storage.load_table(STORED / name).to_pandas()
            pd.testing.assert_frame_equal(loaded, pd.read_parquet(STORED / name))


@pytest.mark.parametrize("method", ["langevin", "sgd"])
def test_a_stored_run_gives_the_stored_overlap(method):
    (file,) = STORED.glob(f"results/runs/**/{method}/**/*.npz")
    ((outcome,),) = load(file).values()
    theta_star = storage.load_arrays(STORED / "results/data/truth/d=4/seed=0.npz")[0]["theta_star"]
    rows = pd.read_parquet(STORED / "results/tables/runs/metrics.parquet")
    stored = rows.query("method == @method and estimator == 'average'")["overlap"].item()
    assert la.estimate(outcome.found, k=3) @ theta_star[0] == pytest.approx(stored)


def test_stored_data_and_a_stored_recipe_are_what_the_library_draws():
    kinds = set()
    for file in STORED.glob("results/data/*/**/k=*/**/*.npz"):
        arrays, record = storage.load_arrays(file)
        kinds.add(next((name for name in ("X", "tensors") if name in arrays), "recipe"))
        model = Cell.from_record(record["cell"]).model
        problems = open_data(file, model, 0)
        d, n = model.d, model.high
        problem = problems(n)
        if model.name == "tensor_pca":
            np.testing.assert_allclose(problem.tensor, la.tensor_pca(d, 3, n)[0].tensor, atol=1e-6)
        else:
            drawn = la.single_index(d, n, la.links.hermite(3))[0]
            np.testing.assert_allclose(problem.y, drawn.y, atol=1e-4)
    assert kinds == {"X", "tensors", "recipe"}


def test_a_folder_with_blocks_a_search_and_a_data_file_opens_and_plots():
    results = la.load(RELEASE_0_3)
    stored = pd.read_parquet(RELEASE_0_3 / "results/metrics.parquet")
    assert results.metrics["overlap"].sum() == pytest.approx(stored["overlap"].sum())
    assert set(results.thresholds["experiment"]) == {"ladder", "searched"}
    assert set(results.coefficients["experiment"]) == {"table"}
    for name in ("ladder", "block", "searched", "table"):
        assert la.plot(RELEASE_0_3, name).axes


def test_a_file_from_a_later_format_asks_for_an_upgrade(tmp_path):
    np.savez(tmp_path / "new.npz", format_version=storage.FORMAT_VERSION + 1, parameters="{}")
    with pytest.raises(CacheError, match="Upgrade"):
        storage.load_arrays(tmp_path / "new.npz")


def test_keep_runs_uses_the_first_releases_simulations_as_they_are(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "copy", copy_function=shutil.copyfile)
    simulations = {file: file.read_bytes() for file in folder.glob("results/runs/**/*.npz")}
    before = pd.read_parquet(folder / "results/metrics.parquet").drop(columns="seconds")
    assert "1 langevin" in preview(folder) and "keep_runs: true" in preview(folder)
    config = folder / "config.yaml"
    config.write_text(config.read_text().replace("storage: {", "storage: {keep_runs: true, "))
    assert "keep_runs keeps 7 simulations" in preview(folder)
    ran = build(folder, TABLES_ONLY, compare=True).jobs
    assert set(ran) == {"truth", "estimate", "metrics", "tables", "thresholds", "combine"}
    assert simulations == {file: file.read_bytes() for file in simulations}
    # Six steps leave SGD where it began, near a sample. Only the wider band of 0.1.0 let that pass.
    before.loc[before["method"] == "sgd", "status"] = "stuck"
    pd.testing.assert_frame_equal(numbers(folder)[before.columns], before)
    assert set(pd.read_parquet(folder / "results/metrics.parquet")["version"]) == {"0.1.0"}


def test_keep_runs_simulates_nothing_of_a_folder_with_blocks_and_a_search(tmp_path):
    folder = shutil.copytree(RELEASE_0_3, tmp_path / "copy", copy_function=shutil.copyfile)
    with (folder / "config.yaml").open("a") as config:
        config.write("storage: {keep_runs: true}\n")
    runs = {file: file.read_bytes() for file in folder.glob("results/*runs/**/*.npz")}
    before = numbers(folder).drop(columns="r2")  # the link's fit has changed since
    assert {"block", "pilot"} <= set(build(folder, TABLES_ONLY, compare=True).jobs)
    assert runs == {file: file.read_bytes() for file in folder.glob("results/*runs/**/*.npz")}
    pd.testing.assert_frame_equal(numbers(folder)[before.columns], before)
    assert set(pd.read_parquet(folder / "results/metrics.parquet")["version"]) == {"0.3.0"}


def test_a_folder_with_a_lazy_tensor_tune_and_budget_opens_and_plots():
    results = la.load(RELEASE_0_4)
    stored = pd.read_parquet(RELEASE_0_4 / "results/metrics.parquet")
    assert results.metrics["overlap"].sum() == pytest.approx(stored["overlap"].sum())
    assert set(results.thresholds["experiment"]) == {"lazy", "tuned"}
    assert set(results.tuning["experiment"]) == {"tuned"}
    for name in ("lazy", "tuned", "budget"):
        assert la.plot(RELEASE_0_4, name).axes


def test_keep_runs_simulates_nothing_of_a_folder_with_a_users_files(tmp_path):
    folder = shutil.copytree(RELEASE_0_4, tmp_path / "copy", copy_function=shutil.copyfile)
    with (folder / "config.yaml").open("a") as config:
        config.write("storage: {keep_runs: true}\n")
    runs = {file: file.read_bytes() for file in folder.glob("results/*runs/**/*.npz")}
    before = numbers(folder)
    build(folder, TABLES_ONLY, compare=True)
    assert runs == {file: file.read_bytes() for file in folder.glob("results/*runs/**/*.npz")}
    # 0.4.0 also picked a setting for each estimator that nobody had asked for.
    asked = "setting != 'tuned' or estimator == 'average'"
    after, before = (rows.query(asked).reset_index(drop=True) for rows in (numbers(folder), before))
    pd.testing.assert_frame_equal(after[before.columns], before)


def test_a_pickled_study_opens_plots_and_resumes():
    stored = pickle.loads((RELEASE_0_4 / "study.pickle").read_bytes())
    assert len(stored.exponents) == 2 and stored.plot().axes
    made = runpy.run_path(RELEASE_0_4 / "study.py")
    resumed = la.scaling(made["model"], made["METHODS"], **made["SETTINGS"], resume=stored)
    assert resumed.metrics["seconds"].equals(stored.metrics["seconds"])  # so nothing ran anew
    assert resumed.exponents["exponent"].tolist() == pytest.approx(stored.exponents["exponent"])
