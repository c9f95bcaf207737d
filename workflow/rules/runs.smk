# One method on the data of one seed. The data are `ancient`, since a run's record says which data
# it had, and the time stamps of a copied folder should rerun no simulation.


rule langevin:
    """Run Algorithm 1 on a data set. {options} is its other keys, such as chains=64/dt=auto."""
    input:
        unpack(job("langevin").triggers),
        data=ancient("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/langevin/{options}/eps={eps}/T={T}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/langevin/{options}/eps={eps}/T={T}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("langevin").priority
    resources:
        mem_mb=job("langevin").mem_mb,
        runtime=job("langevin").runtime,
    params:
        task=job("langevin").task,
        code=job("langevin").code,
    shell:
        "{LANGEVIN_STAGE} run --data {input.data:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule sgd:
    """Run minibatch SGD on a data set."""
    input:
        unpack(job("sgd").triggers),
        data=ancient("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/sgd/{options}/lr={lr}/steps={steps}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/sgd/{options}/lr={lr}/steps={steps}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("sgd").priority
    resources:
        mem_mb=job("sgd").mem_mb,
        runtime=job("sgd").runtime,
    params:
        task=job("sgd").task,
        code=job("sgd").code,
    shell:
        "{LANGEVIN_STAGE} run --data {input.data:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule dynamics:
    """Run any other dynamics of the package. {dynamics} is its name and its keys."""
    input:
        unpack(job("dynamics").triggers),
        data=ancient("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/{dynamics}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/{dynamics}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("dynamics").priority
    resources:
        mem_mb=job("dynamics").mem_mb,
        runtime=job("dynamics").runtime,
    params:
        task=job("dynamics").task,
        code=job("dynamics").code,
    shell:
        "{LANGEVIN_STAGE} run --data {input.data:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule direct:
    """Run methods that return a direction themselves. Cheap ones share a job."""
    input:
        unpack(job("direct").triggers),
        data=ancient("results/data/{model}/k={k}/d={d}/n={n}/seed={seed}.npz"),
    output:
        "results/runs/{model}/k={k}/d={d}/n={n}/direct/{methods}/seed={seed}.npz",
    log:
        "results/logs/runs/{model}/k={k}/d={d}/n={n}/direct/{methods}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("direct").priority
    resources:
        mem_mb=job("direct").mem_mb,
        runtime=job("direct").runtime,
    params:
        task=job("direct").task,
        code=job("direct").code,
    shell:
        "{LANGEVIN_STAGE} run --data {input.data:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
