"""Installed outside the checkout, the package carries the workflow."""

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
