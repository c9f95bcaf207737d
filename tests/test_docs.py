"""The docs agree with the code and with the tables that they quote."""

import ast
import re
from pathlib import Path

import numpy as np
import pytest

import langevin_averaging as la
from docs.generate import extract, pages
from langevin_averaging.workflow.planning.plan import Plan

ROOT = Path(__file__).resolve().parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_generated_parts_are_current():
    stale = [
        page.name for page, text in pages.rendered().items() if page.read_text("utf-8") != text
    ]
    assert not stale, "run `make docs`"


@pytest.mark.parametrize("config", extract.SOURCES)
def test_every_published_threshold_is_fitted_again_from_its_runs(config):
    curve = ["model", "k", "method", "setting", "estimator"]  # as findings.md says
    for experiment, published in extract.read(f"{config}_thresholds").groupby("experiment"):
        fitted = la.thresholds(extract.read_runs(experiment, config), by=curve)[0]
        found, expected = (
            rows.set_index([*curve, "d"])[["n_star", "low", "high"]].astype(float)
            for rows in (fitted, published)
        )
        # The tables keep four digits.
        np.testing.assert_allclose(
            found.loc[expected.index], expected, rtol=1e-3, err_msg=experiment
        )


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_figure_of_the_docs_is_on_a_page():
    text = " ".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert not [f.name for f in ROOT.glob("docs/figures/*") if f"figures/{f.name})" not in text]


class OverlapRecorder(ast.NodeTransformer):
    """Pass each `… @ theta_star` through `record`, with the source of its left side."""

    def visit_BinOp(self, node):
        if not (isinstance(node.op, ast.MatMult) and ast.unparse(node.right) == "theta_star"):
            return self.generic_visit(node)
        call = f"record({ast.unparse(node.left)!r}, {ast.unparse(node)})"
        return ast.parse(call, mode="eval").body


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_every_run_and_overlap_in_the_python_examples_is_as_promised(page):
    source, runs, overlaps = "\n".join(blocks(page, "python")), [], []

    def record(vector, overlap):
        overlaps.append(vector)
        if ".last" in vector:  # on the equator, where m has a standard deviation near 1/√d
            assert abs(overlap) < 3 / len(names["theta_star"]) ** 0.5, vector
        else:
            assert overlap > 0.85, vector
        return overlap

    names = {"record": record}
    for statement in ast.parse(source).body:
        exec(ast.unparse(OverlapRecorder().visit(statement)), names)
        for run in names.values():
            if isinstance(run, la.Run) and not any(run is seen for seen in runs):
                runs.append(run)
                estimate = la.estimate(run, k=names["problem"].k)
                assert estimate @ names["theta_star"] > 0.85, run
    assert len(runs) == len(re.findall(r"\bla\.(?:langevin|sgd)\(", source)) > 0
    assert len(overlaps) == len(re.findall(r"@ theta_star|theta_star @", source)) > 0


@pytest.mark.parametrize("name", ["README.md", "docs/config.md", "docs/curves.md"])
def test_the_example_config_is_valid(name, tmp_path):
    (tmp_path / "mine.yaml").write_text(blocks(ROOT / name, "yaml")[0])
    assert Plan.from_files([tmp_path / "mine.yaml"]).cells
