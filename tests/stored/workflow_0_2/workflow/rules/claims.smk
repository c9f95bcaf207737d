rule study:
    """Take the measurements for one claim."""
    input:
        stale=job("study").if_stale,
    output:
        "results/claims/{study}/effort={effort}/seed={seed}.parquet",
    log:
        "results/logs/claims/{study}/effort={effort}/seed={seed}.log",
    priority: job("study").priority
    resources:
        mem_mb=job("study").mem_mb,
        runtime=job("study").runtime,
    params:
        code=job("study").code,
    shell:
        "{STAGE} study --study {wildcards.study} --effort {wildcards.effort:q} --seed {wildcards.seed}"
        " --output {output:q} --log {log:q} --code {params.code}"


rule study_figure:
    """Draw one claim's figure."""
    input:
        rows=lambda wildcards: plan.claim_sources()[wildcards.study],
        stale=job("study_figure").if_stale,
    output:
        formats(plan.claim_prefix + "_{study}", "study", "Claims", {"figure": "{study}"}),
    log:
        "results/logs/claims/{study}/figure.log",
    priority: job("study_figure").priority
    resources:
        mem_mb=job("study_figure").mem_mb,
        runtime=job("study_figure").runtime,
    params:
        code=job("study_figure").code,
    shell:
        "{STAGE} study_figure --study {wildcards.study} {PAGE} --rows {input.rows:q}"
        " --output {output:q} --log {log:q} --code {params.code}"


rule claims:
    """Judge the claims."""
    input:
        studies=list(plan.study_files().values()),
        thresholds="results/thresholds.parquet",
        exponents="results/exponents.parquet",
        stale=job("claims").if_stale,
    output:
        "results/claims.parquet",
    log:
        "results/logs/claims.log",
    priority: job("claims").priority
    resources:
        mem_mb=job("claims").mem_mb,
        runtime=job("claims").runtime,
    params:
        code=job("claims").code,
    shell:
        "{STAGE} claims --studies {input.studies:q} --thresholds {input.thresholds:q}"
        " --exponents {input.exponents:q} --output {output:q} --log {log:q} --code {params.code}"
