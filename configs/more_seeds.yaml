# A fourth seed for one default experiment. This file goes after the one that it changes:
#   snakemake --cores 2 --configfile config.yaml configs/more_seeds.yaml
experiments:
  algorithm1:
    seeds: 4
