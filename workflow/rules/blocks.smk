# The route of `seeds_per_job` and of `n: auto`: one process goes from the data to the metrics.
# It keeps its runs in results/block_runs, from which other jobs take the rungs that they share.


rule pilot:
    """Search for the rungs of `n: auto`, on a few seeds."""
    input:
        unpack(job("pilot").triggers),
    output:
        "results/rungs/{view}{model}/k={k}/d={d}/n={n}/{run}/rungs.npz",
    log:
        "results/logs/rungs/{view}{model}/k={k}/d={d}/n={n}/{run}/rungs.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("pilot").priority
    resources:
        mem_mb=job("pilot").mem_mb,
        runtime=job("pilot").runtime,
    params:
        task=job("pilot").task,
        code=job("pilot").code,
    shell:
        "{LANGEVIN_STAGE} pilot --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule block:
    """Draw, run, estimate and score a block of seeds, on the pilot's rungs if n is auto."""
    input:
        unpack(job("block").triggers),
        rungs=branch(
            lambda wildcards: wildcards.n.endswith("auto"),
            then="results/rungs/{view}{model}/k={k}/d={d}/n={n}/{run}/rungs.npz",
        ),
    output:
        "results/metrics/blocks/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet",
    log:
        "results/logs/blocks/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("block").priority
    resources:
        mem_mb=job("block").mem_mb,
        runtime=job("block").runtime,
    params:
        task=job("block").task,
        code=job("block").code,
    shell:
        "{LANGEVIN_STAGE} block --rungs {input.rungs:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
