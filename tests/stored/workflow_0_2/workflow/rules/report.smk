import os

# The caption templates read these.
config["captions"] = session.captions()


report: os.path.abspath("results/report/summary.rst")


rule summary:
    """Write the report's front page."""
    input:
        metrics="results/metrics.parquet",
        exponents="results/exponents.parquet",
        claims=plan.verdict_files(),
        figures=[plan.figures(name)[0] for name in plan.names],
        stale=job("summary").if_stale,
    output:
        "results/report/summary.rst",
    log:
        "results/logs/report/summary.log",
    priority: job("summary").priority
    resources:
        mem_mb=job("summary").mem_mb,
        runtime=job("summary").runtime,
    params:
        config=job("summary").argument("config"),
        code=job("summary").code,
    shell:
        "{STAGE} summary --metrics {input.metrics:q} --exponents {input.exponents:q}"
        " --claims {input.claims:q} --figures {input.figures:q}"
        r" --config @<(printf '%s\n' {params.config:q})"
        " --output {output:q} --log {log:q} --code {params.code}"
