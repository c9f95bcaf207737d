"""Which edits to the package make a simulation stale."""

import re
import shutil
from pathlib import Path

from workflow_tools import ROOT

from langevin_averaging.workflow import PACKAGE
from langevin_averaging.workflow.store import fingerprint, records

STAGES = {"data", "langevin", "direct", "block", "study", "metrics", "tuning", "thresholds"}


def test_a_file_counts_unless_the_map_has_it_below_the_stages():
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    table = page[page.index("| `_version`") : page.index("## Where")].strip().splitlines()
    names = [name for line in table for name in re.findall(r"`([\w/]+)`", line.split("|")[1])]
    below = [Path(name) for name in names[names.index("workflow/stages") + 1 :]]
    for file in PACKAGE.rglob("*.py"):
        name = file.relative_to(PACKAGE)
        is_below = any(map(name.with_suffix("").is_relative_to, below))
        assert fingerprint.computes(name) != is_below, name


def test_an_edit_to_the_fit_reruns_tables_and_one_to_the_search_reruns_all(tmp_path, monkeypatch):
    before = fingerprint.package()
    package = shutil.copytree(PACKAGE, tmp_path / "package")
    monkeypatch.setattr(fingerprint, "PACKAGE", package)

    def stale_after_editing(*names):
        for name in names:
            with (package / name).open("a", encoding="utf-8") as file:
                file.write("EDITED = True\n")
        after = fingerprint.package()
        return {s for s in STAGES if records.code_of(s, before) != records.code_of(s, after)}

    fit = ["sklearn.py", "curves/thresholds.py", "curves/ladders.py", "curves/tuning.py"]
    assert stale_after_editing(*fit) == {"tuning", "thresholds"}
    assert stale_after_editing("curves/search.py") == STAGES
