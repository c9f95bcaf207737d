# A cell is one data set and one {run}, such as direct/limit, over several seeds.
# @<(printf …) hands a job a list of files, which can be too long for a command line.


rule estimate:
    """Extract the estimators from a cell's runs."""
    input:
        runs=session.each_seed("results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz"),
        stale=job("estimate").if_stale,
    output:
        "results/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
    log:
        "results/logs/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    priority: job("estimate").priority
    resources:
        mem_mb=job("estimate").mem_mb,
        runtime=job("estimate").runtime,
    params:
        rank=job("estimate").argument("rank"),
        estimators=job("estimate").argument("estimators"),  # a user's own
        code=job("estimate").code,
    shell:
        r"{STAGE} estimate --runs @<(printf '%s\n' {input.runs:q})"
        " --rank {params.rank} --estimators {params.estimators:q}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule metrics:
    """Compare a cell's estimates with θ*."""
    input:
        estimates="results/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
        runs=session.each_seed("results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz"),
        truth=job("metrics").argument("truth"),  # the output of `truth` or of `own_truth`
        stale=job("metrics").if_stale,
    output:
        "results/metrics/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet",
    log:
        "results/logs/metrics/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    priority: job("metrics").priority
    resources:
        mem_mb=job("metrics").mem_mb,
        runtime=job("metrics").runtime,
    params:
        code=job("metrics").code,
    shell:
        "{STAGE} metrics --estimates {input.estimates:q} --truth {input.truth:q}"
        r" --runs @<(printf '%s\n' {input.runs:q})"
        " --output {output:q} --log {log:q} --code {params.code}"
