"""Run the real workflow in a temporary folder."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pandas as pd

ROOT = Path(__file__).resolve().parents[2]


def command(folder, *arguments, config="config.yaml", cores=2, snakefile=ROOT / "Snakefile"):
    return [
        *(sys.executable, "-m", "snakemake", "--snakefile", str(snakefile)),
        *("--configfile", str(folder / config), "-d", str(folder), "--cores", str(cores)),
        *arguments,
    ]


def snakemake(folder, *arguments, environment=None, succeeds=True, **options):
    """Return all that Snakemake printed."""
    done = subprocess.run(
        command(folder, *arguments, **options),
        env=os.environ | (environment or {}),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=1500,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def pending(folder, **options):
    """Return how many jobs of each rule a run would start."""
    output = snakemake(folder, "--dry-run", "--quiet", "rules", **options)
    counts = dict(re.findall(r"^(\w+) +(\d+)$", output, flags=re.MULTILINE))
    assert counts or "Nothing to be done" in output, output
    ignored = ("all", "total", "code_stamp")
    return {rule: int(count) for rule, count in counts.items() if rule not in ignored}


def numbers(folder):
    """Return every result but the run times."""
    return pd.read_parquet(folder / "results/metrics.parquet").drop(columns="seconds")


def project(folder, config):
    folder.mkdir(exist_ok=True)
    (folder / "config.yaml").write_text(config, encoding="utf-8")
    return folder
