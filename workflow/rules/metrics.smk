# A cell is one kind of data set and one {run}, such as direct/limit, over several seeds.


rule estimate:
    """Extract the estimators from a cell's runs."""
    input:
        unpack(job("estimate").triggers),
        runs=expand(
            "results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz",
            seed=job("estimate").seeds,
            allow_missing=True,
        ),
    output:
        "results/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
    log:
        "results/logs/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("estimate").priority
    resources:
        mem_mb=job("estimate").mem_mb,
        runtime=job("estimate").runtime,
    params:
        task=job("estimate").task,
        code=job("estimate").code,
    shell:
        "{LANGEVIN_STAGE} estimate --runs {input.runs:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule metrics:
    """Compare a cell's estimates and runs with its truth."""
    input:
        unpack(job("metrics").triggers),
        estimates="results/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
        runs=expand(
            "results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz",
            seed=job("metrics").seeds,
            allow_missing=True,
        ),
        # The output of `truth`, or that of `own_truth` for a user's model or data file.
        truth=job("metrics").input("truth"),
    output:
        "results/metrics/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet",
    log:
        "results/logs/metrics/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("metrics").priority
    resources:
        mem_mb=job("metrics").mem_mb,
        runtime=job("metrics").runtime,
    params:
        task=job("metrics").task,
        code=job("metrics").code,
    shell:
        "{LANGEVIN_STAGE} metrics --estimates {input.estimates:q} --runs {input.runs:q} "
        "--truth {input.truth:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
