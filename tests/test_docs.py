"""The docs agree with the code and with the tables that they quote."""

import re
from pathlib import Path

import pytest

from docs.generate import pages
from langevin_averaging.pipeline.plan import Plan

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_generated_parts_are_current():
    stale = [
        page.name for page, text in pages.rendered().items() if page.read_text("utf-8") != text
    ]
    assert not stale, "run `make docs`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert not [target for target in targets if not (page.parent / target).exists()]


@pytest.mark.parametrize("name", ["README.md", "docs/library.md", "docs/extending.md"])
def test_python_examples_run_and_end_near_the_hidden_direction(name):
    names = {}
    exec("\n".join(blocks(ROOT / name, "python")), names)
    estimate = names["la"].estimate(names["run"], k=names["problem"].k)
    assert estimate @ names["theta_star"] > 0.85


@pytest.mark.parametrize("name", ["README.md", "docs/config.md"])
def test_the_example_config_is_valid(name, tmp_path):
    (tmp_path / "mine.yaml").write_text(blocks(ROOT / name, "yaml")[0])
    assert Plan.from_files([tmp_path / "mine.yaml"]).cells
