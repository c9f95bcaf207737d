rule code_stamp:
    """Mark when a version of a stage's code was first seen, so that older outputs are rebuilt."""
    localrule: True
    output:
        paths.CODE,
    log:
        "results/logs/code/{code}.log",
    threads: 1
    resources:
        mem_mb=10,
        runtime=1,
    priority: 10**6
    conda:
        ENVIRONMENT
    shell:
        "touch {output:q} {log:q}"


DATA = Directives(jobs.data)


rule data:
    """Draw a data set, or write its recipe if it is large."""
    input:
        DATA.inputs,
    output:
        paths.DATA,
    log:
        paths.log(paths.DATA),
    params:
        spec=DATA.spec,
    threads: 1
    resources:
        mem_mb=DATA.mem_mb,
        runtime=DATA.runtime,
    priority: DATA.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


TRUTH = Directives(jobs.truth)


rule truth:
    """Write θ* for the metrics alone."""
    input:
        TRUTH.inputs,
    output:
        paths.TRUTH,
    log:
        paths.log(paths.TRUTH),
    params:
        spec=TRUTH.spec,
    threads: 1
    resources:
        mem_mb=TRUTH.mem_mb,
        runtime=TRUTH.runtime,
    priority: TRUTH.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
