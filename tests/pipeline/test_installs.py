"""Installed outside the checkout, the package carries the workflow."""

import shutil

import pytest
from workflow_tools import ROOT, install, numbers, run, snakemake

from langevin_averaging.cli import main
from langevin_averaging.store import storage

CONFIG = "experiments: {mine: {model: tensor_pca, k: 3, d: 6, n: 10 * d^2, methods: limit}}"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_builds_figures(tmp_path, route):
    programs = install(tmp_path, route)
    work = tmp_path / "work"
    run(programs / "langevin-averaging", "init", work)
    (work / "mine.yaml").write_text(CONFIG)
    assert "mine" in run(
        programs / "langevin-averaging", "plan", "--configfile", work / "mine.yaml"
    )
    run(programs / "python", "-m", "snakemake", "--cores", 2, "--configfile", "mine.yaml", cwd=work)
    assert (work / "figures/mine.png").exists() and numbers(work)["overlap"].item() > 0.9
    made_by = storage.load_parameters(work / "results/metrics.parquet")["provenance"]
    assert (made_by["commit"] is not None) == (route == "git")


def test_init_never_overwrites_an_edit(tmp_path, capsys):
    (tmp_path / "config.yaml").write_text(CONFIG)
    assert main(["init", str(tmp_path)]) == 1
    assert "config.yaml exists" in capsys.readouterr().err
    assert [file.read_text() for file in tmp_path.iterdir()] == [CONFIG]


def test_an_upgrade_replaces_the_workflow_and_loses_no_edit(tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG)
    (tmp_path / "Snakefile").write_text(first := "from langevin_averaging.pipeline import paths\n")
    assert "init --upgrade" in snakemake(tmp_path, snakefile=tmp_path / "Snakefile", succeeds=False)
    assert main(["init", "--upgrade", str(tmp_path)]) == 0
    assert (tmp_path / "Snakefile").read_text() == (ROOT / "Snakefile").read_text()
    assert (tmp_path / "Snakefile.old").read_text() == first
    assert (tmp_path / "config.yaml").read_text() == CONFIG


RELEASED = ROOT / "tests/stored/workflow_0_2"
OWN_RULE = """
rule count:
    input:
        [table for name in plan.names for table in plan.tables(name)],
    output:
        "count.txt",
    shell:
        "ls {input:q} | wc -l > {output}"
"""
EVERY_RULE = """\
experiments:
  a:
    model: tensor_pca
    k: 3
    d: 4
    n: {from: 1, to: 99, points: 2}
    methods: {langevin: {eps: 1, T: 1}, limit: , uniform_points: {steps: 2}}
  b: {model: {file: b.csv, label: y}, k: 1, methods: {sgd: {lr: 0.1, steps: 99}}}
claims: {studies: step_size, effort: 0.001}
figures: {formats: png}
"""


def test_the_workflow_that_0_2_0_wrote_runs_as_it_is_with_a_users_rule(tmp_path):
    folder = shutil.copytree(RELEASED, tmp_path / "study")
    (snakefile := folder / "Snakefile").write_text(snakefile.read_text() + OWN_RULE)
    (folder / "config.yaml").write_text(EVERY_RULE)
    rows = (f"{i % 5},{i * i % 11},{i % 5 + i % 2}\n" for i in range(40))
    (folder / "b.csv").write_text("a,b,y\n" + "".join(rows))
    cluster = ("--dry-run", "--profile", str(ROOT / "profiles/slurm"))
    assert "short_langevin" in snakemake(folder, *cluster, snakefile=snakefile)
    snakemake(folder, "--", "all", "count.txt", snakefile=snakefile)
    assert (folder / "count.txt").read_text().strip() == "8"
    assert set(numbers(folder)["method"]) == {"langevin", "limit", "uniform_points", "sgd"}


@pytest.mark.parametrize(
    ("change", "key"), [("{seeds_per_job: 2}", "seeds_per_job"), ("{n: auto}", "n: auto")]
)
def test_a_key_that_a_folders_rules_cannot_serve_asks_for_an_upgrade(tmp_path, change, key):
    (tmp_path / "config.yaml").write_text(CONFIG)
    arguments = ("--dry-run", "--config", f"experiments={{mine: {change}}}")
    old = snakemake(tmp_path, *arguments, snakefile=RELEASED / "Snakefile", succeeds=False)
    assert f"experiments.mine.{key} needs later rules" in old and "init --upgrade" in old
    assert "upgrade" not in snakemake(tmp_path, *arguments)
