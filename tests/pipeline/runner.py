"""Perform a folder's pending jobs without Snakemake, in forks of the test's process.

test_installs.py shows that Snakemake runs the same jobs, and gets the same results.
"""

import io
import shlex
import sys
from collections import Counter
from functools import partial
from graphlib import TopologicalSorter
from importlib import import_module
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import forks
from workflow_tools import snakemake

import langevin_averaging as la
from langevin_averaging.helpers.keys import as_list
from langevin_averaging.workflow.store import records


class Built(NamedTuple):
    """How many jobs of each stage were pending, and all that was printed."""

    jobs: Counter
    output: str


class _Command(NamedTuple):
    stage: str
    words: list[str]
    task: str
    outputs: list[str]


def build(
    folder,
    *targets,
    configs=("config.yaml",),
    environment=None,
    force=False,
    compare=False,
    succeeds=True,
):
    """Make these files, or all that the configs list.

    Args:
        force: as Snakemake's `--forceall`.
        compare: first require, by a dry run, that Snakemake would give the very same commands.
    """
    environment = (environment or {}) | ({records.FORCED: "1"} if force else {})
    in_a_fork = partial(forks.call, cwd=folder, environment=environment)
    status, output, commands = in_a_fork(partial(_pending_commands, configs, targets, force))
    if compare and not status:
        ours = [_parsed([*command.words, "<<<", command.task]) for command in commands]
        theirs = _snakemakes_commands(folder, configs, targets, environment)
        assert sorted(ours) == sorted(theirs)
    left = commands
    while left and not status:
        status, printed, left = in_a_fork(partial(_perform, left))
        output += printed
    assert (status == 0) == succeeds, output[-6000:]
    return Built(Counter(command.stage for command in commands or []), output)


def closing_warnings(folder):
    """Return what Snakemake prints after its last job."""
    ended = forks.call(lambda: _module("planning.closing").warnings(_jobs(["config.yaml"])), folder)
    assert ended.status == 0, ended.output[-6000:]
    return "\n".join(ended.value)


def _snakemakes_commands(folder, configs, targets, environment):
    arguments = ["--configfile", *(str(folder / name) for name in configs)]
    arguments += ["--dry-run", "--printshellcmds", "--", *targets]
    lines = snakemake(folder, *arguments, environment=environment).splitlines()
    return [_parsed(shlex.split(line.split("; stage ")[1])) for line in lines if "; stage " in line]


def _parsed(words):
    """Return a command's stage, its options in any order but for the log, and its task."""
    stage, *words, _, task = words
    options = {}
    for word in words:
        if word.startswith("--"):
            values = options[word] = []
        else:
            values.append(word)
    return stage, sorted(pair for pair in options.items() if pair[0] != "--log"), task


def _module(name):
    """Import in the fork, which may have an edited copy of the package."""
    return import_module(f"langevin_averaging.workflow.{name}")


def _jobs(configs):
    plan = _module("planning.plan").Plan.from_files([Path(name).absolute() for name in configs])
    return _module("planning.jobs").Jobs.of_config(plan)


def _pending_commands(configs, targets, force):
    jobs = _jobs(configs)
    freshness = _module("planning.freshness").Freshness(jobs)
    targets = list(targets) or jobs.plan.targets()
    pending = freshness.behind(targets) if force else freshness.pending(targets)
    makers = {
        job: list(map(jobs.making, job.input_files))
        for job in sorted(pending, key=lambda job: job.outputs[0])
    }
    in_order = TopologicalSorter(makers).static_order()
    return [_command(job, jobs.package) for job in in_order if job in makers]


def _command(job, package):
    words = ["run" if "data" in job.inputs else job.stage]
    for name, paths in job.inputs.items():
        words += [f"--{name}", *(as_list(paths) if paths else [])]
    code = f"{_module('store.records').code_of(job.stage, package)}-{package.raw}"
    log = Path("results/logs", job.outputs[0].removeprefix("results/")).with_suffix(".log")
    words += ["--output", *job.outputs, "--log", str(log), "--code", code]
    return _Command(job.stage, words, job.to_json(), list(job.outputs))


def _perform(commands):
    """Perform jobs until one has loaded a user's module, which leaves traces. Return the rest."""
    if import_module("langevin_averaging") is la:
        # No test edits the checkout, and to look for an edit takes half of a small job's time.
        patch.object(_module("stages.writer").Writer, "require_same_code").start()
    stages = _module("stages.__main__")
    for done, command in enumerate(commands, 1):
        for output in command.outputs:  # as Snakemake does
            Path(output).unlink(missing_ok=True)
        sys.stdin = io.StringIO(command.task)
        stages.logger.handlers.clear()
        if status := stages.main(command.words):
            sys.exit(status)
        if forks.users_modules():
            return commands[done:]
    return []
