import os

from langevin_averaging.workflow import RULES


# The rules come with the package. In its repository they are in workflow/.
include: RULES


report: os.path.abspath("results/report/summary.rst")


rule all:
    """Everything that the config lists."""
    default_target: True
    input:
        plan.targets(),


include: "my_rules.smk"
