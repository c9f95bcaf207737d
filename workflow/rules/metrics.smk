# A cell is one data set and one {run}, such as direct/limit, over several seeds.
# @<(printf …) hands a job a list of files, which can be too long for a command line.


rule estimate:
    """Extract the estimators from a cell's runs."""
    input:
        runs=session.each_seed("results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz"),
        stale=job("estimate").if_stale,
    output:
        "results/estimates/{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
    log:
        "results/logs/estimates/{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
    priority: job("estimate").priority
    resources:
        mem_mb=job("estimate").mem_mb,
        runtime=job("estimate").runtime,
    params:
        code=job("estimate").code,
    shell:
        r"{STAGE} estimate --runs @<(printf '%s\n' {input.runs:q})"
        " --output {output:q} --log {log:q} --code {params.code}"


rule metrics:
    """Compare a cell's estimates with θ*."""
    input:
        estimates="results/estimates/{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz",
        runs=session.each_seed("results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz"),
        truth="results/data/truth/d={d}/seed={seeds}.npz",
        stale=job("metrics").if_stale,
    output:
        "results/metrics/{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet",
    log:
        "results/logs/metrics/{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.log",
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
