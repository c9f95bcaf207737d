"""A result is stale once a module or a file that a user's function really used has changed."""

import re
import shutil

import pandas as pd
import pytest
from runner import build
from workflow_tools import ROOT, pending, preview, python

import langevin_averaging as la
from langevin_averaging.workflow.store import storage

TARGET = "results/tables/a/metrics.parquet"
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


def write(folder, texts):
    for name, text in texts.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder / "study"


def overlaps(study):
    build(study, TARGET, compare=True)
    return pd.read_parquet(study / TARGET).set_index("method")["overlap"]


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
    noted = storage.load_parameters(built / TARGET)["own_files"]
    assert set(noted) == expected


def test_a_copy_a_comment_and_deleted_runs_rerun_nothing_and_hide_no_edit(study):
    for name in ("data", "runs"):
        shutil.rmtree(study / "results" / name)
    (study / "tuned.py").write_text('"""Tuned."""\nPOWER = (1)  # a comment')
    (study / "kit/unused.py").write_text("EDITED = 1")
    (study / "other_noise.json").write_text("2")
    assert pending(study, "--", TARGET) == {}
    (study / "noise.json").write_text("2")
    assert {"langevin", "direct"} <= set(pending(study, "--", TARGET))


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
    before = pd.read_parquet(study / TARGET).set_index("method")["overlap"]
    after = overlaps(write(study.parent, edited))
    assert after.equals(overlaps(write(tmp_path / "clean", edited)))
    assert (after != before).sum() == changed


NOTED = """\
from langevin_averaging.workflow.own import files, functions, watch
files.search_in([])
watch.WATCH.ours = set()
{}
print(*watch.WATCH.hashes(runs_only=True))
"""


def test_a_file_that_python_opens_counts_under_results_and_in_the_cache_folder(tmp_path):
    module = "def f():\n    open('results/w.txt').close(); open('../cache/w.txt').close()"
    study = write(tmp_path, {"study/m.py": module, "study/results/w.txt": "", "cache/w.txt": ""})
    script, cache = NOTED.format("functions.load('m:f')()"), str(tmp_path / "cache")
    noted = python(script, study, {"XDG_CACHE_HOME": cache}).split()
    assert noted == ["../cache/w.txt", "m.py", "results/w.txt"]


@pytest.mark.parametrize(
    ("imported", "expected"), [("json", ["m.py"]), ("shared", ["e.py", "m.py", "shared.py", "w"])]
)
def test_an_estimators_files_count_for_a_run_that_imports_one_of_them(tmp_path, imported, expected):
    texts = {
        "m.py": f"def f():\n    import {imported}",
        "e.py": "import shared\nf = print",
        "shared.py": "open('w').close()",
        "w": "",
    }
    study = write(tmp_path, {f"study/{name}": text for name, text in texts.items()})
    steps = "with watch.WATCH.estimating(): functions.load('e:f')\nfunctions.load('m:f')()"
    assert python(NOTED.format(steps), study).split() == expected


def test_a_study_that_is_its_own_environment_has_its_files_noted(tmp_path):
    study = write(tmp_path, {"study/m.py": "f = print"})
    prefix = f"import sys\nsys.prefix = {str(study)!r}\n"  # as after `python -m venv .`
    script = prefix + NOTED.format("functions.load('m:f')")
    assert python(script, study).split() == ["m.py"]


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
    assert not (calls and "FAIL" in os.environ)
    calls.append(1)
    return problem.tensor * int(open("sign.txt").read())
""",
    "study/sign.txt": "1",
}


@pytest.mark.parametrize("sign", [1, -1])
def test_a_ladder_resumes_only_if_its_files_are_as_they_were(tmp_path, sign):
    build(study := write(tmp_path, LADDER), TARGET, environment={"FAIL": "1"}, succeeds=False)
    (study / "sign.txt").write_text(str(sign))
    assert ("Resuming" in build(study, TARGET, force=True).output) == (sign == 1)
    assert (sign * pd.read_parquet(study / TARGET)["overlap"] > 0.9).all()


def test_keep_runs_keeps_the_runs_of_0_2_0_but_for_those_with_a_users_function(tmp_path):
    stored = ROOT / "tests/stored/release_0_2"
    assert la.plot(stored, "a").axes
    folder = shutil.copytree(stored, tmp_path / "copy", copy_function=shutil.copyfile)
    with (folder / "config.yaml").open("a") as config:
        config.write("storage: {keep_runs: true}\n")
    before = la.load(folder).metrics
    build(folder, TARGET, compare=True)
    after = pd.read_parquet(folder / TARGET)
    own = after["function"].notna() | (after["model"] == "mine:spike")
    assert (after["version"] == "0.2.0").equals(~own) and 0 < own.sum() < len(own)
    pd.testing.assert_frame_equal(after[before.columns][~own], before[~own])
    # 0.2.0 gave a method its model's seed, and so θ*.
    shared = (before["model"] == "mine:spike") & (before["method"] == "guess")
    assert before["overlap"][shared].item() > 0.999 > after["overlap"][shared].item()
