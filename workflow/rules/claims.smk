STUDY = Directives(jobs.study)


rule study:
    """Take the measurements for one claim."""
    input:
        STUDY.inputs,
    output:
        paths.STUDY,
    log:
        paths.log(paths.STUDY),
    params:
        spec=STUDY.spec,
    threads: 1
    resources:
        mem_mb=STUDY.mem_mb,
        runtime=STUDY.runtime,
    priority: STUDY.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


STUDY_FIGURE = Directives(jobs.study_figure)


rule study_figure:
    """Draw one claim's figure."""
    input:
        STUDY_FIGURE.inputs,
    output:
        report(
            session.study_figure("png"),
            caption="../report/study.rst",
            category="Claims",
            labels={"figure": "{study}"},
        ),
        session.study_figure("pdf"),
    log:
        "results/logs/claims/{study}/figure.log",
    params:
        spec=STUDY_FIGURE.spec,
    threads: 1
    resources:
        mem_mb=STUDY_FIGURE.mem_mb,
        runtime=STUDY_FIGURE.runtime,
    priority: STUDY_FIGURE.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND


CLAIMS = Directives(jobs.claims)


rule claims:
    """Judge the claims."""
    input:
        CLAIMS.inputs,
    output:
        paths.CLAIMS,
    log:
        paths.log(paths.CLAIMS),
    params:
        spec=CLAIMS.spec,
    threads: 1
    resources:
        mem_mb=CLAIMS.mem_mb,
        runtime=CLAIMS.runtime,
    priority: CLAIMS.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
