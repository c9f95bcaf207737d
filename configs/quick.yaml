# Every rule at small sizes, to check an installation. The numbers are too noisy to cite.
experiments:
  quick_sgd:
    model: single_index
    k: 3
    d: 16
    n: 10 * d^2
    methods:
      sgd: {lr: [0.003, 0.1], steps: 2e5}

  quick_langevin:
    model: [single_index, tensor_pca]
    k: 4
    d: 10
    n: 30 * d^2
    seeds: 2
    methods:
      langevin: {eps: 0.15 * d, T: 200}

  quick_scaling:
    model: tensor_pca
    k: 3
    d: [8, 16]
    n: {from: 0.04 * d^2, to: 4 * d^2, points: 5}
    seeds: 3
    methods: [langevin, limit, homotopy, power_iteration]

claims: {studies: [step_size], effort: 0.05, prefix: quick_claim}
