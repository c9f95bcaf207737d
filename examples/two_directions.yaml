# A model of your own: snakemake --cores 2 --configfile examples/two_directions.yaml
experiments:
  two_directions:
    model: {function: "two_directions:spikes", second: [0.5, 0.9]}
    rank: 2
    k: 4
    d: 16
    n: 4000
    seeds: 3
    methods:
      langevin: {eps: 0.15 * d, T: 1000, burn_in: 5}
      limit:
