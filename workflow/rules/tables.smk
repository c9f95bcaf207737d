rule tuning:
    """Score each setting on the seeds of `tune`, and pick the best."""
    input:
        unpack(job("tuning").triggers),
        # The output of `metrics` or of `block`, for each cell on the tuning seeds.
        metrics=job("tuning").input("metrics"),
    output:
        "results/tables/{experiment}/tuning.parquet",
    log:
        "results/logs/tables/{experiment}/tuning.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("tuning").priority
    resources:
        mem_mb=job("tuning").mem_mb,
        runtime=job("tuning").runtime,
    params:
        task=job("tuning").task,
        code=job("tuning").code,
    shell:
        "{LANGEVIN_STAGE} tuning --metrics {input.metrics:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule tables:
    """Gather the metrics of an experiment's cells, under the names that the config gives them."""
    input:
        unpack(job("tables").triggers),
        # The output of `metrics` or of `block`, for each cell.
        metrics=job("tables").input("metrics"),
        scan=branch(
            session.is_tuned,
            then="results/tables/{experiment}/tuning.parquet",
        ),
    output:
        metrics="results/tables/{experiment}/metrics.parquet",
        trajectories="results/tables/{experiment}/trajectories.parquet",
    log:
        "results/logs/tables/{experiment}/metrics.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("tables").priority
    resources:
        mem_mb=job("tables").mem_mb,
        runtime=job("tables").runtime,
    params:
        task=job("tables").task,
        code=job("tables").code,
    shell:
        "{LANGEVIN_STAGE} tables --metrics {input.metrics:q} --scan {input.scan:q} "
        "--output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule thresholds:
    """Fit the thresholds and exponents of an experiment's ladders."""
    input:
        unpack(job("thresholds").triggers),
        metrics="results/tables/{experiment}/metrics.parquet",
    output:
        thresholds="results/tables/{experiment}/thresholds.parquet",
        exponents="results/tables/{experiment}/exponents.parquet",
        csv="results/tables/{experiment}/exponents.csv",
        latex="results/tables/{experiment}/exponents.tex",
        thresholds_latex="results/tables/{experiment}/thresholds.tex",
    log:
        "results/logs/tables/{experiment}/thresholds.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("thresholds").priority
    resources:
        mem_mb=job("thresholds").mem_mb,
        runtime=job("thresholds").runtime,
    params:
        task=job("thresholds").task,
        code=job("thresholds").code,
    shell:
        "{LANGEVIN_STAGE} thresholds --metrics {input.metrics:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule coefficients:
    """For a data file, name each estimate's coefficients, and pair its index with the labels."""
    input:
        unpack(job("coefficients").triggers),
        # The outputs of `estimate` and of `own_truth`, for each cell.
        estimates=job("coefficients").input("estimates"),
        truths=job("coefficients").input("truths"),
    output:
        coefficients="results/tables/{experiment}/coefficients.parquet",
        points="results/tables/{experiment}/index.parquet",
    log:
        "results/logs/tables/{experiment}/coefficients.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("coefficients").priority
    resources:
        mem_mb=job("coefficients").mem_mb,
        runtime=job("coefficients").runtime,
    params:
        task=job("coefficients").task,
        code=job("coefficients").code,
    shell:
        "{LANGEVIN_STAGE} coefficients --estimates {input.estimates:q} --truths {input.truths:q} "
        "--output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule combine:
    """Stack all experiments' tables."""
    input:
        unpack(job("combine").triggers),
        metrics=expand("results/tables/{experiment}/metrics.parquet", experiment=plan.names),
        thresholds=expand("results/tables/{experiment}/thresholds.parquet", experiment=plan.ladders),
        exponents=expand("results/tables/{experiment}/exponents.parquet", experiment=plan.ladders),
    output:
        metrics="results/metrics.parquet",
        thresholds="results/thresholds.parquet",
        exponents="results/exponents.parquet",
        csv="results/exponents.csv",
        latex="results/exponents.tex",
        thresholds_latex="results/thresholds.tex",
    log:
        "results/logs/metrics.log",
    priority: job("combine").priority
    resources:
        mem_mb=job("combine").mem_mb,
        runtime=job("combine").runtime,
    params:
        task=job("combine").task,
        code=job("combine").code,
    shell:
        "{LANGEVIN_STAGE} combine --metrics {input.metrics:q} --thresholds {input.thresholds:q} "
        "--exponents {input.exponents:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
