rule langevin:
    """Run Algorithm 1. {options} is the rest of its keys, such as chains=64/dt=auto."""
    input:
        data=job("langevin").data("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
        stale=job("langevin").if_stale,
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/langevin/{options}/eps={eps}/T={T}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/langevin/{options}/eps={eps}/T={T}/seed={seed}.log",
    priority: job("langevin").priority
    resources:
        mem_mb=job("langevin").mem_mb,
        runtime=job("langevin").runtime,
    params:
        eps=job("langevin").argument("eps"),  # {eps}, or the formula that it abbreviates
        code=job("langevin").code,
    shell:
        "{STAGE} dynamics --data {input.data:q} --save-seconds {SAVE_SECONDS}"
        " --method langevin eps={params.eps:q} T={wildcards.T:q} {wildcards.options:q}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule sgd:
    """Run minibatch SGD."""
    input:
        data=job("sgd").data("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
        stale=job("sgd").if_stale,
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/sgd/{options}/lr={lr}/steps={steps}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/sgd/{options}/lr={lr}/steps={steps}/seed={seed}.log",
    priority: job("sgd").priority
    resources:
        mem_mb=job("sgd").mem_mb,
        runtime=job("sgd").runtime,
    params:
        code=job("sgd").code,
    shell:
        "{STAGE} dynamics --data {input.data:q} --save-seconds {SAVE_SECONDS}"
        " --method sgd lr={wildcards.lr:q} steps={wildcards.steps} {wildcards.options:q}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule dynamics:
    """Run any other dynamics of the package. {run} is its name and its keys."""
    input:
        data=job("dynamics").data("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
        stale=job("dynamics").if_stale,
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/{run}/seed={seed}.log",
    wildcard_constraints:
        run=session.pattern("run"),
    priority: job("dynamics").priority
    resources:
        mem_mb=job("dynamics").mem_mb,
        runtime=job("dynamics").runtime,
    params:
        code=job("dynamics").code,
    shell:
        "{STAGE} dynamics --data {input.data:q} --save-seconds {SAVE_SECONDS}"
        " --method {wildcards.run:q}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"


rule direct:
    """Run methods that return a direction themselves. Cheap ones share a job."""
    input:
        data=job("direct").data("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
        stale=job("direct").if_stale,
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/direct/{methods}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/direct/{methods}/seed={seed}.log",
    priority: job("direct").priority
    resources:
        mem_mb=job("direct").mem_mb,
        runtime=job("direct").runtime,
    params:
        calls=job("direct").argument("calls"),
        code=job("direct").code,
    shell:
        "{STAGE} direct --data {input.data:q} --save-seconds {SAVE_SECONDS}"
        " --calls {params.calls:q}"
        " --folders {FOLDERS:q} --output {output:q} --log {log:q} --code {params.code}"
