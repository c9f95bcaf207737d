"""config → data → run → estimate → metrics → tables → figures and report"""

from snakemake.utils import min_version

min_version("9.27")

from langevin_averaging.pipeline import paths
from langevin_averaging.pipeline.jobs import Directives
from langevin_averaging.pipeline.session import COMMAND, Session

session = Session(workflow)
jobs = session.jobs

ENVIRONMENT = "../envs/shell.yaml"  # as seen from workflow/rules


wildcard_constraints:
    model="tensor_pca|single_index/link=[^/]+/noise=[^/]+",
    k=r"\d+",
    d=r"\d+",
    n=r"\d+(-\d+x\d+)?",
    eps="[^/]+",
    T="[^/]+",
    lr="[^/]+",
    steps=r"\d+",
    seed=r"\d+",
    seeds="[^/]+",
    experiment=session.experiment_pattern,
    study=session.study_pattern,


onstart:
    session.start()


rule all:
    """Everything that the config lists."""
    default_target: True
    input:
        session.targets(),


rule paper:
    """The experiments whose names start with `paper`."""
    input:
        session.targets("paper"),


include: "workflow/rules/data.smk"
include: "workflow/rules/runs.smk"
include: "workflow/rules/metrics.smk"
include: "workflow/rules/tables.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/claims.smk"
include: "workflow/rules/report.smk"
