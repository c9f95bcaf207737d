# A link of your own: snakemake --cores 2 --configfile examples/own_link.yaml
experiments:
  own_link:
    model: single_index
    link: tanh(t)^3  # normalised for you; its information exponent, 1, becomes k
    d: 16
    n: 40 * d
    seeds: 2
    methods:
      langevin:
      sgd: {lr: 0.05, steps: 1e5}
      limit:
      online_sgd:
