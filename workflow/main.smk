# data → langevin → estimate → metrics → tables → figure
#
# A rule names the files that it reads and writes, and hands them to a stage, which is the function
# of that name in the package's workflow/stages or workflow/reports. `job("rule")` gives what
# follows from the config:
#
#   task      the job's parameters as JSON: its model, its method with all keys, and its seeds
#   code      a hash of the code that was planned, which the job holds against its own
#   triggers  the experiment's `inputs`, and an empty, newer file if the job's result is stale
#   priority, mem_mb and runtime
#
# Some wildcards need a word:
#
#   {model}   tensor_pca, or single_index/link=hermite/noise=1
#   {run}     a method with its keys, such as direct/limit
#   {n}       a sample size, or a ladder of them such as 64-2048x6. Each of those is a rung
#   {seeds}   several seeds, such as 0-7, where {seed} is one
#   {view}    how the runs are read, such as rank=2/. It is empty by default

from snakemake.utils import min_version

min_version("9.27")

from langevin_averaging.workflow.planning.session import STAGE_COMMAND as LANGEVIN_STAGE
from langevin_averaging.workflow.planning.session import Session

# LANGEVIN_STAGE is `python -m langevin_averaging.workflow.stages`.
# A Snakefile that has a config of its own sets LANGEVIN_CONFIG to the path of ours.
session = Session(workflow, globals().get("LANGEVIN_CONFIG"))
plan, job = session.plan, session.job


rule paper:
    """The experiments whose names start with `paper`."""
    input:
        plan.targets("paper"),


include: "rules/data.smk"
include: "rules/runs.smk"
include: "rules/metrics.smk"
include: "rules/blocks.smk"
include: "rules/tables.smk"
include: "rules/figures.smk"
include: "rules/claims.smk"
include: "rules/report.smk"


if session.submits:

    include: "rules/cluster.smk"
