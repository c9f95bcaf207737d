#!/bin/bash
# Runs the whole workflow in one allocation. With the environment active, in the Snakefile's folder:
#   sbatch [sbatch's options] profiles/slurm/allocation.sh [snakemake's options]
#SBATCH --job-name=langevin-averaging
#SBATCH --nodes=1
#SBATCH --cpus-per-task=16
#SBATCH --mem=32G
#SBATCH --time=4:00:00
exec snakemake --cores "$SLURM_CPUS_PER_TASK" --keep-going --max-jobs-per-timespan 3000/30s "$@"
