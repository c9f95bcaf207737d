# Another loss on the same data: snakemake --cores 2 --configfile examples/squared_loss.yaml
experiments:
  squared_loss:
    model: [{function: "squared_loss:regression"}, single_index]
    k: 3
    d: 12
    n: 2000
    seeds: 3
    methods:
      langevin: {eps: 0.1 * d, T: 20, chains: 32}
