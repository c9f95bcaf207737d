rule data:
    """Draw a data set, or write its recipe if it is large."""
    input:
        stale=job("data").if_stale,
    output:
        "results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz",
    log:
        "results/logs/data/{model}/k={k}/d={d}/n={n}/seed={seed}.log",
    priority: job("data").priority
    resources:
        mem_mb=job("data").mem_mb,
        runtime=job("data").runtime,
    params:
        model=job("data").argument("model"),
        store=job("data").argument("store"),
        code=job("data").code,
    shell:
        "{STAGE} data --model {params.model:q} --k {wildcards.k} --d {wildcards.d}"
        " --n {wildcards.n} --seed {wildcards.seed} --store {params.store}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule truth:
    """Write θ* for the metrics alone."""
    input:
        stale=job("truth").if_stale,
    output:
        "results/data/truth/d={d}/seed={seeds}.npz",
    log:
        "results/logs/data/truth/d={d}/seed={seeds}.log",
    priority: job("truth").priority
    resources:
        mem_mb=job("truth").mem_mb,
        runtime=job("truth").runtime,
    params:
        seeds=job("truth").argument("seeds"),
        code=job("truth").code,
    shell:
        "{STAGE} truth --d {wildcards.d} --seeds {params.seeds}"
        " --output {output:q} --log {log:q} --code {params.code}"


rule own_truth:
    """Write the truth of a user's model, or a data file's held-out rows, for the metrics alone."""
    input:
        stale=job("own_truth").if_stale,
    output:
        "results/data/truth/{model}/k={k}/d={d}/n={n}/seed={seeds}.npz",
    log:
        "results/logs/data/truth/{model}/k={k}/d={d}/n={n}/seed={seeds}.log",
    priority: job("own_truth").priority
    resources:
        mem_mb=job("own_truth").mem_mb,
        runtime=job("own_truth").runtime,
    params:
        model=job("own_truth").argument("model"),
        seeds=job("own_truth").argument("seeds"),
        code=job("own_truth").code,
    shell:
        "{STAGE} own_truth --model {params.model:q} --k {wildcards.k} --d {wildcards.d}"
        " --n {wildcards.n} --seeds {params.seeds}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"
