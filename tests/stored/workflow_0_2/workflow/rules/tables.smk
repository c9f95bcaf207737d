rule tables:
    """Gather an experiment's cells, under the names that its part of the config gives them."""
    input:
        metrics=session.each_cell(
            "results/metrics/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.parquet"
        ),
        stale=job("tables").if_stale,
    output:
        metrics="results/tables/{experiment}/metrics.parquet",
        trajectories="results/tables/{experiment}/trajectories.parquet",
    log:
        "results/logs/tables/{experiment}/metrics.log",
    priority: job("tables").priority
    resources:
        mem_mb=job("tables").mem_mb,
        runtime=job("tables").runtime,
    params:
        grid=job("tables").argument("grid"),
        curves=job("tables").argument("curves"),
        figure=job("tables").argument("figure"),  # recorded for la.plot
        code=job("tables").code,
    shell:
        "{STAGE} tables --name {wildcards.experiment:q} --figure {params.figure}"
        r" --metrics @<(printf '%s\n' {input.metrics:q})"
        r" --experiment @<(printf '%s\n' {params.grid:q})"
        r" --curves @<(printf '%s\n' {params.curves:q})"
        " --output {output:q} --log {log:q} --code {params.code}"


rule thresholds:
    """Fit the thresholds and exponents of an experiment's ladders."""
    input:
        metrics="results/tables/{experiment}/metrics.parquet",
        stale=job("thresholds").if_stale,
    output:
        thresholds="results/tables/{experiment}/thresholds.parquet",
        exponents="results/tables/{experiment}/exponents.parquet",
        csv="results/tables/{experiment}/exponents.csv",
        latex="results/tables/{experiment}/exponents.tex",
    log:
        "results/logs/tables/{experiment}/thresholds.log",
    priority: job("thresholds").priority
    resources:
        mem_mb=job("thresholds").mem_mb,
        runtime=job("thresholds").runtime,
    params:
        code=job("thresholds").code,
    shell:
        "{STAGE} thresholds --name {wildcards.experiment:q} --metrics {input.metrics:q}"
        " --output {output:q} --log {log:q} --code {params.code}"


rule coefficients:
    """For a data file, name each estimate's coefficients, and pair its index with the labels."""
    input:
        estimates=session.each_cell(
            "results/estimates/{view}{model}/k={k}/d={d}/n={n}/{run}/seed={seeds}.npz"
        ),
        truths=job("coefficients").argument("truths"),
        stale=job("coefficients").if_stale,
    output:
        coefficients="results/tables/{experiment}/coefficients.parquet",
        points="results/tables/{experiment}/index.parquet",
    log:
        "results/logs/tables/{experiment}/coefficients.log",
    priority: job("coefficients").priority
    resources:
        mem_mb=job("coefficients").mem_mb,
        runtime=job("coefficients").runtime,
    params:
        curves=job("coefficients").argument("curves"),
        code=job("coefficients").code,
    shell:
        "{STAGE} coefficients --name {wildcards.experiment:q}"
        " --estimates {input.estimates:q} --truths {input.truths:q}"
        r" --curves @<(printf '%s\n' {params.curves:q})"
        " --output {output:q} --log {log:q} --code {params.code}"


rule combine:
    """Stack all experiments' tables."""
    input:
        metrics=expand("results/tables/{experiment}/metrics.parquet", experiment=plan.names),
        thresholds=expand("results/tables/{experiment}/thresholds.parquet", experiment=plan.ladders),
        exponents=expand("results/tables/{experiment}/exponents.parquet", experiment=plan.ladders),
        stale=job("combine").if_stale,
    output:
        metrics="results/metrics.parquet",
        thresholds="results/thresholds.parquet",
        exponents="results/exponents.parquet",
        csv="results/exponents.csv",
        latex="results/exponents.tex",
    log:
        "results/logs/metrics.log",
    priority: job("combine").priority
    resources:
        mem_mb=job("combine").mem_mb,
        runtime=job("combine").runtime,
    params:
        code=job("combine").code,
    shell:
        "{STAGE} combine --metrics {input.metrics:q} --thresholds {input.thresholds:q}"
        " --exponents {input.exponents:q} --output {output:q} --log {log:q} --code {params.code}"
