"""The workflow end to end: its outputs, and what it rebuilds."""

import contextlib
import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numba
import numpy as np
import pandas as pd
import pytest
from runner import build
from workflow_tools import (
    ROOT,
    SMALL,
    TABLES_ONLY,
    copy_package,
    imported,
    numbers,
    pending,
    preview,
    project,
    python,
    python_m,
    snakemake,
)

import langevin_averaging as la
from langevin_averaging.workflow import PACKAGE
from langevin_averaging.workflow.planning.cli import main
from langevin_averaging.workflow.store import fingerprint, records

pytestmark = pytest.mark.xdist_group("workflow")


def test_only_the_configured_experiments_get_tables_and_figures(built):
    names = {"chains", "descent", "ladder"}
    figures = [*names, "ladder/overlap", "ladder/collapse", "ladder/methods"]
    assert set(built.glob("figures/**/*.*")) == {
        built / f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf")
    }
    table = numbers(built)
    assert set(table["experiment"]) == names
    run = ["experiment", "method", "setting", "d", "n", "seed", "estimator"]
    assert not table.duplicated(run).any()
    assert set(table[table["method"] == "langevin"]["setting"]) == {"eps=0.1 * d, T=20, chains=8"}
    assert table[table["method"] == "limit"][["eps", "T", "lr", "link"]].isna().all(axis=None)
    exponents = pd.read_parquet(built / "results/tables/ladder/exponents.parquet")
    theory = dict(zip(exponents["method"], exponents["theory"], strict=True))
    assert theory == {"limit": 2, "amp": 2, "warm_start": 1.5}


def test_the_workflow_gives_the_numbers_of_the_library(built):
    table = numbers(built)
    problem, theta_star = la.single_index(d=8, n=640, link=la.links.hermite(3), seed=1)
    run = la.langevin(problem, eps=0.8, T=20, chains=8, seed=1)
    rows = table[(table["experiment"] == "chains") & (table["seed"] == 1)].set_index("estimator")
    for name in ("average", "second_order", "last", "drift_average"):
        expected = la.estimate(run, k=3, estimator=name) @ theta_star
        assert rows.loc[name, "overlap"] == pytest.approx(expected, abs=1e-12)
    rms = np.sqrt(theta_star @ run.second_moment @ theta_star)
    assert rows.loc["average", "iterate_rms"] == pytest.approx(rms)
    assert rows.loc["auto", "samples"] == 640 + 160

    for row in table[table["method"] == "limit"].itertuples():
        problem, theta_star = la.tensor_pca(d=row.d, k=3, n=row.n, seed=0)
        assert row.overlap == pytest.approx(la.stationary_limit(problem) @ theta_star, abs=1e-12)


def test_the_tables_have_the_prediction_for_the_limit_alone(built):
    rows = pd.read_parquet(built / "results/thresholds.parquet").set_index(["method", "d"])
    assert rows["predicted"].dropna().to_dict() == {
        ("limit", d): pytest.approx((d**2 - 4) / 3) for d in (6, 12)
    }


def test_a_diverged_cell_is_a_row_and_the_sweep_goes_on(built):
    rows = numbers(built).query("method == 'sgd'")
    diverged = rows["lr"] == 1e30
    assert diverged.any() and (rows["status"] == "diverged").equals(diverged)
    assert rows["overlap"].isna().equals(diverged)


def test_every_file_opens_without_the_package_and_only_one_kind_holds_the_truth(built):
    files = list((built / "results").rglob("*.npz"))
    assert files
    for file in files:
        with np.load(file) as archive:
            assert archive["format_version"] == 1 and json.loads(str(archive["parameters"]))
            assert ("theta_star" in dict(archive)) == ("truth" in file.parts)
    assert all(len(pd.read_parquet(file)) for file in (built / "results").rglob("*.parquet"))


def test_a_second_run_does_nothing_and_the_preview_knows(built, capsys):
    assert pending(built) == {}
    assert main(["plan", "--configfile", str(built / "config.yaml"), "-d", str(built)]) == 0
    total = next(line for line in capsys.readouterr().out.splitlines() if "total" in line).split()
    assert total[1] == total[2] != "0"


DOWNSTREAM = {"estimate": 1, "metrics": 1, "tables": 1, "figure": 1, "combine": 1, "summary": 1}


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("seeds: 2", "seeds: 3", {"data": 1, "truth": 1, "langevin": 1} | DOWNSTREAM),
        ("[0.1 * d]", "[0.1 * d, 2]", {"langevin": 2} | DOWNSTREAM),
        ("T: 20,", "t: 2e1,", {}),
    ],
)
def test_an_edit_to_the_grid_runs_only_what_is_new(copy, old, new, expected):
    assert pending(project(copy, SMALL.replace(old, new))) == expected


