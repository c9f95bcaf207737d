FIGURE = Directives(jobs.figure)


rule figure:
    """Draw an experiment's figure."""
    input:
        FIGURE.inputs,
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
    params:
        spec=FIGURE.spec,
    threads: 1
    resources:
        mem_mb=FIGURE.mem_mb,
        runtime=FIGURE.runtime,
    priority: FIGURE.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
