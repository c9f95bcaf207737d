TABLES = Directives(jobs.tables)


rule tables:
    """Gather an experiment's metrics."""
    input:
        TABLES.inputs,
    output:
        paths.table("{experiment}", "metrics"),
        paths.table("{experiment}", "trajectories"),
    log:
        "results/logs/tables/{experiment}/metrics.log",
    params:
        spec=TABLES.spec,
    threads: 1
    resources:
        mem_mb=TABLES.mem_mb,
        runtime=TABLES.runtime,
    priority: TABLES.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


THRESHOLDS = Directives(jobs.thresholds)


rule thresholds:
    """Fit the thresholds and exponents of an experiment's ladders."""
    input:
        THRESHOLDS.inputs,
    output:
        paths.table("{experiment}", "thresholds"),
        paths.table("{experiment}", "exponents"),
    log:
        "results/logs/tables/{experiment}/thresholds.log",
    params:
        spec=THRESHOLDS.spec,
    threads: 1
    resources:
        mem_mb=THRESHOLDS.mem_mb,
        runtime=THRESHOLDS.runtime,
    priority: THRESHOLDS.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


COMBINE = Directives(jobs.combine)


rule combine:
    """Stack all experiments' tables."""
    input:
        COMBINE.inputs,
    output:
        paths.ALL_METRICS,
        paths.ALL_EXPONENTS,
    log:
        paths.log(paths.ALL_METRICS),
    params:
        spec=COMBINE.spec,
    threads: 1
    resources:
        mem_mb=COMBINE.mem_mb,
        runtime=COMBINE.runtime,
    priority: COMBINE.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
