rule study:
    """Take the measurements for one claim."""
    input:
        unpack(job("study").triggers),
    output:
        "results/claims/{study}/effort={effort}/seed={seed}.parquet",
    log:
        "results/logs/claims/{study}/effort={effort}/seed={seed}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("study").priority
    resources:
        mem_mb=job("study").mem_mb,
        runtime=job("study").runtime,
    params:
        task=job("study").task,
        code=job("study").code,
    shell:
        "{LANGEVIN_STAGE} study --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule study_figure:
    """Draw one claim's figure."""
    input:
        unpack(job("study_figure").triggers),
        # The output of `study`, or results/thresholds.parquet for Theorem 1.
        rows=job("study_figure").input("rows"),
    output:
        formats("figures/" + plan.claim_prefix + "_{study}", "figure", "Claims", "{study}"),
    log:
        "results/logs/claims/{study}/figure.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("study_figure").priority
    resources:
        mem_mb=job("study_figure").mem_mb,
        runtime=job("study_figure").runtime,
    params:
        task=job("study_figure").task,
        code=job("study_figure").code,
        caption=session.caption_of_study,
    shell:
        "{LANGEVIN_STAGE} study_figure --rows {input.rows:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule claims:
    """Judge the claims, from the studies and from the thresholds of all experiments."""
    input:
        unpack(job("claims").triggers),
        # The output of `study`, for each one that the config lists.
        studies=job("claims").input("studies"),
        thresholds="results/thresholds.parquet",
        exponents="results/exponents.parquet",
    output:
        "results/claims.parquet",
    log:
        "results/logs/claims.log",
    priority: job("claims").priority
    resources:
        mem_mb=job("claims").mem_mb,
        runtime=job("claims").runtime,
    params:
        task=job("claims").task,
        code=job("claims").code,
    shell:
        "{LANGEVIN_STAGE} claims --studies {input.studies:q} --thresholds {input.thresholds:q} "
        "--exponents {input.exponents:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
