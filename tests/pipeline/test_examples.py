"""The worked examples, in a folder that the installed `init` wrote."""

import runpy
import shutil

import nbclient
import nbformat
import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import ROOT, preview, python, run, snakemake

import langevin_averaging as la

NAMES = ["two_directions", "squared_loss", "momentum", "own_data", "own_link", "own_method"]
NAMES += ["fair_comparison"]
pytestmark = pytest.mark.xdist_group("installed")


@pytest.fixture(scope="module")
def built(programs, tmp_path_factory):
    work = tmp_path_factory.mktemp("examples")
    run(programs / "langevin-averaging", "init", work)
    run(programs / "python", "examples/own_data.py", cwd=work)
    configs = [f"examples/{name}.yaml" for name in NAMES]
    (work / "smaller.yaml").write_text("experiments: {fair_comparison: {d: 8, seeds: 3, tune: 3}}")
    build(work, configs=[*configs, "smaller.yaml"], compare=True)
    return work


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def table(folder, experiment, name="metrics"):
    return pd.read_parquet(folder / f"results/tables/{experiment}/{name}.parquet")


def example(name):
    return runpy.run_path(ROOT / f"examples/{name}.py")


def test_every_example_is_run_and_has_a_figure(built):
    assert {file.stem for file in ROOT.glob("examples/*.yaml")} == set(NAMES)
    assert {file.stem for file in built.glob("figures/*.png")} == set(NAMES)


def test_algorithm_1_finds_the_plane_of_two_spikes_from_the_equator(built):
    rows = table(built, "two_directions").query("estimator == 'average'")
    assert len(rows) == 6 and set(rows["second"]) == {0.5, 0.9}
    assert (rows["overlap"] > 0.9).all() and (rows["status"] == "ok").all()
    problem, plane = example("two_directions")["spikes"](d=16, n=4000, k=4, seed=1, second=0.5)
    cosines = np.linalg.svd(la.stationary_limit(problem, rank=2) @ plane.T)[1]
    row = table(built, "two_directions").query("method == 'limit' and seed == 1 and second == 0.5")
    assert row["overlap"].item() == pytest.approx(np.sqrt(np.mean(cosines**2)), abs=1e-6)
    assert row["least_overlap"].item() == pytest.approx(cosines.min(), abs=1e-6)


def test_the_squared_loss_has_the_right_drift_and_the_librarys_numbers(built):
    problem, theta_star = example("squared_loss")["regression"](d=12, n=2000, k=3, seed=2)
    theta, along = np.eye(12)[:1], np.eye(12)[1:2]
    ends = [problem.loss(np.cos(h) * theta + np.sin(h) * along)[0] for h in (-1e-5, 1e-5)]
    assert problem.drift(theta)[0, 1] == pytest.approx((ends[0] - ends[1]) / 2e-5, rel=1e-5)
    rows = table(built, "squared_loss").query("estimator == 'average' and seed == 2")
    options = {name: rows[name].iloc[0] for name in ("eps", "T", "chains")}
    expected = la.estimate(la.langevin(problem, seed=2, **options), k=3) @ theta_star
    overlaps = rows.set_index("model")["overlap"]
    assert overlaps["squared_loss:regression"] == pytest.approx(expected, abs=1e-6)
    assert overlaps["single_index"] != pytest.approx(expected, abs=1e-6)


def test_a_users_dynamics_gets_all_that_ours_get(built):
    rows = table(built, "momentum").query("method == 'momentum'")
    assert set(map(tuple, rows[["eps", "T", "friction"]].values)) == {(1.5, 100, 2), (1.5, 100, 8)}
    assert (rows["status"] == "ok").all() and rows["iterate_rms"].between(0.2, 0.35).all()
    assert (rows.query("estimator != 'last'")["overlap"] > 0.8).all()
    assert table(built, "momentum", "trajectories").query("friction == 2")["step"].nunique() > 10
    problem, theta_star = la.tensor_pca(d=16, k=3, n=5120, seed=0)
    functions = example("momentum")
    tail = functions["tail"](functions["underdamped"](problem, 0, eps=1.5, T=100, friction=8))
    row = rows.query("estimator == 'momentum:tail' and seed == 0 and friction == 8")
    assert row["overlap"].item() == pytest.approx(tail @ theta_star / np.linalg.norm(tail))


