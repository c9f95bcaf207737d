# The route of `seeds_per_job` and of `n: auto`: one process goes from the data to the metrics.
# It keeps its runs in results/block_runs, from which other jobs take the rungs that they share.


rule pilot:
    """Search for the rungs of `n: auto`, on a few seeds."""
    input:
        stale=job("pilot").if_stale,
    output:
        "results/rungs/{view}{model}/k={k}/d={d}/n={n}/{run}/rungs.npz",
    log:
        "results/logs/rungs/{view}{model}/k={k}/d={d}/n={n}/{run}/rungs.log",
    priority: job("pilot").priority
    resources:
        mem_mb=job("pilot").mem_mb,
        runtime=job("pilot").runtime,
    params:
        cell=job("pilot").argument("cell"),
        code=job("pilot").code,
    shell:
        "{STAGE} pilot --cell {params.cell:q} --save-seconds {SAVE_SECONDS}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule block:
    """Draw, run, estimate and score a block of seeds."""
    input:
        rungs=job("block").argument("rungs"),  # the output of `pilot`, if n is auto
        stale=job("block").if_stale,
    output:
        "results/metrics/blocks/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet",
    log:
        "results/logs/blocks/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    priority: job("block").priority
    resources:
        mem_mb=job("block").mem_mb,
        runtime=job("block").runtime,
    params:
        cell=job("block").argument("cell"),
        code=job("block").code,
    shell:
        "{STAGE} block --cell {params.cell:q} --rungs {input.rungs:q} --save-seconds {SAVE_SECONDS}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"
