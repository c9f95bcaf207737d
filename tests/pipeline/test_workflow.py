"""The workflow end to end: its outputs, and what it rebuilds."""

import io
import json
import shutil
import subprocess
import sys
from importlib import import_module

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from workflow_tools import ROOT, numbers, pending, project, snakemake

import langevin_averaging as la
from langevin_averaging.cli import main
from langevin_averaging.plots import scaling

CONFIG = """\
experiments:
  chains:
    caption: "{{ 6 * 7 }} <b>stays</b> *text*"
    model: single_index
    k: 3
    d: 8
    n: 10 * d^2
    seeds: 2
    methods:
      langevin: {eps: [0.1 * d], T: 20, chains: 8}
  descent:
    model: single_index
    link: t^2 * exp(-t^2 / 4)
    d: 8
    n: 500
    methods:
      sgd: {lr: [0.02, 1e30], steps: 2e4}
  ladder:
    model: tensor_pca
    k: 3
    d: [6, 12]
    n: {from: 2, to: 20 * d^2, points: 6}
    methods: [limit, amp, warm_start]
"""
pytestmark = pytest.mark.xdist_group("workflow")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = project(tmp_path_factory.mktemp("a folder's name"), CONFIG)
    snakemake(folder)
    return folder


@pytest.fixture
def copy(built, tmp_path):
    return shutil.copytree(built, tmp_path / "copy")


def test_only_the_configured_experiments_get_tables_and_figures(built):
    names = {"chains", "descent", "ladder"}
    assert {file.name for file in (built / "figures").iterdir()} == {
        f"{name}.{kind}" for name in names for kind in ("png", "pdf")
    }
    table = numbers(built)
    assert set(table["experiment"]) == names
    run = ["experiment", "method", "setting", "d", "n", "seed", "estimator"]
    assert not table.duplicated(run).any()
    assert set(table[table["method"] == "langevin"]["setting"]) == {"eps=0.1 * d, T=20, chains=8"}
    assert table[table["method"] == "limit"][["eps", "T", "lr", "link"]].isna().all(axis=None)
    exponents = pd.read_parquet(built / "results/tables/ladder/exponents.parquet")
    theory = dict(zip(exponents["method"], exponents["theory"], strict=True))
    assert theory == {"limit": 2, "amp": 2, "warm_start": 1.5}


def test_the_workflow_gives_the_numbers_of_the_library(built):
    table = numbers(built)
    problem, theta_star = la.single_index(d=8, n=640, link=la.links.hermite(3), seed=1)
    run = la.langevin(problem, eps=0.8, T=20, chains=8, seed=1)
    rows = table[(table["experiment"] == "chains") & (table["seed"] == 1)].set_index("estimator")
    for name in ("average", "second_order", "last", "drift_average"):
        expected = la.estimate(run, k=3, estimator=name) @ theta_star
        assert rows.loc[name, "overlap"] == pytest.approx(expected, abs=1e-12)
    rms = np.sqrt(theta_star @ run.second_moment @ theta_star)
    assert rows.loc["average", "iterate_rms"] == pytest.approx(rms)
    assert rows.loc["auto", "samples"] == 640 + 160

    for row in table[table["method"] == "limit"].itertuples():
        problem, theta_star = la.tensor_pca(d=row.d, k=3, n=row.n, seed=0)
        assert row.overlap == pytest.approx(la.stationary_limit(problem) @ theta_star, abs=1e-12)


def test_a_diverged_cell_is_a_row_and_the_sweep_goes_on(built):
    rows = numbers(built).query("method == 'sgd'")
    diverged = rows["lr"] == 1e30
    assert diverged.any() and (rows["status"] == "diverged").equals(diverged)
    assert rows["overlap"].isna().equals(diverged)


def test_every_file_opens_without_the_package_and_only_one_kind_holds_the_truth(built):
    files = list((built / "results").rglob("*.npz"))
    assert files
    for file in files:
        with np.load(file) as archive:
            assert archive["format_version"] == 1 and json.loads(str(archive["parameters"]))
            assert ("theta_star" in dict(archive)) == ("truth" in file.parts)
    assert all(len(pd.read_parquet(file)) for file in (built / "results").rglob("*.parquet"))


def test_a_second_run_does_nothing_and_the_preview_knows(built, capsys):
    assert pending(built) == {}
    assert main(["plan", "--configfile", str(built / "config.yaml"), "-d", str(built)]) == 0
    total = next(line for line in capsys.readouterr().out.splitlines() if "total" in line).split()
    assert total[1] == total[2] != "0"


DOWNSTREAM = {"estimate": 1, "metrics": 1, "tables": 1, "figure": 1, "combine": 1, "summary": 1}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seeds: 2", "seeds: 3", {"data": 1, "truth": 1, "langevin": 1} | DOWNSTREAM),
        ("[0.1 * d]", "[0.1 * d, 2]", {"langevin": 2} | DOWNSTREAM),
        ("T: 20,", "t: 2e1,", {}),
    ],
)
def test_an_edit_to_the_grid_runs_only_what_is_new(copy, old, new, expected):
    assert pending(project(copy, CONFIG.replace(old, new))) == expected