def test_the_momentum_example_has_the_stationary_law_of_algorithm_1():
    eps, d = 1.0, 3  # von Mises–Fisher, with κ = 2ε
    run = example("momentum")["underdamped"](la.TensorPCA(np.eye(d)[0]), 0, eps, 200, friction=2)
    assert run.mean[0] == pytest.approx(1 / np.tanh(2 * eps) - 1 / (2 * eps), abs=0.03)


def test_a_file_with_an_unknown_link_gives_its_index_by_column_name(built):
    rows = table(built, "own_data").query("estimator in ('average', 'direct')")
    assert rows["overlap"].isna().all() and set(map(tuple, rows[["d", "n"]].values)) == {(5, 1500)}
    assert (rows.query("k == 2")["p_value"] < 0.01).all()
    named = table(built, "own_data", "coefficients").query("k == 2 and estimator == 'average'")
    X = pd.read_csv(built / "examples/own_data.csv")[named["column"]]
    found = X @ named["coefficient"].to_numpy()
    assert abs(found.corr(X["heat"] / 20 - X["hours"] / 2)) > 0.97


def test_the_index_figure_draws_the_best_estimates_once_with_their_links(built):
    figure, rows = la.plot(built, "own_data"), table(built, "own_data")
    best = rows.query("estimator in ('average', 'direct')").nlargest(1, "r2").iloc[0]
    points = table(built, "own_data", "index").merge(
        best[["k", "method", "estimator"]].to_frame().T
    )
    assert len(points) == 500 and figure.axes[0].get_ylabel() == "yield" and best["k"] == 2
    assert len(figure.axes) <= 3 and figure.get_figheight() < 3
    drawn = [np.asarray(axes.collections[0].get_offsets()) for axes in figure.axes]
    assert np.allclose(abs(drawn[0]), abs(points[["index", "label"]]))
    assert all(0 <= np.corrcoef(drawn[0][:, 0], other[:, 0])[0, 1] < 0.99 for other in drawn[1:])
    assert np.allclose(np.sort(figure.axes[0].lines[0].get_ydata()), np.sort(points["fitted"]))
    residual = points["label"] - points["fitted"]
    assert best["r2"] == pytest.approx(1 - (residual**2).mean() / points["label"].var(ddof=0))
    assert best["r2"] > 0.85 > 0.5 > rows.query("k == 1")["r2"].max()


def test_a_fresh_process_plots_a_users_model_and_a_data_file(built):
    script = """import langevin_averaging as la
for name in ("two_directions", "own_data"):
    print(la.plot(".", name).axes[0].get_title())"""
    printed = python(script, cwd=built)
    assert "spikes, k = 4" in printed and "own_data.csv, h₂" in printed


def test_the_tail_average_is_refused_on_a_ladder(built):
    config = (built / "examples/momentum.yaml").read_text().replace("    figure: trajectories", "")
    (built / "examples/tail.yaml").write_text(config.replace("20 * d^2", "{from: d, to: d^2}"))
    output = snakemake(built, config="examples/tail.yaml", succeeds=False)
    assert "estimators: momentum:tail reads a run's earlier checkpoints" in output


def test_a_link_given_as_a_formula_equals_the_same_function(built):
    rows = table(built, "own_link").query("estimator in ('average', 'direct')")
    assert set(rows["k"]) == {1} and set(rows["link"]) == {"tanh(t)^3"}
    assert set(rows["method"]) == {"langevin", "sgd", "limit", "online_sgd"}
    assert (rows["overlap"] > 0.8).all()
    problem, theta_star = la.single_index(16, 640, la.links.get(lambda t: np.tanh(t) ** 3), seed=0)
    expected = la.estimate(la.langevin(problem, seed=0), k=1) @ theta_star
    found = rows.query("method == 'langevin' and seed == 0")["overlap"].item()
    assert found == pytest.approx(expected, abs=1e-4)


