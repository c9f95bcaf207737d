# Snakemake applies this profile to every run, also beside --profile.

# Jobs write atomically, so one that was killed is simply run again.
rerun-incomplete: true
# The workflow holds a lock of its own, which a SIGKILL does not leave behind.
nolock: true
# The default scheduler solves an integer program for each job, which takes longer than most jobs.
scheduler: greedy
# The records in results/ say what is stale, so checksums of inputs would only add reading.
max-checksum-file-size: 0
# Each choice of a job recomputes the resources of all candidates, which is quadratic in a large grid.
# So it sees a random part of them. This is enough to see all of config.yaml's, and keep their order.
scheduler-subsample: 192