def test_an_edit_reruns_simulations_or_only_figures_and_a_comment_reruns_nothing(copy, tmp_path):
    package = copy_package(tmp_path)
    for name in ("helpers/checks.py", "helpers/errors.py", "kernels/langevin.py"):
        (package / name).write_text("# A comment.\n" + (package / name).read_text())
    (package / "_version.py").write_text('__version__ = "9.9"\n')
    edited = {"PYTHONPATH": str(package.parent)}
    assert pending(copy, environment=edited) == {}

    style = package / "plots/style.py"
    style.write_text(style.read_text().replace("#E3E3E3", "#E4E4E4"))
    redrawn = {"tables", "thresholds", "combine", "figure", "ladder_figures", "summary"}
    assert set(pending(copy, environment=edited)) == redrawn

    kernel = package / "kernels/sgd.py"
    kernel.write_text(kernel.read_text().replace("_FLUSH = 128", "_FLUSH = 64"))
    shutil.rmtree(copy / ".snakemake")
    before = sorted(copy.glob("results/**/*"))
    rules = pending(copy, environment=edited)
    assert rules["sgd"] == 2 and {"data", "langevin", "direct", "estimate"} <= set(rules)
    assert sorted(copy.glob("results/**/*")) == before, "a dry run deleted or wrote something"
    assert re.search("the package's code has changed: .*2 sgd", preview(copy, environment=edited))
    assert "sgd" not in pending(
        project(copy, SMALL + "storage: {keep_runs: true}"), environment=edited
    )


@pytest.mark.parametrize(
    ("name", "old", "new", "redone"),
    [
        ("plots/names.py", "SGD's limit†", "the limit of SGD†", "study_figure"),
        ("plots/captions.py", "Theorem 2 (odd k)", "Theorem 2, for odd k", "study_figure"),
        ("claims/verdict.py", "STANDARD_ERRORS = 3.0", "STANDARD_ERRORS = 4.0", "claims"),
    ],
)
def test_a_label_a_caption_or_a_verdict_is_outside_every_simulations_hash(
    tmp_path, monkeypatch, name, old, new, redone
):
    before = fingerprint.package()
    package = shutil.copytree(PACKAGE, tmp_path / "package")
    text = (package / name).read_text("utf-8")
    assert old in text
    (package / name).write_text(text.replace(old, new), "utf-8")
    monkeypatch.setattr(fingerprint, "PACKAGE", package)
    after = fingerprint.package()
    for stage in ("data", "langevin", "direct", "block", "pilot", "study", "metrics", redone):
        changed = records.code_of(stage, before) != records.code_of(stage, after)
        assert changed == (stage == redone), stage


WATCHED_JOB = """
import io, json, sys
from langevin_averaging.workflow.stages.__main__ import main
files = set()
def watch(frame, event, _):
    caller = frame  # calls that an import makes do not count
    while caller and caller.f_code.co_name != "<module>":
        caller = caller.f_back
    if event == "call" and caller and caller.f_globals.get("__name__") == "__main__":
        files.add(frame.f_code.co_filename)
sys.stdin = io.StringIO(%r)
sys.settrace(watch)
assert main(%r) == 0
print(json.dumps(list(files)))
"""


def logged_commands(folder):
    """Return the words and the task of one job of each stage."""
    logs = [log for log in sorted((folder / "results/logs").rglob("*.log")) if log.stat().st_size]
    commands = [shlex.split(log.read_text().splitlines()[0]) for log in logs]
    return {json.loads(task)["stage"]: (words, task) for *words, _, task in commands}


def test_no_job_runs_a_file_that_its_hash_leaves_out(copy):
    ran = {}
    for stage, (words, task) in logged_commands(copy).items():
        if stage != "figure":  # the slowest, and `summary` has the same hash
            printed = python(WATCHED_JOB % (task, words[4:]), copy, {records.FORCED: "1"})
            files = [Path(file) for file in json.loads(printed)]
            ran[stage] = [f.relative_to(PACKAGE) for f in files if f.is_relative_to(PACKAGE)]
    wings = {stage: {file.parts[0] for file in files} for stage, files in ran.items()}
    assert "kernels" in wings["langevin"] and "plots" in wings["summary"] and len(ran) == 11
    for stage, files in ran.items():
        assert not wings[stage] & set(fingerprint.NOT_CODE), stage
        assert stage in records.REPORTS or all(map(fingerprint.computes, files)), stage


def test_no_code_that_computes_imports_what_its_hash_leaves_out():
    """This covers constants, and the models, methods and studies that no test's job runs."""
    importing = set()
    for file in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        name = file.relative_to(PACKAGE)
        is_study = name.is_relative_to(fingerprint.STUDIES)
        for other in imported(file) if fingerprint.computes(name) or is_study else ():
            counts = is_study and other.is_relative_to(fingerprint.STUDIES)
            if not (counts or fingerprint.computes(other)):
                importing.add(name.as_posix())
    assert not importing


def test_every_stored_file_says_what_made_it(built):
    outputs = [*built.glob("figures/**/*.*"), *built.glob("results/report/*")]
    outputs += [file for kind in ("npz", "parquet") for file in built.rglob(f"*.{kind}")]
    with contextlib.chdir(built):
        for file in outputs:
            made_by = records.read(file.relative_to(built))["provenance"]
            assert made_by["version"] == la.__version__ and made_by["processor"]
            assert (made_by["numpy"], made_by["numba"]) == (np.__version__, numba.__version__)
    assert set(pd.read_parquet(built / "results/metrics.parquet")["version"]) == {la.__version__}
    page = (built / "results/report/summary.rst").read_text().replace("\\", "")
    assert made_by["processor"] in page.split("What made the simulations")[1].split("What made")[0]


