# Your own dynamics and estimator: snakemake --cores 2 --configfile examples/momentum.yaml
experiments:
  momentum:
    model: tensor_pca
    k: 3
    d: 16
    n: 20 * d^2
    seeds: 3
    methods:
      momentum:
        function: "momentum:underdamped"
        eps: 1.5
        T: 100
        friction: [2, 8]
        estimators: [average, "momentum:tail", last]
      langevin: {eps: 1.5, T: 100, estimators: [average, "momentum:tail", last]}
    figure: trajectories