@pytest.mark.parametrize("forgetful", [False, True], ids=["as it was", "without .snakemake"])
@pytest.mark.parametrize(
    ("module", "rerun", "kept"),
    [
        ("plots/style.py", {"figure"}, {"data", "langevin", "sgd", "direct", "metrics"}),
        ("dynamics/langevin_kernels.py", {"langevin", "direct", "figure"}, {"data", "sgd"}),
        ("dynamics/sgd_kernels.py", {"sgd", "figure"}, {"data", "langevin", "direct"}),
        ("analysis/metrics.py", {"metrics"}, {"data", "langevin", "sgd", "direct", "estimate"}),
    ],
)
def test_an_edit_to_the_code_reruns_what_imports_it(copy, tmp_path, module, rerun, kept, forgetful):
    package = shutil.copytree(ROOT / "src/langevin_averaging", tmp_path / "src/langevin_averaging")
    with (package / module).open("a") as file:
        file.write("EDITED = True\n")
    if forgetful:
        shutil.rmtree(copy / ".snakemake")
    rules = set(pending(copy, environment={"PYTHONPATH": str(package.parent)}))
    assert rerun <= rules and not kept & rules


def test_one_core_and_recipes_give_the_same_numbers(built, tmp_path):
    snakemake(project(tmp_path, CONFIG + "storage: {data_mb: 0}\n"), cores=1)
    assert max(file.stat().st_size for file in (tmp_path / "results/data").rglob("*.npz")) < 8000
    pd.testing.assert_frame_equal(numbers(tmp_path), numbers(built), check_exact=True)


def test_a_path_outside_the_grid_can_be_asked_for(copy):
    folder = "single_index/link=hermite/noise=1/k=2/d=5/n=70/langevin/chains=4/dt=auto/eps=0.5/T=3"
    snakemake(copy, "--", f"results/metrics/{folder}/seed=7.parquet")
    rows = pd.read_parquet(copy / f"results/metrics/{folder}/seed=7.parquet")
    assert set(map(tuple, rows[["k", "d", "eps", "T", "seed"]].values)) == {(2, 5, 0.5, 3, 7)}


def test_every_kind_of_figure_draws_from_the_same_cache(copy):
    config = CONFIG.replace("  chains:\n", "  chains: &chains\n")
    config = config.replace("  descent:", "  descent: &descent")
    kinds = {"cost": "chains", "map": "chains", "parity": "descent", "rates": "descent"}
    config += "".join(
        f"  {kind}: {{<<: *{base}, figure: {kind}}}\n" for kind, base in kinds.items()
    )
    assert set(pending(project(copy, config))) == {"tables", "figure", "combine", "summary"}
    snakemake(copy)
    for kind in kinds:
        pixels = imread(copy / f"figures/{kind}.png")
        assert (np.ptp(pixels[..., :3], axis=-1) > 0.2).sum() > 200, "no coloured data"


@pytest.mark.parametrize("kind", ["trajectories", "parity", "cost", "rates", "grid", "map"])
def test_a_figure_survives_when_every_run_diverged(built, kind):
    def read(table):
        name = "chains" if kind == "map" else "descent"
        rows = pd.read_parquet(built / f"results/tables/{name}/{table}.parquet")
        return rows.assign(overlap=np.nan, status="diverged")

    picture = io.BytesIO()
    import_module(f"langevin_averaging.plots.{kind}").draw(read).savefig(picture)
    assert picture.getvalue().startswith(b"\x89PNG")


def test_a_method_at_a_fixed_n_is_drawn_beside_the_ladders(built):
    def read(table):
        rows = pd.read_parquet(built / f"results/tables/ladder/{table}.parquet")
        if table == "metrics":
            point = rows[rows["d"] == 12].head(1).assign(method="homotopy", ladder=False)
            rows = pd.concat([point, rows], ignore_index=True)
        return rows

    assert "homotopy" in scaling.draw(read).axes[3].get_legend_handles_labels()[1]


def test_the_report_has_tables_and_keeps_a_caption_as_text(copy):
    snakemake(copy, "--report", "report.html")
    page = (copy / "report.html").read_text()
    assert "Exponents" in page and "numba" in page and "chains.png" in page
    assert "{{ 6 * 7 }}" in page and "<b>stays" not in page and "<em>text" not in page


def test_a_bad_config_stops_before_any_job_without_a_traceback(tmp_path):
    output = snakemake(project(tmp_path, CONFIG.replace("seeds", "sedes")), succeeds=False)
    assert "experiments.chains.sedes: unknown key; did you mean 'seeds'?" in output
    assert "Traceback" not in output and not (tmp_path / "results").exists()


@pytest.mark.parametrize("stage", ["data", "truth", "direct", "estimate", "metrics"])
def test_short_jobs_import_nothing_heavy(stage):
    script = f"import sys, langevin_averaging.stages.{stage}; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"numba", "pandas", "matplotlib", "scipy", "pydantic"} & set(modules)
