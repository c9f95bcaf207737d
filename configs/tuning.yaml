# The scan behind the baselines' settings, on seeds that no other config uses.
experiments:
  tuning_single_index:
    model: single_index
    k: [3, 4]
    d: 32
    n: {from: 2 * d^1.5, to: 20 * d^((k + 1)/2), points: 12}
    seeds: &seeds [1000, 1001, 1002, 1003, 1004, 1005, 1006, 1007, 1008, 1009, 1010, 1011]
    methods:
      online_sgd: {lr: [0.03 * d^(-k/2), 0.1 * d^(-k/2), 0.3 * d^(-k/2)]}
      smoothed_sgd:
        lr:
          - 0.03 * d^(-k/2) * (1 + sqrt(d))^(k - 1)
          - 0.1 * d^(-k/2) * (1 + sqrt(d))^(k - 1)
          - 0.3 * d^(-k/2) * (1 + sqrt(d))^(k - 1)
      langevin: &last {eps: [0.5 * d, d, 2 * d, 4 * d], T: 100/d, chains: 1, estimators: last, d: 16}

  tuning_tensor:
    model: tensor_pca
    k: [3, 4]
    d: 32
    n: {from: 0.3 * d^1.5, to: 4 * d^(k - 1), points: 12}
    seeds: *seeds
    methods:
      online_sgd: {lr: [0.1 * d^(-k/2), 0.4 * d^(-k/2), 1.6 * d^(-k/2), 6.4 * d^(-k/2)]}
      langevin: *last
