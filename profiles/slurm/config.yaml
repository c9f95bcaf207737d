# snakemake --profile profiles/slurm
executor: slurm
jobs: 100
latency-wait: 60
# Memory and run time double with each retry, and a long run resumes from its last checkpoint.
retries: 2
keep-going: true

# Set these if your cluster has no defaults for you.
# default-resources:
#   slurm_account: my-account
#   slurm_partition: my-partition

# Short jobs are not submitted (workflow/rules/cluster.smk). They get this many cores here.
local-cores: 2
