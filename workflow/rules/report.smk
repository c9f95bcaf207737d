import os

# The caption templates read these.
config["captions"] = session.captions()


report: os.path.abspath(paths.SUMMARY)


SUMMARY = Directives(jobs.summary)


rule summary:
    """Write the report's front page."""
    input:
        SUMMARY.inputs,
    output:
        paths.SUMMARY,
    log:
        paths.log(paths.SUMMARY),
    params:
        spec=SUMMARY.spec,
    threads: 1
    resources:
        mem_mb=SUMMARY.mem_mb,
        runtime=SUMMARY.runtime,
    priority: SUMMARY.priority
    conda:
        ENVIRONMENT
    shell:
        COMMAND
