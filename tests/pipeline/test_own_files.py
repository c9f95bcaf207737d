"""A result is stale once a module or a file that a user's function really used has changed."""

import re
import shutil

import pandas as pd
import pytest
from workflow_tools import ROOT, job_counts, pending, preview, snakemake

from langevin_averaging.store import storage

TARGET = ("--", "results/tables/a/metrics.parquet")
FILES = {
    "study/config.yaml": """\
experiments:
  a:
    model: {function: "model:noisy"}
    k: 1
    d: 4
    n: 500
    methods: {langevin: {eps: 1, T: 2, estimators: average}, mine: {function: "kit.method:f"}}
""",
    "study/model.py": """\
import json, pathlib, tempfile
import langevin_averaging as la
def noisy(d, n, seed):
    with tempfile.NamedTemporaryFile() as scratch:
        open(scratch.name).close()
    return la.single_index(d, n, "t", seed, json.loads(pathlib.Path("noise.json").read_text()))
""",
    "study/noise.json": "1",
    "study/kit/__init__.py": "",
    "study/kit/method.py": """\
import os, sys
from . import near
import space.part
POWER = 2
from tuned import *
def f(problem):
    sys.path.insert(0, os.path.join(os.path.dirname(__file__), "../../lib"))
    __import__("hel" + "per")
    try:
        open("override.txt").close()
    except FileNotFoundError:
        pass
    return problem.y**POWER @ problem.X
""",
    "study/kit/near.py": "import numpy, json",
    "study/kit/unused.py": "",
    "study/space/part.py": "",
    "study/tuned.py": "POWER = 1",
    "lib/helper.py": "",
}
pytestmark = pytest.mark.xdist_group("own_files")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "study"


def overlaps(study):
    snakemake(study, *TARGET)
    return pd.read_parquet(study / TARGET[1]).set_index("method")["overlap"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    study = write(tmp_path_factory.mktemp("own"), FILES)
    assert overlaps(study)["mine"] > 0.9
    return study


@pytest.fixture
def study(built, tmp_path):
    return shutil.copytree(built.parent, tmp_path / "a/copy") / "study"


def test_a_table_lists_the_files_that_its_runs_used_and_no_others(built):
    modules = ["model", "kit/__init__", "kit/method", "kit/near", "space/part", "tuned"]
    expected = {"noise.json", "override.txt", "../lib/helper.py", *(f"{m}.py" for m in modules)}
    assert set(storage.load_parameters(built / TARGET[1])["own_files"]) == expected


def test_a_copy_a_comment_and_deleted_runs_rerun_nothing_and_hide_no_edit(study):
    for name in ("data", "runs"):
        shutil.rmtree(study / "results" / name)
    (study / "tuned.py").write_text('"""Tuned."""\nPOWER = (1)  # a comment')
    (study / "kit/unused.py").write_text("EDITED = 1")
    assert pending(study, *TARGET) == {}
    (study / "noise.json").write_text("2")
    assert {"langevin", "direct"} <= set(pending(study, *TARGET))


@pytest.mark.parametrize(
    "name", ["kit/__init__.py", "kit/near.py", "space/part.py", "../lib/helper.py", "override.txt"]
)
def test_an_edit_to_what_the_method_used_reruns_it_alone(study, name):
    (study / name).write_text("EDITED = 1")
    assert re.search("has changed: 1 direct, 1 estimate, 1 metrics, 1 tables\n", preview(study))


def test_a_module_that_hides_one_that_was_used_reruns_it(study):
    write(study.parent, {"study/b/c.yaml": FILES["study/config.yaml"], "study/b/tuned.py": ""})
    assert "your module has changed: 1 direct" in preview(study, "b/c.yaml")


@pytest.mark.parametrize(
    ("name", "old", "new", "changed"),
    [
        ("kit/method.py", "POWER = 2\nfrom tuned import *", "from tuned import *\nPOWER = 2", 1),
        ("noise.json", "1", "30", 2),
    ],
)
def test_after_an_edit_the_cached_build_equals_a_clean_one(
    study, tmp_path, name, old, new, changed
):
    edited = FILES | {f"study/{name}": FILES[f"study/{name}"].replace(old, new)}
    before = pd.read_parquet(study / TARGET[1]).set_index("method")["overlap"]
    after = overlaps(write(study.parent, edited))
    assert after.equals(overlaps(write(tmp_path / "clean", edited)))
    assert (after != before).sum() == changed


LADDER = {
    "study/config.yaml": """\
experiments:
  a:
    <<: {model: tensor_pca, k: 1, d: 4, n: {from: 99, to: 999, points: 2}}
    methods: {mine: {function: "m:f"}}
storage: {save_seconds: 0}
""",
    "study/m.py": """\
import os
calls = []
def f(problem):
    assert not (calls and os.path.exists("fail"))
    calls.append(1)
    return problem.tensor * int(open("sign.txt").read())
""",
    "study/sign.txt": "1",
    "study/fail": "",
}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_ladder_resumes_only_if_its_files_are_as_they_were(tmp_path, sign):
    snakemake(study := write(tmp_path, LADDER), *TARGET, succeeds=False)
    (study / "fail").unlink()
    (study / "sign.txt").write_text(str(sign))
    assert ("Resuming" in snakemake(study, "--forceall", *TARGET)) == (sign == 1)
    assert (sign * pd.read_parquet(study / TARGET[1])["overlap"] > 0.9).all()


def test_keep_runs_keeps_the_runs_of_0_2_0_but_for_those_with_a_shared_seed(tmp_path):
    stored = ROOT / "tests/stored/release_0_2"
    folder = shutil.copytree(stored, tmp_path / "copy", copy_function=shutil.copyfile)
    with (folder / "config.yaml").open("a") as config:
        config.write("storage: {keep_runs: true}\n")
    before = pd.read_parquet(folder / TARGET[1])
    ran = job_counts(snakemake(folder, *TARGET))
    assert ran["direct"] == 1 and not {"data", "langevin"} & set(ran)
    after = pd.read_parquet(folder / TARGET[1])
    shared = (before["model"] == "mine:spike") & (before["method"] == "guess")
    kept = after[before.columns][~shared]
    pd.testing.assert_frame_equal(kept, before[~shared])
    assert before["overlap"][shared].item() > 0.999 > after["overlap"][shared].item()
    (folder / "helper.py").write_text("SCALE = 2")
    assert pending(folder, *TARGET)["direct"] == 3  # all but the limit on the built-in model
