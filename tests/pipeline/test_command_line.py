"""The short output of `make`, changing one value, and the citation file."""

import io
import logging
import re
import sys
from types import SimpleNamespace

import pytest
import yaml
from snakemake_interface_logger_plugins.common import LogEvent
from workflow_tools import ROOT, TABLES_ONLY, pending, project, python_m, snakemake

import snakemake_logger_plugin_progress as plugin
from langevin_averaging import __version__
from langevin_averaging.workflow.planning.cli import main
from langevin_averaging.workflow.planning.plan import Plan

SHORT = ("--logger", "progress")
CONFIG = "experiments: {mine: {model: tensor_pca, k: 3, d: 6, n: 10 * d^2, methods: %s}}"
METHOD = """\
import warnings

def own(problem, fail):
    warnings.warn("take care")
    assert not fail, "asked to fail"
    return [1.0] * problem.d
"""


class Run:
    """Gives the plugin events, under a clock that the test moves."""

    def __init__(self, folder, monkeypatch, terminal):
        self.folder, self.now, self.stream = folder, 0, io.StringIO()
        self.stream.isatty = lambda: terminal
        monkeypatch.chdir(folder)
        monkeypatch.setattr(sys, "stderr", self.stream)
        monkeypatch.setattr(plugin, "time", SimpleNamespace(monotonic=lambda: self.now))
        (folder / "figures").mkdir()
        settings = SimpleNamespace(stdout=False, dryrun=False, quiet=None)
        self.handler = plugin.LogHandler(settings, None)

    def send(self, event=None, message="", level=logging.INFO, **fields):
        record = {"event": event, "msg": message, "levelno": level, **fields}
        self.handler.handle(logging.makeLogRecord(record))

    def start(self, job, *lines):
        (self.folder / f"{job}.log").write_text("\n".join(["the command", *lines, ""]))
        self.send(LogEvent.JOB_INFO, jobid=job, log=[f"{job}.log"])

    def finish(self, job, total):
        self.send(LogEvent.JOB_FINISHED, job_id=job)
        self.send(LogEvent.PROGRESS, done=job + 1, total=total)

    def end(self):
        self.handler.close()
        return self.stream.getvalue()


@pytest.mark.parametrize("fails", [False, True])
def test_thousands_of_noisy_jobs_over_months_take_under_500_lines(tmp_path, monkeypatch, fails):
    run, total = Run(tmp_path, monkeypatch, terminal=False), 3000
    run.send(LogEvent.RUN_INFO, stats={"total": total})
    for job in range(total):
        run.start(job, f"Warning: about job {job}", " 50% of a file", *["a frame"] * 99, "Boom")
        run.now += 30 + run.now / 400
        run.handler.tick()
        if fails and job >= total - 100:
            fields = {"jobid": job, "rule_name": "sgd", "log": [f"{job}.log"]}
            run.send(LogEvent.JOB_ERROR, "", logging.ERROR, **fields)
        else:
            run.finish(job, total)
    output = run.end()
    assert run.now > 200 * 86400 and 100 < len(output.splitlines()) < 500
    assert "about job 0" in output and "further warnings" in output and " 50%  1,500 of" in output
    assert ("Boom" in output) == fails and ("The figures are in" in output) != fails


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_job_shows_its_warning_and_progress_while_it_runs(tmp_path, monkeypatch, terminal):
    run = Run(tmp_path, monkeypatch, terminal)
    run.send(LogEvent.RUN_INFO, stats={"total": 1})
    run.start(0, "Warning: early", " 40% of a file")
    run.now = 61
    run.handler.tick()
    so_far = run.stream.getvalue()
    run.finish(0, 1)
    output = run.end()
    assert "Warning: early" in so_far and "1 running, at 40%" in so_far
    assert output.count("Warning") == 1 and ("\r" in output) == terminal
    assert output.endswith(f"The figures are in {tmp_path / 'figures'}\n")


def test_an_interrupted_run_does_not_point_to_figures(tmp_path, monkeypatch):
    run = Run(tmp_path, monkeypatch, terminal=False)
    run.send(LogEvent.RUN_INFO, stats={"total": 2})
    run.finish(0, 2)
    assert run.end().splitlines()[-1].startswith("Stopped after 1 of 2 jobs.")


def test_a_real_run_that_fails_then_succeeds_then_has_nothing_to_do(tmp_path):
    project(tmp_path, CONFIG % '{own: {function: "own:own", fail: true}}')
    (tmp_path / "own.py").write_text(METHOD)
    failed = snakemake(tmp_path, *SHORT, "--", TABLES_ONLY, cores=1, succeeds=False)
    assert failed.count("Warning: take care") == 1 and "asked to fail" in failed
    assert "exit status 1" in failed and " are in " not in failed

    project(tmp_path, CONFIG % '{own: {function: "own:own", fail: false}}')
    first, second = (snakemake(tmp_path, *SHORT, "--", TABLES_ONLY, cores=1) for _ in range(2))
    assert first.count("Warning: take care") == 1 and "100%" in first and first.count("\n") < 20
    assert "Nothing to be done" in second
    for output, logged in [(first, "rule metrics:"), (second, "Nothing to be done")]:
        assert output.endswith(f"The results are in {tmp_path / 'results'}\n")
        assert logged in (tmp_path / re.findall(r"The full log is (.+)", output)[-1]).read_text()


@pytest.mark.parametrize(
    ("quiet", "command", "finished"),
    [
        *((quiet, "true", True) for quiet in ("", "all", "progress", "rules")),
        ("", "false", False),
        ("all", "false", False),
        ("", "kill -INT {PID}; sleep 1", False),
        ("", "kill -TERM {PID}; sleep 1", False),
    ],
)
def test_a_quiet_run_says_how_it_ended(tmp_path, quiet, command, finished):
    (tmp_path / "Snakefile").write_text(
        "import os\nPID = os.getpid()\n"
        "rule all:\n  input: 'a'\n"
        "rule a:\n  output: 'a'\n  log: 'a.log'\n"
        f"  shell: '(echo; echo Warning: take care) > a.log; {command}; touch a'\n"
    )
    arguments = [*SHORT, "-c1", "--quiet", *quiet.split()]
    output = python_m("snakemake", *arguments, cwd=tmp_path, succeeds=finished)
    assert output.count("Warning: take care") == 1
    assert ("Finished in" in output, "Stopped" in output) == (finished, not finished)


def test_more_seeds_changes_one_value():
    before, after = (
        Plan.from_files([ROOT / "config.yaml", *more]).config.model_dump()
        for more in ([], [ROOT / "configs/more_seeds.yaml"])
    )
    seeds = [list(config["experiments"]["algorithm1"].pop("seeds")) for config in (before, after)]
    assert seeds == [[0, 1, 2], [0, 1, 2, 3]] and before == after


@pytest.mark.parametrize(("seeds", "hinted"), [(2, False), (600, True)])
def test_plan_suggests_a_longer_span_for_many_jobs(tmp_path, capsys, seeds, hinted):
    project(tmp_path, CONFIG % "limit")
    options = ["--configfile", str(tmp_path / "config.yaml"), "-d", str(tmp_path)]
    assert main(["plan", *options, "--config", f"experiments={{mine: {{seeds: {seeds}}}}}"]) == 0
    assert ("--max-jobs-per-timespan" in capsys.readouterr().out) == hinted


def test_plan_and_snakemake_agree_on_files_and_config(tmp_path, capsys):
    project(tmp_path, CONFIG % "{langevin: {eps: 1, T: 5}}")
    (tmp_path / "more.yaml").write_text("experiments: {mine: {seeds: 2, d: [6, 8]}}")
    options = ["--configfile", str(tmp_path / "config.yaml"), str(tmp_path / "more.yaml")]
    options += ["--config", "experiments={mine: {seeds: 3}}"]
    options += ["experiments={mine: {methods: {langevin: {eps: [1, 0.5 * d]}}}}"]
    jobs = pending(tmp_path, *options, cores=1)
    assert jobs["langevin"] == 3 * 2 * 2
    assert main(["plan", "-d", str(tmp_path), *options]) == 0
    assert re.search(rf"^total +{sum(jobs.values())} ", capsys.readouterr().out, re.MULTILINE)


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("seeds", "KEY=VALUE"),
        ("experiments.algorithm1.seeds=4", "top-level key"),
        ("experiments={algorithm1: {seeds: 4}", "not valid YAML"),
        ("experiments={algorithm1: {seeds: x}}", "algorithm1.seeds"),
        ("seeds=4", "unknown key"),
    ],
)
def test_a_bad_config_entry_gets_one_line(entry, cause, capsys):
    assert main(["plan", "--configfile", str(ROOT / "config.yaml"), "--config", entry]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_the_citation_has_the_packages_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text("utf-8"))["version"] == __version__
