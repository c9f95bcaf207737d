LANGEVIN = Directives(jobs.langevin)


rule langevin:
    """Run Algorithm 1."""
    input:
        LANGEVIN.inputs,
    output:
        paths.LANGEVIN,
    log:
        paths.log(paths.LANGEVIN),
    params:
        spec=LANGEVIN.spec,
    threads: 1
    resources:
        mem_mb=LANGEVIN.mem_mb,
        runtime=LANGEVIN.runtime,
    priority: LANGEVIN.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


SGD = Directives(jobs.sgd)


rule sgd:
    """Run minibatch SGD."""
    input:
        SGD.inputs,
    output:
        paths.SGD,
    log:
        paths.log(paths.SGD),
    params:
        spec=SGD.spec,
    threads: 1
    resources:
        mem_mb=SGD.mem_mb,
        runtime=SGD.runtime,
    priority: SGD.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


DIRECT = Directives(jobs.direct)


rule direct:
    """Run methods that return a direction themselves."""
    input:
        DIRECT.inputs,
    output:
        paths.DIRECT,
    log:
        paths.log(paths.DIRECT),
    params:
        spec=DIRECT.spec,
    threads: 1
    resources:
        mem_mb=DIRECT.mem_mb,
        runtime=DIRECT.runtime,
    priority: DIRECT.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