def test_an_own_method_runs_on_a_ladder(built):
    rows = table(built, "own_method").query("method == 'clipped' and n == 100 * d")
    assert set(rows["level"]) == {1, 3} and (rows["overlap"] > 0.8).all()


@pytest.mark.parametrize(
    ("config", "file", "reruns"),
    [
        ("own_method", "my_methods.py", "your module has changed: 12 direct, "),
        ("two_directions", "two_directions.py", "6 data, 6 direct, 4 estimate, 1 figure, 6 lang"),
    ],
)
def test_an_edited_module_reruns_what_used_it(copy, config, file, reruns):
    with (copy / "examples" / file).open("a") as module:
        module.write("EDITED = True\n")
    assert reruns in preview(copy, f"examples/{config}.yaml")


def test_a_new_estimator_reruns_no_simulation(copy):
    config = copy / "examples/momentum.yaml"
    config.write_text(config.read_text().replace("momentum:tail", "other:first"))
    (copy / "examples/other.py").write_text("def first(run):\n    return run.means[0]\n")
    assert simulations(copy, "momentum") == set()
    rows = table(copy, "momentum").query("estimator == 'other:first'")
    assert len(rows) == 9 and rows["overlap"].abs().max() < 0.9


def test_load_leaves_out_coefficients_that_the_metrics_have_left_behind(copy):
    assert set(la.load(copy).coefficients["k"]) == {1, 2, 3}
    config = copy / "examples/own_data.yaml"
    config.write_text(config.read_text().replace("[1, 2, 3]", "[1, 2]"))
    assert simulations(copy, "own_data") == set()
    with pytest.warns(UserWarning, match="coefficients.parquet is stale"):
        assert la.load(copy).coefficients.empty
    with pytest.raises(ValueError, match=r"index\.parquet is stale"):
        la.plot(copy, "own_data")


def test_a_changed_file_reruns_what_used_it_and_a_touched_one_nothing(copy):
    (file := copy / "examples/own_data.csv").touch()
    assert "3 langevin" not in preview(copy, "examples/own_data.yaml")
    file.write_text(file.read_text().replace("heat", "warmth"))
    printed = preview(copy, "examples/own_data.yaml")
    assert "3 langevin" in printed and "3 own_truth" in printed


def test_the_fair_comparison_tunes_three_methods_within_one_budget(built):
    rows = table(built, "fair_comparison").query("setting == 'tuned'")
    rows = rows.query("estimator in ('average', 'direct')")
    share = rows["gradients"] / (500 * rows["d"] ** 3)
    assert share.max() <= 1 and share[rows["method"] != "online_sgd"].min() > 0.95
    at_most_n = rows[rows["n"] == 64 * rows["d"] ** 2].groupby("method")["overlap"].median()
    assert len(at_most_n) == 3 and (at_most_n > 0.8).all()


def simulations(folder, name):
    """Build an example's table, and return the runs that were written for it."""

    def stamps():
        return {(file, file.stat().st_mtime_ns) for file in folder.glob("results/runs/**/*.npz")}

    before, target = stamps(), f"results/tables/{name}/metrics.parquet"
    build(folder, target, configs=[f"examples/{name}.yaml"])
    return stamps() - before


def test_the_tour_runs_and_shows_its_pictures(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    check = "assert la.estimate(run, k=3) @ theta_star > 0.9 and len(results.exponents)"
    notebook.cells.append(nbformat.v4.new_code_cell(check))
    nbclient.execute(notebook, cwd=str(tmp_path))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == 3
    assert not [output.text for output in outputs if "UserWarning" in output.get("text", "")]
