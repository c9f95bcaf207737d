# `session.tables` names those that an experiment has: metrics and trajectories, and perhaps
# thresholds, exponents, tuning, coefficients and index. `formats` adds a figure's endings, such as
# .png and .pdf, and marks the first for the report.


def formats(stem, caption, category, label):
    first, *others = [f"{stem}.{suffix}" for suffix in plan.formats]
    labels = {"figure": label}
    return [report(first, f"../report/{caption}.rst", category, labels=labels), *others]


rule figure:
    """Draw an experiment's figure from its tables."""
    input:
        unpack(job("figure").triggers),
        tables=expand(
            "results/tables/{experiment}/{table}.parquet",
            table=session.tables,
            allow_missing=True,
        ),
    output:
        formats("figures/{experiment}", "figure", "Experiments", "{experiment}"),
    log:
        "results/logs/figures/{experiment}.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("figure").priority
    resources:
        mem_mb=job("figure").mem_mb,
        runtime=job("figure").runtime,
    params:
        task=job("figure").task,
        code=job("figure").code,
        caption=session.caption_of_experiment,
    shell:
        "{LANGEVIN_STAGE} figure --tables {input.tables:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule ladder_figures:
    """Draw a ladder's further views."""
    input:
        unpack(job("ladder_figures").triggers),
        tables=expand(
            "results/tables/{experiment}/{table}.parquet",
            table=session.tables,
            allow_missing=True,
        ),
    output:
        formats("figures/{experiment}/overlap", "overlap", "Ladders", "{experiment}: overlap"),
        formats("figures/{experiment}/collapse", "collapse", "Ladders", "{experiment}: collapse"),
        formats("figures/{experiment}/methods", "methods", "Ladders", "{experiment}: methods"),
    log:
        "results/logs/figures/{experiment}/ladder.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("ladder_figures").priority
    resources:
        mem_mb=job("ladder_figures").mem_mb,
        runtime=job("ladder_figures").runtime,
    params:
        task=job("ladder_figures").task,
        code=job("ladder_figures").code,
        overlap=session.caption_of_kind("overlap"),
        collapse=session.caption_of_kind("collapse"),
        methods=session.caption_of_kind("methods"),
    shell:
        "{LANGEVIN_STAGE} figure --tables {input.tables:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"


rule tuning_figure:
    """Draw the scan behind `tune`."""
    input:
        unpack(job("tuning_figure").triggers),
        tables=expand(
            "results/tables/{experiment}/{table}.parquet",
            table=session.tables,
            allow_missing=True,
        ),
    output:
        formats("figures/{experiment}/tuning", "figure", "Tuning", "{experiment}: tuning"),
    log:
        "results/logs/figures/{experiment}/tuning.log",
    wildcard_constraints:
        **session.wildcards,
    priority: job("tuning_figure").priority
    resources:
        mem_mb=job("tuning_figure").mem_mb,
        runtime=job("tuning_figure").runtime,
    params:
        task=job("tuning_figure").task,
        code=job("tuning_figure").code,
        caption=session.caption_of_kind("tuning"),
    shell:
        "{LANGEVIN_STAGE} figure --tables {input.tables:q} --output {output:q} "
        "--log {log:q} --code {params.code} <<< {params.task:q}"
