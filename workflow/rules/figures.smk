rule figure:
    """Draw an experiment's figure from results/tables/{experiment}/."""
    input:
        tables=lambda wildcards: plan.tables(wildcards.experiment),
        stale=job("figure").if_stale,
    output:
        report(
            "figures/{experiment}.png",
            caption="../report/experiment.rst",
            category="Experiments",
            labels={"figure": "{experiment}"},
        ),
        "figures/{experiment}.pdf",
    log:
        "results/logs/figures/{experiment}.log",
    priority: job("figure").priority
    resources:
        mem_mb=job("figure").mem_mb,
        runtime=job("figure").runtime,
    params:
        kind=job("figure").argument("kind"),
        code=job("figure").code,
    shell:
        "{STAGE} figure --kind {params.kind} --tables {input.tables:q}"
        " --output {output:q} --log {log:q} --code {params.code}"
