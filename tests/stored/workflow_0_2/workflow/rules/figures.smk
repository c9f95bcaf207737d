# `formats` gives a figure's file in each format of the config, and marks one for the report.
PAGE = f"--width {plan.config.figures.width} --font-size {plan.config.figures.font_size}"


def formats(name, caption, category, labels):
    first, *others = plan.figures(name)
    return [report(first, f"../report/{caption}.rst", category, labels=labels), *others]


rule figure:
    """Draw an experiment's figure from results/tables/{experiment}/."""
    input:
        tables=lambda wildcards: plan.tables(wildcards.experiment),
        stale=job("figure").if_stale,
    output:
        formats("{experiment}", "experiment", "Experiments", {"figure": "{experiment}"}),
    log:
        "results/logs/figures/{experiment}.log",
    priority: job("figure").priority
    resources:
        mem_mb=job("figure").mem_mb,
        runtime=job("figure").runtime,
    params:
        kinds=job("figure").argument("kinds"),
        code=job("figure").code,
    shell:
        "{STAGE} figure --kinds {params.kinds} {PAGE} --tables {input.tables:q}"
        " --output {output:q} --log {log:q} --code {params.code}"


rule ladder_figures:
    """Draw a ladder's further views, in figures/{experiment}/."""
    input:
        tables=lambda wildcards: plan.tables(wildcards.experiment),
        stale=job("ladder_figures").if_stale,
    output:
        formats("{experiment}/overlap", "overlap", "Ladders", {"figure": "{experiment}: overlap"}),
        formats(
            "{experiment}/collapse", "collapse", "Ladders", {"figure": "{experiment}: collapse"}
        ),
        formats("{experiment}/methods", "methods", "Ladders", {"figure": "{experiment}: methods"}),
    log:
        "results/logs/figures/{experiment}/ladder.log",
    priority: job("ladder_figures").priority
    resources:
        mem_mb=job("ladder_figures").mem_mb,
        runtime=job("ladder_figures").runtime,
    params:
        kinds=job("ladder_figures").argument("kinds"),
        code=job("ladder_figures").code,
    shell:
        "{STAGE} figure --kinds {params.kinds} {PAGE} --tables {input.tables:q}"
        " --output {output:q} --log {log:q} --code {params.code}"
