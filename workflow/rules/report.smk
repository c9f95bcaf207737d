rule summary:
    """Write the report's front page."""
    input:
        unpack(job("summary").triggers),
        metrics="results/metrics.parquet",
        exponents="results/exponents.parquet",
        claims=branch(plan.config.claims is not None, then="results/claims.parquet"),
        figures=expand(
            "figures/{experiment}.{suffix}", experiment=plan.names, suffix=plan.formats[0]
        ),
    output:
        "results/report/summary.rst",
    log:
        "results/logs/report/summary.log",
    priority: job("summary").priority
    resources:
        mem_mb=job("summary").mem_mb,
        runtime=job("summary").runtime,
    params:
        task=job("summary").task,
        code=job("summary").code,
    shell:
        "{LANGEVIN_STAGE} summary --metrics {input.metrics:q} --exponents {input.exponents:q} "
        "--claims {input.claims:q} --figures {input.figures:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
