"""Installed outside the checkout, the package carries the workflow."""

import re
import shutil

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread
from runner import build
from workflow_tools import ROOT, TABLES_ONLY, job_counts, numbers, pending, project, run

from langevin_averaging.workflow.planning.cli import main
from langevin_averaging.workflow.store import storage

CONFIG = "experiments: {mine: {model: tensor_pca, k: 3, d: 6, n: 10 * d^2, methods: limit}}"
EVERY_RULE = """\
experiments:
  mine: {model: tensor_pca, k: 3, d: 6, n: 10 * d^2, methods: limit}
  table:
    <<: {model: {file: table.csv, label: y}, k: 1}
    methods: {langevin: {eps: 1, T: 2}, sgd: {lr: 0.1, steps: 99}, uniform_points: {steps: 9}}
  tuned:
    <<: {model: tensor_pca, k: 3, d: 4, n: auto, tune: 1}
    methods: {amp: {iterations: [2, 3]}}
claims: {studies: step_size, effort: 0.01}
figures: {formats: png}
"""


@pytest.mark.xdist_group("installed")
def test_an_installed_snakemake_runs_every_rule_as_the_tests_runner_does(programs, tmp_path):
    work = tmp_path / "a folder's name"
    run(programs / "langevin-averaging", "init", work)
    assert not (work / "workflow").exists()
    (work / "mine.yaml").write_text(EVERY_RULE)
    rows = pd.DataFrame(np.random.default_rng(0).standard_normal((200, 3)), columns=list("abc"))
    rows.assign(y=rows["a"]).to_csv(work / "table.csv", index=False)
    forked = shutil.copytree(work, tmp_path / "forked")
    options = ("--configfile", work / "mine.yaml")
    assert "mine" in run(programs / "langevin-averaging", "plan", *options)
    run(programs / "python", "-m", "snakemake", "--cores", 2, *options, cwd=work)
    assert (work / "figures/mine.png").exists()
    assert numbers(work).query("experiment == 'mine'")["overlap"].item() > 0.9
    assert storage.load_parameters(work / "results/metrics.parquet")["provenance"]["commit"]

    (log,) = work.glob(".snakemake/log/*.log")
    ran = job_counts(log.read_text())
    rules = "".join(file.read_text() for file in (ROOT / "workflow/rules").glob("*.smk"))
    assert set(ran) == set(re.findall(r"^rule (\w+):", rules, flags=re.MULTILINE))
    ran["figure"] += ran.pop("ladder_figures") + ran.pop("tuning_figure")  # one stage
    ran["uniform_points"] = ran.pop("dynamics")
    assert build(forked, configs=["mine.yaml"], compare=True).jobs == ran
    assert outputs(forked) == outputs(work)
    pd.testing.assert_frame_equal(numbers(forked), numbers(work), check_exact=True)
    for figure in work.glob("figures/**/*.png"):
        assert np.array_equal(imread(figure), imread(forked / figure.relative_to(work))), figure


def outputs(folder):
    files = [*folder.glob("results/**/*.*"), *folder.glob("figures/**/*.*")]
    return {file.relative_to(folder) for file in files if "logs" not in file.parts}


@pytest.mark.xdist_group("installed")
def test_a_wheel_has_the_checkouts_code_and_names_no_commit(programs, tmp_path):
    (installed,) = programs.parent.glob("lib/python*/site-packages")
    packages = shutil.copytree(installed, tmp_path / "packages")
    (origin,) = packages.glob("langevin_averaging-*.dist-info/direct_url.json")
    origin.write_text('{"archive_info": {}, "url": "file:///a.whl"}')  # as pip notes a wheel
    folder = project(tmp_path / "work", CONFIG)
    build(folder, TABLES_ONLY, environment={"PYTHONPATH": str(packages)})
    assert storage.load_parameters(folder / TABLES_ONLY)["provenance"]["commit"] is None
    assert not build(folder, TABLES_ONLY).jobs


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
