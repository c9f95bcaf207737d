# A data file: python examples/own_data.py, then snakemake --cores 2 --configfile examples/own_data.yaml
experiments:
  own_data:
    model: {file: own_data.csv, label: yield}
    link: hermite  # the link is unknown, so try several orders
    k: [1, 2, 3]
    methods: [langevin, limit]
