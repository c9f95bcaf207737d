# snakemake --profile profiles/slurm
# For another scheduler, install its executor plugin and name it here.
executor: slurm
# Without an accounting database, add `slurm-status-command: squeue`.
# Leave slurm-array-jobs off, since every job of an array would get the resources of its first.
# Keep this below your cluster's limit on submitted jobs: a job that sbatch refuses has failed.
jobs: 100
latency-wait: 60
# Memory and run time double with each retry, and a long run resumes from its last checkpoint.
retries: 2
keep-going: true

# Set these if your cluster has no defaults for you.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# Short jobs are not submitted (workflow/rules/cluster.smk). This many of them run here at once.
# For more than five, give --cores the same number.
local-cores: 2
