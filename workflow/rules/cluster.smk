# Which jobs stay on the login node. Submitting a job adds some seconds of start-up, so only those
# that take longer are submitted. Each rule that can be long has a twin for its short jobs.
# `if_short` gives a short job the rule's own inputs, and a long one an input that nothing makes.


localrules:
    truth,
    metrics,
    tuning,
    tables,
    thresholds,
    coefficients,
    combine,
    claims,
    summary,
    figure,
    ladder_figures,
    tuning_figure,
    study_figure,


use rule data as short_data with:
    localrule: True
    input:
        unpack(job("data").if_short),


ruleorder: short_data > data


use rule langevin as short_langevin with:
    localrule: True
    input:
        unpack(job("langevin").if_short),


ruleorder: short_langevin > langevin


use rule sgd as short_sgd with:
    localrule: True
    input:
        unpack(job("sgd").if_short),


ruleorder: short_sgd > sgd


use rule dynamics as short_dynamics with:
    localrule: True
    input:
        unpack(job("dynamics").if_short),


ruleorder: short_dynamics > dynamics


use rule direct as short_direct with:
    localrule: True
    input:
        unpack(job("direct").if_short),


ruleorder: short_direct > direct


use rule estimate as short_estimate with:
    localrule: True
    input:
        unpack(job("estimate").if_short),


ruleorder: short_estimate > estimate


use rule pilot as short_pilot with:
    localrule: True
    input:
        unpack(job("pilot").if_short),


ruleorder: short_pilot > pilot


use rule block as short_block with:
    localrule: True
    input:
        unpack(job("block").if_short),


ruleorder: short_block > block


# This comes last, since Snakemake submits every job of a rule that has a group.
session.group_long_names("langevin", "sgd", "dynamics", "direct", "estimate", "pilot", "block")
