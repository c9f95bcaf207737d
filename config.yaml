# What `make` and `snakemake --cores N` build, in this order. docs/config.md lists every key.
experiments:
  paper_fig1:
    caption: >
      The paper's Figure 1: minibatch SGD with batch size 1. The learning rates and step counts
      are our own choice. The paper assumes that η ≪ 1/√d.
    model: single_index
    link: hermite
    k: [3, 5]
    d: 100
    n: 10 * d^ceil(k/2)
    methods:
      sgd:
        - {k: 3, lr: [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7, seeds: 5}
        - {k: 5, lr: [0.0001, 0.001, 0.003, 0.01, 0.1], steps: 1e8}

  paper_fig2:
    caption: >
      The paper's Figure 2: minibatch SGD with batch size 1 on an even link. The learning rates
      and step counts are our own choice.
    model: single_index
    link: hermite
    k: 4
    d: 100
    n: 10 * d^2
    seeds: 5
    methods:
      sgd: {lr: [0.001, 0.003, 0.01, 0.1], steps: 1e7}
    figure: parity

  algorithm1:
    caption: >
      Algorithm 1 itself, the SDE, with 64 chains. Every ε here is beyond the range that the paper
      proves.
    model: [single_index, tensor_pca]
    k: [3, 4]
    d: [16, 24]
    n: 30 * d^2
    seeds: 3
    methods:
      langevin: {eps: [0.05 * d, 0.15 * d], T: [20, 400]}

  scaling_tensor:
    caption: >
      Sample complexity of tensor PCA. Algorithm 1 runs at its default ε and T, which are beyond
      the range that the paper proves.
    model: tensor_pca
    k: [3, 4]
    d: [8, 12, 16, 24, 32, 48]
    n: {from: 0.03 * d^2, to: 0.5 * d^((k + 2)/2), points: 8}
    seeds: 8
    methods:
      langevin:
        - {k: 3, tolerance: 0.05, d: &wide [8, 12, 16, 24, 32, 48, 64]}
        - {k: 4, tolerance: 0.05, d: [8, 12, 16, 24, 32]}
      limit: [{k: 3, d: *wide}, {k: 4}]
      unfolding:
      homotopy:
      power_iteration:
      amp:

  scaling_single_index:
    caption: >
      Sample complexity of the single-index model. Algorithm 1 runs at its default ε and T, which
      are beyond the range that the paper proves.
    model: single_index
    k: [3, 4]
    d: [8, 12, 16, 24, 32, 48]
    n: {from: d/2, to: 40 * d^((k + 1)/2), points: 16}
    seeds: 8
    methods:
      langevin:
        - {k: 3, tolerance: 0.05, n: {from: 0.25 * d^2, to: 8 * d^2, points: 6}}
        - {k: 4, tolerance: 0.05, n: {from: 0.5 * d^2, to: 16 * d^2, points: 6}, d: [8, 12, 16, 24, 32]}
      limit:
      online_sgd:
      smoothed_sgd:
      label_transform:
      warm_start: {k: 3, n: {from: 1.5 * d^1.5, to: 24 * d^1.5, points: 6}}

  drift_cost:
    caption: >
      The paper's estimator and the drift average, from one run of Algorithm 1 at the paper's
      size. ε is beyond the range that the paper proves.
    model: single_index
    k: 3
    d: 100
    n: 1e5
    methods:
      langevin: {eps: 0.2 * d, T: 100}
    figure: cost

  eps_and_time:
    caption: Which ε and T? Algorithm 1 on the single-index model, with 64 chains.
    model: single_index
    k: [3, 4]
    d: 16
    n: 10 * d^2
    seeds: 3
    methods:
      langevin:
        - {eps: [0.025 * d, 0.05 * d, 0.1 * d, 0.2 * d, 0.4 * d, 0.8 * d], T: 1000}
        - {}
    figure: map

  learning_rates:
    caption: >
      Which learning rate? Figure 1's h_3 runs beside a control with the same mean gradient, whose
      steps do not depend on the size of the label.
    model: single_index
    k: 3
    d: 100
    n: 10 * d^2
    seeds: 5
    methods:
      sgd: {lr: [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7, sampling: [fixed, sign_control]}
    figure: rates

claims: {}
