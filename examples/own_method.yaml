# A method of your own: snakemake --cores 2 --configfile examples/own_method.yaml
experiments:
  own_method:
    model: single_index
    link: abs
    d: [12, 24]
    n: {from: d, to: 100 * d, points: 6}
    seeds: 3
    methods:
      clipped: {function: "my_methods:clipped_spectral", level: [1, 3]}
      limit:
