"""Jobs on a cluster."""

import fcntl
import os
import re
import shutil
import subprocess
from functools import partial
from itertools import accumulate

import pandas as pd
import pytest
from runner import build
from workflow_tools import (
    ROOT,
    TABLES_ONLY,
    copy_package,
    job_counts,
    numbers,
    preview,
    project,
    snakemake,
)

from langevin_averaging.workflow.planning import cluster, machine, wildcards
from langevin_averaging.workflow.planning.cli import main
from langevin_averaging.workflow.planning.directives import Directives
from langevin_averaging.workflow.planning.jobs import Jobs
from langevin_averaging.workflow.planning.plan import Plan
from langevin_averaging.workflow.store import storage


def slurm_answers():
    if not (shutil.which("sbatch") and shutil.which("sinfo")):
        return False
    try:
        return subprocess.run(["sinfo"], capture_output=True, timeout=5).returncode == 0
    except subprocess.TimeoutExpired:
        return False


needs_slurm = pytest.mark.skipif(not slurm_answers(), reason="no SLURM cluster answers here")
QUICK = ROOT / "configs/quick.yaml"
PROFILE = ("--profile", str(ROOT / "profiles/slurm"), "--retries", "0")
PROFILE += ("--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "2")
OWN = """\
experiments:
  a: {model: tensor_pca, k: 1, d: 4, n: 9, seeds: 5, methods: {m: {function: %s}}}
"""
METHOD = """\
def f(problem, seed):
    assert seed != 3
    return problem.tensor
"""


@needs_slurm
def test_the_quick_config_gives_the_same_numbers_by_both_routes(tmp_path):
    """On a cluster with several nodes, give pytest a --basetemp that all of them can see."""
    (tmp_path / "local").mkdir()
    build(tmp_path / "local", TABLES_ONLY, configs=[QUICK])
    output = snakemake(tmp_path / "profile", *PROFILE, config=QUICK)
    assert output.count("has been submitted with SLURM jobid") == 1  # the study
    everything = ("--config", "cluster={login_seconds: 0}", "--", TABLES_ONLY)
    output = snakemake(tmp_path / "submitted", *PROFILE, *everything, config=QUICK)
    assert output.count("has been submitted with SLURM jobid") == 37
    size = ("--cpus-per-task=2", "--mem=2G", f"--output={tmp_path}/out")
    arguments = ("--configfile", QUICK, "-d", tmp_path / "allocation", "--retries", "0")
    script = ("sbatch", "--wait", *size, "profiles/slurm/allocation.sh", *arguments)
    subprocess.run(script, cwd=ROOT, check=True)
    assert (
        1500
        < int(re.search(r"Provided resources: \D*(\d+)", (tmp_path / "out").read_text())[1])
        < 2200
    )
    for route in ("profile", "submitted", "allocation"):
        pd.testing.assert_frame_equal(numbers(tmp_path / route), numbers(tmp_path / "local"))


@needs_slurm
def test_one_failing_seed_costs_no_other_run(tmp_path):
    (project(tmp_path, OWN % "'own:f'") / "own.py").write_text(METHOD)
    snakemake(tmp_path, *PROFILE, succeeds=False)
    assert {file.stem for file in tmp_path.glob("results/runs/**/*.npz")} == {
        f"seed={s}" for s in (0, 1, 2, 4)
    }
    assert not list(tmp_path.glob("results/tables/**/*.parquet"))


LONG_NAMES = """\
experiments:
  a:
    model: {function: "a_users_models:tensor", signal_strength: 1, noise_scale: 0.5, tail_index: 2}
    k: 3
    d: 4
    n: 99
    methods:
      langevin:
        eps: "min(0.25 * t + 0.125 * sqrt(t), 0.5 * d) / (1 + 0.001 * t)"
        T: 2
        burn_in: 0.5
        estimators: ["a_users_models:first_chains_iterate", "a_users_models:mean_of_all_chains"]
"""
LONG_NAMED = """\
import langevin_averaging as la
def tensor(d, n, seed, **keys):
    return la.tensor_pca(d, 3, n, seed)
first_chains_iterate, mean_of_all_chains = lambda run: run.last[0], lambda run: run.mean
"""


@needs_slurm
def test_a_job_whose_wildcards_overflow_a_folder_name_runs(tmp_path):
    (project(tmp_path, LONG_NAMES) / "a_users_models.py").write_text(LONG_NAMED)
    snakemake(tmp_path, *PROFILE, "--", TABLES_ONLY)
    assert numbers(tmp_path)["overlap"].notna().sum() == 2


LOGIN_RULE = """\
rule visit:
    output: touch("visited/{i}")
    localrule: True
    shell: "echo + >> visits; sleep 0.5; echo - >> visits"
"""


@needs_slurm
@pytest.mark.parametrize(("options", "most"), [((), 2), (("--local-cores", "3"), 3)])
def test_the_login_node_runs_no_more_jobs_at_once_than_its_cores(tmp_path, options, most):
    assert main(["init", str(tmp_path)]) == 0
    (project(tmp_path, OWN % "'json:dumps'") / "my_rules.smk").write_text(LOGIN_RULE)
    arguments = (*PROFILE, *options, "--", *(f"visited/{i}" for i in range(8)))
    snakemake(tmp_path, *arguments, snakefile=tmp_path / "Snakefile", cores=16)
    steps = [1 if sign == "+" else -1 for sign in (tmp_path / "visits").read_text().split()]
    assert max(accumulate(steps)) == most


@needs_slurm
def test_a_queued_job_does_not_mind_a_half_edited_config(tmp_path):
    method = (
        "def f(problem):\n    open('config.yaml', 'w').write('a: [')\n    return problem.tensor"
    )
    (project(tmp_path, OWN % "'own:f'") / "own.py").write_text(method)
    runs = [f"results/runs/tensor_pca/k=1/d=4/n=9/direct/own.f/seed={s}.npz" for s in (0, 1)]
    snakemake(tmp_path, *PROFILE, "--jobs", "1", "--", *runs)
    assert all((tmp_path / run).exists() for run in runs)


def directives(rule, config):
    jobs = Jobs(Plan.from_files([config]))
    abbreviations = wildcards.Abbreviations(cell for _, cell in jobs.plan.all_cells())
    job_of = partial(wildcards.job_of, rule, jobs=jobs, abbreviations=abbreviations)
    return Directives(jobs, job_of, triggers_of=lambda job: {})


def test_a_users_method_gets_an_hour_more_than_the_estimate(tmp_path):
    config = OWN.replace("{m:", "{limit: , m:") % "'json:dumps'"
    rule = directives("direct", project(tmp_path, config) / "config.yaml")
    job = {"model": "tensor_pca", "k": "1", "d": "4", "n": "9", "seed": "0"}
    assert rule.runtime(job | {"methods": "limit"}, 1) == 3
    assert rule.runtime(job | {"methods": "json.dumps"}, 1) == 63


def test_a_job_whose_wildcards_overflow_a_folder_name_is_submitted_as_a_group(tmp_path):
    (project(tmp_path, LONG_NAMES) / "a_users_models.py").write_text(LONG_NAMED)
    output = snakemake(tmp_path, "--dry-run", "--profile", str(ROOT / "profiles/slurm"))
    assert re.findall(r"Group job (\w+)", output) == ["estimate"]


def test_an_executor_in_the_default_profile_makes_it_a_cluster(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Snakemake looks for profiles/default here first
    assert main(["init", str(tmp_path)]) == 0
    folder = tmp_path / "profiles/default"
    with (folder / "config.yaml").rename(folder / "profile.yaml").open("a") as profile:
        profile.write("executor: slurm\njobs: 10\n")
    (project(tmp_path, OWN % "'own:f'") / "own.py").write_text(METHOD)
    arguments = ("--dry-run", "--set-resources", "direct:mem_mb=99999999")
    output = snakemake(tmp_path, *arguments, snakefile=tmp_path / "Snakefile")
    assert ", mem_mb=99999999" in output and job_counts(output)["short_data"] == 5


def test_only_long_jobs_and_users_methods_are_submitted(tmp_path):
    config = """\
experiments:
  a:
    model: single_index
    k: 1
    d: 8
    n: 99
    methods: {sgd: {lr: 0.1, steps: [10, 1e10]}, limit: , m: {function: "own:f"}}
"""
    (project(tmp_path, config) / "own.py").write_text(METHOD)
    output = snakemake(tmp_path, "--dry-run", "--profile", str(ROOT / "profiles/slurm"))
    counts = job_counts(output)
    assert [counts[rule] for rule in ("sgd", "short_sgd", "direct", "short_direct")] == [1] * 4
    assert "The profile submits 2 jobs" in preview(tmp_path)
    rules = (ROOT / "workflow/rules/cluster.smk").read_text().split("localrules:")[1]
    assert set(re.findall(r"\w+", rules.split("use rule")[0])) == {
        *cluster.BOOKKEEPING,
        "ladder_figures",  # these two run the stage `figure`
        "tuning_figure",
    }


@pytest.mark.parametrize(("steps", "route"), [(10, "one allocation"), (10**10, "the profile")])
def test_the_preview_picks_the_route_by_the_jobs_lengths(tmp_path, capsys, steps, route):
    grid = "model: single_index, k: 1, d: 8, n: 9, seeds: 40, methods: {sgd: {lr: 1, steps: %d}}"
    project(tmp_path, f"experiments: {{a: {{{grid % steps}}}}}")
    main(["plan", "--configfile", str(tmp_path / "config.yaml"), "-d", str(tmp_path)])
    assert f"On a cluster, take {route}" in capsys.readouterr().out


def test_a_queued_job_runs_what_was_planned_or_says_why_not(tmp_path):
    package = copy_package(tmp_path)
    environment = {"PYTHONPATH": str(package.parent)}
    folder = project(tmp_path / "work", OWN % "'own:f'")
    (folder / "own.py").write_text(METHOD)
    snakemake(
        folder,
        "--",
        run := "results/runs/tensor_pca/k=1/d=4/n=9/direct/own.f/seed=0.npz",
        environment=environment,
    )

    def on_a_node(**options):
        job = "direct:model=tensor_pca,k=1,d=4,n=9,methods=own.f,seed=0"
        arguments = (
            "--mode",
            "remote",
            "--target-jobs",
            job,
            "--allowed-rules",
            "direct",
            "--force",
        )
        return snakemake(
            folder, *arguments, "--no-hooks", "--nolock", environment=environment, **options
        )

    project(folder, "experiments: {another: {model: tensor_pca, k: 2, d: 3, n: 5, methods: amp}}")
    (package / "helpers/checks.py").write_text(
        "# A comment.\n" + (package / "helpers/checks.py").read_text()
    )
    (folder / run).unlink()
    on_a_node()
    assert (folder / run).exists()
    (package / "helpers/checks.py").write_text(
        (package / "helpers/checks.py").read_text().replace("2**18", "2**17")
    )
    output = on_a_node(succeeds=False)
    assert "the package's code has changed since this job was planned" in output
    assert "latency" not in output.split("Building DAG")[1]


@pytest.mark.parametrize(
    ("variables", "expected"),
    [({"MEM_PER_NODE": "512"}, 512), ({"MEM_PER_CPU": "100", "CPUS_ON_NODE": "3"}, 300)],
)
def test_an_allocation_bounds_the_memory(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(f"SLURM_{name}", value)
    assert machine.memory_gb() == expected * 2**20 / 1e9


@pytest.mark.parametrize(
    ("line", "limits"),
    [
        ("0::/a/b", {"a/b/memory.max": "max", "a/memory.max": "700"}),
        ("4:memory:/a", {"memory/memory.limit_in_bytes": "700"}),
    ],
)
def test_a_container_bounds_the_memory(tmp_path, line, limits):
    files = {f"sys/fs/cgroup/{name}": text for name, text in limits.items()}
    for name, text in (files | {"proc/self/cgroup": f"1:cpu:/other\n{line}\n"}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert list(machine.cgroup_bytes(tmp_path)) == [700]


def test_a_partial_file_is_deleted_only_if_its_writer_is_known_to_be_gone(tmp_path):
    with storage.atomic(tmp_path / "file") as file:
        node = file.name.split(".")[-3]
    (ended := subprocess.Popen(["true"])).wait()
    names = {"dead": f"{node}.{ended.pid}", "alive": f"{node}.{os.getppid()}"}
    names |= {"elsewhere": f"0a0a.{ended.pid}", "old": f"0b0b.{ended.pid}", "0.1.0": ended.pid}
    files = {key: tmp_path / f".file.{name}.partial" for key, name in names.items()}
    for file in files.values():
        file.touch()
    os.utime(files["old"], (0, 0))
    with storage.atomic(tmp_path / "file"):
        assert {key for key in files if files[key].exists()} == {"alive", "elsewhere", "0.1.0"}


def test_a_folder_that_cannot_be_locked_is_reported(tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(37, "No locks available")

    monkeypatch.setattr(fcntl, "flock", refuse)  # Snakemake's fork inherits it
    project(tmp_path, OWN % "'json:dumps'")
    output = snakemake(tmp_path, "--", "results/data/truth/d=4/seed=0.npz")
    assert "cannot be locked (No locks available)" in output


def test_resources_follow_the_sizes_and_grow_on_a_retry():
    rule = directives("sgd", ROOT / "config.yaml")
    small = {"model": "single_index/link=hermite/noise=1", "k": "5", "d": "100", "n": "1000"}
    small |= {"options": "batch_size=1/sampling=fixed/thin=32", "lr": "0.1", "steps": "1000"}
    small |= {"seed": "0"}
    large = small | {"n": "10000000", "steps": "10000000000"}
    data_mb = 10**7 * 100 * 4 / 1e6
    assert rule.mem_mb(small, 1) < 1000 and data_mb < rule.mem_mb(large, 1) < 2 * data_mb
    assert rule.runtime(large, 1) > 10 * rule.runtime(small, 1)
    assert rule.mem_mb(large, 2) == 2 * rule.mem_mb(large, 1)
    assert rule.runtime(large, 3) == 4 * rule.runtime(large, 1)
