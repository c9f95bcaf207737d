"""What docs/architecture.md says is true."""

import re
import shutil
from itertools import product
from pathlib import Path

from runner import build
from workflow_tools import ROOT, copy_package, imported, numbers, project, snakemake

from langevin_averaging.workflow import PACKAGE

PAGE = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
CONFIG = """\
experiments:
  new_model:
    model: mixture
    gap: [1, 2]
    d: 8
    n: 2000
    methods: {euler: {eps: 1}, langevin: , averaged_gradient: }
  new_baseline: {model: single_index, k: 1, d: [4, 8], n: {from: 1, to: 999}, methods: label_mean}
"""


def test_a_baseline_a_model_and_a_dynamics_are_one_file_and_one_import_each(tmp_path):
    package = copy_package(tmp_path)
    for folder, name, where, line in [
        ("baselines", "label_mean", "baselines", "from .label_mean import label_mean"),
        ("models", "mixture", ".", "from .models.mixture import Mixture"),
        ("dynamics", "euler", ".", "from .dynamics.euler import euler"),
    ]:
        shutil.copy(ROOT / f"tests/pipeline/additions/{name}.py", package / folder)
        with (package / where / "__init__.py").open("a") as file:
            file.write(line + "\n")
    work = project(tmp_path / "work", CONFIG)
    build(work, environment={"PYTHONPATH": str(package.parent)}, compare=True)
    rows = numbers(work).query("estimator in ('average', 'drift_average', 'direct') and n > 900")
    assert set(rows["method"]) == {"euler", "langevin", "averaged_gradient", "label_mean"}
    assert set(rows["gap"].dropna()) == {1, 2} and (rows["overlap"] > 0.9).all()
    assert list(work.glob("results/runs/mixture/gap=2/k=2/d=8/n=2000/euler/eps=1/steps=2000/*.npz"))


def test_imports_point_up_the_list_and_only_kernels_import_numba():
    table = PAGE[PAGE.index("| in `src") : PAGE.index("## Where")].splitlines()[2:]
    rows = [re.findall(r"`([\w/]+)`", line.split("|")[1]) for line in table if line[:1] == "|"]
    levels = {Path(name): index for index, row in enumerate(rows) for name in row}

    def level(name):
        return next((levels[each] for each in (name, *name.parents) if each in levels), None)

    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("**/__init__.py")):
        home = file.relative_to(PACKAGE).with_suffix("")
        assert not [name for name in imported(file) if (level(name) or 0) > level(home)], file
        wings = {name.parts[0] for name in imported(file)}
        assert home.parts[0] == "kernels" or "numba" not in wings, file


def test_the_rule_graph_is_snakemakes(tmp_path):
    graph = snakemake(tmp_path, "--rulegraph", config=ROOT / "configs/quick.yaml")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    drawn = re.findall(r"^  (.*) --> (.*)$", PAGE, flags=re.MULTILINE)
    expected = {edge for a, b in drawn for edge in product(a.split(" & "), b.split(" & "))}
    assert {edge for edge in edges if "all" not in edge} == expected
