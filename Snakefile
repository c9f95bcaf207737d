# config → data → run → estimate → metrics → tables → figures and report
#
# {STAGE} is `python -m langevin_averaging.stages`, and a rule runs one file of that package.
# `job("rule")` gives what follows from a job's wildcards and the config: memory, run time,
# priority, and the hash of the code that it runs. `if_stale` adds an input that makes the job run
# again if its stored outputs record other parameters, code or inputs.

from snakemake.utils import min_version

min_version("9.27")

from langevin_averaging.pipeline.session import STAGE, Session

session = Session(workflow, rules=3)
plan, job = session.plan, session.job
SAVE_SECONDS = plan.config.storage.save_seconds
FOLDERS = plan.folders  # where users' own modules lie


wildcard_constraints:
    model=session.pattern("model"),  # tensor_pca, or single_index/link=hermite/noise=1
    view=session.pattern("view"),  # empty, or such as rank=2/
    k=r"\d+",
    d=r"\d+",
    n=r"\d+(-\d+x(\d+|auto))?",  # a number, or a ladder such as 64-2048x6
    eps="[^/]+",
    T="[^/]+",
    lr="[^/]+",
    steps=r"\d+",
    seed=r"\d+",
    seeds="[^/]+",  # such as 0-7
    experiment=session.pattern("experiment"),
    study=session.pattern("study"),


onstart:
    session.start()


onsuccess:
    if censored := session.censored():
        logger.warning("\n".join(censored))


rule all:
    """Everything that the config lists."""
    default_target: True
    input:
        plan.targets(),


rule paper:
    """The experiments whose names start with `paper`."""
    input:
        plan.targets("paper"),


include: "workflow/rules/data.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/blocks.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/report.smk"


if session.submits:

    include: "workflow/rules/cluster.smk"


include: "my_rules.smk"
