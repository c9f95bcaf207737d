"""Our rules in a lab's Snakefile."""

import re

import pytest
from workflow_tools import ROOT, job_counts, python_m

CONFIG = """\
experiments:
  mine: {model: tensor_pca, k: 3, d: 6, n: {from: 1, to: 2, points: 2}, methods: limit}
"""
LAB = """\
from langevin_averaging.workflow import RULES
LANGEVIN_CONFIG = "langevin.yaml"
report: "lab.rst"
onsuccess:
    print("the lab's onsuccess")
rule lab:
    input: "d=wide.txt"
include: RULES
workdir: "work"
wildcard_constraints:
    run=r"\\d+", methods=r"\\d+"
onstart:
    print("the lab's onstart")
session = job = STAGE = "pilot study"
rule count_rows:
    input: "results/tables/mine/thresholds.parquet"
    output: "d={d}.txt"
    params: word=config["word"], names=list(config)
    shell: "echo {params.word} {params.names} {wildcards.d} > {output}"
"""
pytestmark = pytest.mark.xdist_group("guest")


def run_in(lab, word, *arguments):
    options = ("--workflow-profile", str(ROOT / "profiles/default"), "--config", f"word={word}")
    return python_m("snakemake", "--cores", "2", *arguments, *options, cwd=lab)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    texts = {"Snakefile": LAB, "langevin.yaml": CONFIG, "lab.rst": "The lab's front page"}
    for name, text in texts.items():
        (folder / name).write_text(text)
    return folder, run_in(folder, "ours")


def test_a_lab_keeps_its_config_wildcards_target_folder_and_hooks_and_gets_our_warnings(lab):
    folder, output = lab
    assert (folder / "work/d=wide.txt").read_text() == "ours word wide\n"
    assert not (folder / "work/figures").exists() and not (folder / "results").exists()
    assert output.count("the lab's onstart") == output.count("the lab's onsuccess") == 1
    assert "has no threshold at d = 6" in output and (folder / "work/.snakemake/running").exists()


def test_a_labs_rule_reruns_when_its_params_change_and_ours_do_not(lab):
    assert job_counts(run_in(lab[0], "other", "--dry-run")) == {"lab": 1, "count_rows": 1}


def test_a_lab_keeps_its_report(lab):
    run_in(lab[0], "ours", "--report", str(lab[0] / "report.html"))
    assert "front page" in (lab[0] / "report.html").read_text()


def test_the_manual_lists_the_names_of_our_rules():
    rules = "".join(file.read_text() for file in (ROOT / "workflow").rglob("*.smk"))
    page = (ROOT / "docs/running.md").read_text()
    listed = re.findall(r"`(\w+)`", page.split("with `short_` in front:\n")[1].splitlines()[0])
    assert sorted(listed) == sorted(re.findall(r"^rule (\w+):", rules, flags=re.MULTILINE))
