"""Installed outside the checkout, the package carries the workflow."""

import shutil

import pytest
from workflow_tools import ROOT, install, numbers, pending, run

from langevin_averaging.workflow.planning.cli import main
from langevin_averaging.workflow.store import storage

CONFIG = "experiments: {mine: {model: tensor_pca, k: 3, d: 6, n: 10 * d^2, methods: limit}}"


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_package_builds_figures(tmp_path, route):
    programs = install(tmp_path, route)
    work = tmp_path / "work"
    run(programs / "langevin-averaging", "init", work)
    assert not (work / "workflow").exists()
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


OWN_RULE = """
rule count:
    input:
        [table for name in plan.names for table in plan.tables(name)],
    output:
        "count.txt",
    shell:
        "ls {input:q} | wc -l > {output}"
"""


def test_an_upgrade_keeps_all_that_is_the_users(tmp_path):
    folder = shutil.copytree(ROOT / "tests/stored/release_0_3", tmp_path / "study")
    users = {"my_rules.smk": OWN_RULE, "workflow/scripts/mine.py": "print()"}
    ours = {"Snakefile": "old", "profiles/slurm/config.yaml": "#"}
    for name, text in (users | ours).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    kept = [folder / "config.yaml", *(folder / name for name in users), *folder.rglob("*.npz")]
    before = [file.read_bytes() for file in kept]

    assert main(["init", "--upgrade", str(folder)]) == 0
    assert [file.read_bytes() for file in kept] == before
    assert (folder / "Snakefile").read_text() == (ROOT / "Snakefile").read_text()
    aside = ["Snakefile.old", "profiles/slurm/config.yaml.old"]
    assert [(folder / name).read_text() for name in aside] == list(ours.values())
    assert pending(folder, "--", "count.txt", snakefile=folder / "Snakefile")["count"] == 1
