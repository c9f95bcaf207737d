# ../main.smk explains what all rules share: `job`, `triggers`, `task`, `code` and the command.


rule data:
    """Draw a data set. Of a large one write only the parameters, from which each run draws it."""
    input:
        unpack(job("data").triggers),
    output:
        "results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz",
    log:
        "results/logs/data/{model}/k={k}/d={d}/n={n}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("data").priority
    resources:
        mem_mb=job("data").mem_mb,
        runtime=job("data").runtime,
    params:
        task=job("data").task,
        code=job("data").code,
    shell:
        "{LANGEVIN_STAGE} data --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule truth:
    """Write θ* for the metrics alone. Here and in `data` it follows from d and the seed."""
    input:
        unpack(job("truth").triggers),
    output:
        "results/data/truth/d={d}/seed={seeds}.npz",
    log:
        "results/logs/data/truth/d={d}/seed={seeds}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("truth").priority
    resources:
        mem_mb=job("truth").mem_mb,
        runtime=job("truth").runtime,
    params:
        task=job("truth").task,
        code=job("truth").code,
    shell:
        "{LANGEVIN_STAGE} truth --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule own_truth:
    """Write the truth of a user's model, or a data file's held-out rows, for the metrics alone."""
    input:
        unpack(job("own_truth").triggers),
    output:
        "results/data/truth/{model}/k={k}/d={d}/n={n}/seed={seeds}.npz",
    log:
        "results/logs/data/truth/{model}/k={k}/d={d}/n={n}/seed={seeds}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("own_truth").priority
    resources:
        mem_mb=job("own_truth").mem_mb,
        runtime=job("own_truth").runtime,
    params:
        task=job("own_truth").task,
        code=job("own_truth").code,
    shell:
        "{LANGEVIN_STAGE} own_truth --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
