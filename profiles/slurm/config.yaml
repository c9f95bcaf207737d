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

# Jobs of a second or so go to the scheduler in batches. Each run of the dynamics goes alone.
groups:
  data: data
  truth: truth
  direct: direct
  estimate: measure
  metrics: measure
group-components:
  data: 100
  truth: 100
  direct: 16
  measure: 40
# The most cores that one batch asks for.
cores: 2
