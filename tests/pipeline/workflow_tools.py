"""Run Snakemake and the package's program in a temporary folder.

Snakemake starts an interpreter for each job. So a test that is not about Snakemake itself gets its
results from `runner.build`.
"""

import ast
import os
import re
import runpy
import shutil
import site
import subprocess
import sys
import venv
from importlib import import_module
from pathlib import Path

import forks
import pandas as pd

from langevin_averaging.workflow import PACKAGE
from langevin_averaging.workflow.planning.freshness import Freshness
from langevin_averaging.workflow.planning.jobs import Jobs

ROOT = Path(__file__).resolve().parents[2]
TABLES_ONLY = "results/metrics.parquet"  # figures take longer than small runs
SHIPPED = ["src", "workflow", "profiles", "configs", "examples"]
SHIPPED += ["Snakefile", "my_rules.smk", "config.yaml", "pyproject.toml", "README.md", ".gitignore"]
SMALL = """\
experiments:
  chains:
    caption: "{{ 6 * 7 }} <b>stays</b> *text*"
    model: single_index
    k: 3
    d: 8
    n: 10 * d^2
    seeds: 2
    methods:
      langevin: {eps: [0.1 * d], T: 20, chains: 8}
  descent:
    model: single_index
    link: t^2 * exp(-t^2 / 4)
    d: 8
    n: 500
    methods:
      sgd: {lr: [0.02, 1e30], steps: 2e4}
  ladder:
    model: tensor_pca
    k: 3
    d: [6, 12]
    n: {from: 2, to: 20 * d^2, points: 6}
    methods:
      limit:
      amp: {iterations: 5}  # more are chaotic at small n, and so differ between processors
      warm_start:
"""


def python(script, cwd=None, environment=None):
    """Return what a script prints in a process of its own, which imports the package anew."""
    ended = forks.call(
        lambda: exec(script, {"__name__": "__main__"}), cwd, environment, import_anew=True
    )
    assert ended.status == 0, ended.output[-6000:]
    return ended.output


def python_m(module, *arguments, succeeds=True, **options):
    """Return all that `python -m` prints. It takes the options of `forks.call`."""

    def run_module():
        sys.argv = [module, *arguments]
        sys.modules.pop(f"{module}.__main__", None)
        runpy.run_module(module, run_name="__main__", alter_sys=True)

    ended = forks.call(run_module, **options)
    assert (ended.status == 0) == succeeds, ended.output[-6000:]
    return ended.output


def command(folder, *arguments, config="config.yaml", cores=2, snakefile=ROOT / "Snakefile"):
    return [
        *(sys.executable, "-m", "snakemake"),
        *("--snakefile", str(snakefile)),
        *("--configfile", str(folder / config), "-d", str(folder), "--cores", str(cores)),
        *arguments,
    ]


def snakemake(folder, *arguments, environment=None, succeeds=True, **options):
    """Return all that Snakemake printed."""
    _, _, *words = command(folder, *arguments, **options)
    return python_m(*words, environment=environment, succeeds=succeeds)


def pending(folder, *arguments, **options):
    """Return how many jobs of each rule Snakemake would start, by a dry run."""
    return job_counts(snakemake(folder, "--dry-run", "--quiet", "rules", *arguments, **options))


def job_counts(output):
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, flags=re.MULTILINE))
    assert counts or "Nothing to be done" in output, output
    ignored = ("all", "total")
    return {rule: int(count) for rule, count in counts.items() if rule not in ignored}


def imported(file):
    """Yield each name that a file of the package imports, as a path within it or from outside."""
    inside = file.relative_to(PACKAGE).parts[:-1]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import | ast.ImportFrom):
            base = inside[: len(inside) - node.level + 1] if getattr(node, "level", 0) else ()
            module = (getattr(node, "module", None) or "").split(".")
            yield from (Path(*base, *module, *alias.name.split(".")) for alias in node.names)


def numbers(folder):
    """Return every result but the run times and the version."""
    return pd.read_parquet(folder / "results/metrics.parquet").drop(columns=["seconds", "version"])


def copy_package(folder):
    """Return a copy of the package to edit. Its parent, as PYTHONPATH, makes jobs use it."""
    shutil.copytree(ROOT / "workflow", folder / "workflow")
    package = shutil.copytree(PACKAGE, folder / "src" / PACKAGE.name)
    return package


def project(folder, config):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    return folder


def cached_files(plan):
    """Return every file under results/ that the experiments' tables follow from."""
    tables = [table for name in plan.cells for table in plan.tables(name)]
    jobs = Freshness(Jobs.of_config(plan)).behind(tables)
    return sorted(file for job in jobs for file in job.outputs)


def preview(folder, *configs, environment=None):
    """Return what `plan` prints. It runs in a process of its own, which sees the files anew."""
    files = [str(folder / name) for name in configs or ["config.yaml"]]
    arguments = ["plan", "--configfile", *files, "-d", str(folder)]

    def plan():
        sys.exit(import_module("langevin_averaging.workflow.planning.cli").main(arguments))

    ended = forks.call(plan, environment=environment)
    assert ended.status == 0, ended.output[-6000:]
    return ended.output


def run(*arguments, cwd=None):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    words = list(map(str, arguments))
    done = subprocess.run(words, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, (done.stdout + done.stderr)[-6000:]
    return done.stdout


def install(folder):
    """Install the package from a git URL in a new environment, and return its programs' folder.

    On the way pip builds the wheel, and installs that.
    """
    source = folder / "source"
    source.mkdir()
    for name in SHIPPED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    run("git", "init", "-q", cwd=source)
    run("git", "add", ".", cwd=source)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-qm.", cwd=source)

    # The new environment borrows this one's dependencies, but not its editable install.
    venv.create(folder / "environment")
    programs = folder / "environment/bin"
    (packages,) = folder.glob("environment/lib/python*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--ignore-installed"]
    run(programs / "python", "-m", "pip", "install", *offline, f"git+{source.as_uri()}")
    shutil.rmtree(source)
    where = run(programs / "python", "-c", "import langevin_averaging as la; print(la.__file__)")
    assert where.startswith(str(packages))
    return programs
