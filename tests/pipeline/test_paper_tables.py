"""The LaTeX tables, and the warnings of censored thresholds, from runs with known thresholds."""

import json
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

from langevin_averaging.curves import ladders, naming
from langevin_averaging.plots import findings, latex
from langevin_averaging.plots.paper_tables import PaperTables

ODD_TEXT = r"""[a]_b & 50% #1 $x^2$ {\input{x}} ~ <|> "q" -- é ą ß θ² µ ½ 中"""


def runs(method, power, estimator="average", chosen=False, link=None, seeds=3, **keys):
    """overlap² is n/(n + d^power), so the threshold is d^power."""
    grid = [[4, 8, 16], 2 ** np.arange(1, 11), range(seeds)]
    rows = pd.MultiIndex.from_product(grid, names=["d", "n", "seed"]).to_frame(index=False)
    return rows.assign(
        overlap=np.sqrt(rows["n"] / (rows["n"] + rows["d"] ** float(power))),
        **{"experiment": "e", "model": "my_file:model", "link": link, "k": 3, "ladder": True},
        **{"method": method, "estimator": estimator, "chosen": chosen, "function": None},
        status="ok",
        setting="tuned" if naming.TUNED_KEY in keys else naming.setting(keys),
        method_keys=json.dumps(keys),
        model_keys="{}",
    )


def made(*curves, legend=None):
    metrics = pd.concat(curves, ignore_index=True).astype({"link": "string"})
    fitted, tables = ladders.tables(metrics), PaperTables(metrics, legend)
    return tables.exponents(fitted["exponents"]), tables.thresholds(fitted["thresholds"])


def test_rows_have_the_legend_and_the_keys_that_differ_as_mathematics():
    exponents, thresholds = made(
        runs("langevin", 2, eps="0.1 * d", chains="8"),
        runs("langevin", 1, eps="d^-1.5", chains="8"),
        runs("limit", 2, "direct", note="d-t_1"),
        legend={"langevin": "ours & co"},
    )
    assert r"ours \& co & $\varepsilon$~=~$0.1 \cdot d$ & 4--16 & $2.00$ &" in exponents
    assert r"$d^{-1.5}$ & 4--16 & $1.00$ &" in exponents
    assert r"ours \& co: chains~=~$8$." in exponents and exponents.count("chains") == 1
    assert r"closed-form limit: note = d-t\_1." in exponents
    assert thresholds.count("& 16 & $256$ &") == 2 and "textsuperscript" not in thresholds


def test_only_the_shown_estimators_appear_and_none_twice():
    others = ["first_order", "second_order", "last"]
    for table in made(*(runs("sgd", 2, name) for name in ["average", *others])):
        assert "order" not in table and "last" not in table and table.count("SGD") == 1
    for table in made(*(runs("sgd", 2, name, chosen=True) for name in ["average", *others])):
        counts = [table.count(name) for name in ("time average", "first order", "last iterate")]
        assert counts == [1, 0, 1] and "second order" in table


def test_a_tuned_method_has_its_tuned_curve_alone():
    tuned = runs("sgd", 1, **{naming.TUNED_KEY: "6 seeds"})
    exponents, _ = made(runs("sgd", 2, lr="0.1"), tuned, runs("amp", 1.5, "direct"))
    assert "$2.00$" not in exponents and "$1.00$" in exponents and "$1.50$" in exponents
    assert "SGD: tuned." in exponents


def test_open_and_censored_rows_stay_with_a_mark_that_is_explained():
    exponents, thresholds = made(runs("one", 2, seeds=1), runs("steep", 4), runs("fine", 1))
    assert r"one & 4--16 & $2$\textsuperscript{a} & $[{?},\ {?}]$" in exponents
    assert r"\textsuperscript{a}An end marked ? is open" in exponents
    assert r"steep &  & --\textsuperscript{b}" in exponents and "{b}No fit" in exponents
    assert thresholds.count(r"${>}\,1\,020$\textsuperscript{b}") == 2
    assert r"\textsuperscript{b}Censored" in thresholds


@pytest.mark.parametrize(
    ("source", "math"),
    [
        ("0.4/d^1.5", "$0.4/d^{1.5}$"),
        ("(d + 1)^(k/2)", "$(d + 1)^{k/2}$"),
        ("n/(2 * d) - (k - 1)", r"$n/(2 \cdot d) - (k - 1)$"),
        ("sqrt(n) * max(0, -t)", r"$\sqrt{n} \cdot \mathrm{max}(0, -t)$"),
        ("d/2e-05", r"$d/(2 \cdot 10^{-5})$"),
        ("auto", None),
        ("D", None),
    ],
)
def test_a_formula_keeps_its_meaning_and_a_word_is_none(source, math):
    assert latex.formula(source) == math


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_tables_compile_with_booktabs_alone(tmp_path):
    every_sign = "".join(map(chr, [*range(1, 0x180), *range(0x391, 0x3CA), *range(0x2010, 0x20A0)]))
    tables = made(
        runs(
            "langevin", 2, link="t^2 * exp(-t^2)", eps="ceil(1e-05 * sqrt(d))^-1.5", start="theory"
        ),
        runs("odd", 4, link="hermite", **{ODD_TEXT: ODD_TEXT}),
        runs("odd", 2, link="hermite", seeds=1),
        legend={"odd": ODD_TEXT},
    )
    body = "\n".join([*tables, latex.text(every_sign + "·×±≤≥≈≠≪≫∞√→")])
    preamble = r"\documentclass{article}\usepackage{booktabs}\begin{document}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert done.returncode == 0, done.stdout[-2000:]
    assert b"Missing character" not in (tmp_path / "paper.log").read_bytes()


def long_table():
    """Return the thresholds of 40 curves at three d."""
    return latex.guarded(made(*(runs(f"curve{i}x", 2, seeds=2) for i in range(40)))[1])


def test_each_part_of_a_long_table_has_the_header_and_names_its_first_row():
    parts = long_table().split(r"\begin{tabular}")[1:]
    assert sum(part.count("& 2 \\\\") for part in parts) == 120
    for part in parts:
        assert part.count("\\\\\n") <= 31 and "method &" in part and "\\midrule\ncurve" in part


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("place", ["center", "table"])
def test_a_long_table_keeps_to_its_pages_or_stops_latex(tmp_path, place):
    preamble = r"\documentclass[12pt]{article}\usepackage{booktabs}\begin{document}"
    body = f"\\begin{{{place}}}\n{long_table()}\\end{{{place}}}"
    (tmp_path / "paper.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n", "utf-8")
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False, text=True)
    assert (done.returncode != 0) == ("longer than a page" in done.stdout) == (place == "table")
    assert r"Overfull \vbox" not in done.stdout


def test_a_censored_curve_gets_one_line_and_only_if_it_is_shown():
    def warned(*curves):
        metrics = pd.concat(curves, ignore_index=True).astype({"link": "string"})
        return findings.of_thresholds(ladders.tables(metrics)["thresholds"])

    (line,) = warned(runs("sgd", 4), runs("sgd", 9, "last"))
    assert "average has no threshold at d = 8, since n* is above 1,024, nor at d = 16" in line
    assert "`d: 8, n: {from: 2048" in line and "`d: 16, n: {from: 2048" in line
    (line,) = warned(runs("sgd", 2, chosen=True), runs("sgd", 9, "last", chosen=True))
    assert "last has no threshold at d = 4" in line
