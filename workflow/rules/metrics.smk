ESTIMATE = Directives(jobs.estimate)


rule estimate:
    """Extract the estimators from a cell's runs."""
    input:
        ESTIMATE.inputs,
    output:
        paths.ESTIMATES,
    log:
        paths.log(paths.ESTIMATES),
    params:
        spec=ESTIMATE.spec,
    threads: 1
    resources:
        mem_mb=ESTIMATE.mem_mb,
        runtime=ESTIMATE.runtime,
    priority: ESTIMATE.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


METRICS = Directives(jobs.metrics)


rule metrics:
    """Compare a cell's estimates with θ*."""
    input:
        METRICS.inputs,
    output:
        paths.METRICS,
    log:
        paths.log(paths.METRICS),
    params:
        spec=METRICS.spec,
    threads: 1
    resources:
        mem_mb=METRICS.mem_mb,
        runtime=METRICS.runtime,
    priority: METRICS.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