def test_recipes_give_the_same_numbers(built, tmp_path):
    build(project(tmp_path, SMALL + "storage: {data_mb: 0}\n"), TABLES_ONLY)
    assert max(file.stat().st_size for file in (tmp_path / "results/data").rglob("*.npz")) < 8000
    pd.testing.assert_frame_equal(numbers(tmp_path), numbers(built), check_exact=True)


def test_theorem_1_can_be_judged_alone(copy):
    project(copy, SMALL + "claims: {studies: theorem1}\n")
    assert "(claims)" not in preview(copy)
    build(copy, "results/claims.parquet", compare=True)
    verdicts = pd.read_parquet(copy / "results/claims.parquet")
    assert set(verdicts["study"]) == {"theorem1", "rates"}
    assert not (copy / "results/claims").exists()


def test_a_path_outside_the_grid_can_be_asked_for(copy):
    folder = (
        "single_index/link=hermite/noise=1/k=2/d=5/n=70/langevin/chains=4/dt=auto/eps=0.5/T=3e0"
    )
    snakemake(copy, "--", f"results/metrics/{folder}/seed=7.parquet")  # we would spell T=3
    rows = pd.read_parquet(copy / f"results/metrics/{folder}/seed=7.parquet")
    assert set(map(tuple, rows[["k", "d", "eps", "T", "seed"]].values)) == {(2, 5, 0.5, 3, 7)}


def test_the_report_has_tables_and_keeps_a_caption_as_text(copy):
    snakemake(copy, "--report", "report.html")
    page = (copy / "report.html").read_text()
    assert "Exponents" in page and "numba" in page and "chains.png" in page
    assert page.index("reaches overlap 0.9") < page.index("<img width") < page.index("<details>")
    assert "{{ 6 * 7 }}" in page and "<b>stays" not in page and "<em>text" not in page


def test_a_bad_config_stops_before_any_job_without_a_traceback(tmp_path):
    output = snakemake(project(tmp_path, SMALL.replace("seeds", "sedes")), succeeds=False)
    assert "experiments.chains.sedes: unknown key; did you mean 'seeds'?" in output
    assert "Traceback" not in output and not (tmp_path / "results").exists()


def test_a_command_from_a_log_runs_by_hand_and_reads_the_inputs_that_it_names(copy):
    commands = logged_commands(copy)
    assert len(commands) == 12
    # Nothing is left under its usual name, so a job that guessed a path would fail.
    (copy / "results").rename(copy / "moved")
    shutil.copytree(
        copy / "moved/records", copy / "results/records"
    )  # a figure's has no other place
    for words, task in commands.values():
        words = [re.sub("^results/", "moved/", word) for word in words]
        output = copy / words[words.index("--output") + 1]
        before = contents(output)
        output.unlink()
        assert words[:3] == [sys.executable, "-P", "-m"]
        python_m(*words[3:], stdin=task, cwd=copy)
        np.testing.assert_equal(contents(output), before)


def contents(file):
    if file.suffix == ".npz":
        arrays = dict(np.load(file))
    elif file.suffix == ".parquet":
        arrays = pd.read_parquet(file).astype(str).to_dict("list")
    else:
        return len(file.read_bytes()) > 0
    return {name: value for name, value in arrays.items() if name not in ("seconds", "parameters")}


def test_the_rule_in_the_docs_takes_a_result_as_its_input(copy):
    assert main(["init", str(copy.parent / "own")]) == 0
    page = (ROOT / "docs/extending.md").read_text(encoding="utf-8")
    with (copy.parent / "own/my_rules.smk").open("a") as file:
        file.write(re.findall(r"```snakemake\n(.*?)```", page, re.DOTALL)[0])
    assert main(["init", "--upgrade", str(copy.parent / "own")]) == 0
    snakemake(copy, "--", "chains.csv", snakefile=copy.parent / "own/Snakefile")
    table = numbers(copy).query("experiment == 'chains'")
    medians = pd.read_csv(copy / "chains.csv", index_col="estimator")["overlap"]
    assert medians.to_dict() == pytest.approx(
        table.groupby("estimator")["overlap"].median().to_dict()
    )


def test_local_jobs_share_the_memory_and_a_cluster_has_no_budget(copy):
    assert "Provided resources: mem_mb=" in snakemake(copy, "--force", "--", TABLES_ONLY)
    arguments = ["--dry-run", "--forcerun", "combine", "--set-resources", "combine:mem_mb=99999999"]
    assert ", mem_mb=99999999" not in snakemake(copy, *arguments)
    assert ", mem_mb=99999999" in snakemake(
        copy, *arguments, "--profile", str(ROOT / "profiles/slurm")
    )
