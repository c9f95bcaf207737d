# What `make` and `snakemake --cores N` build, in this order. docs/config.md lists every key.
# After the paper's figures it is a first look: configs/full.yaml has more seeds and wider d.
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
    store_data: true  # five runs read h_5's samples, which take 4 GB of disk for each seed
    methods:
      sgd:
        - {k: 3, lr: [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7, seeds: 3}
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
    seeds: 3
    methods:
      sgd: {lr: [0.001, 0.003, 0.01, 0.1], steps: 1e7}
    figure: parity

  algorithm1_d100:
    caption: >
      Algorithm 1 itself, the SDE, with 64 chains on the data of Figure 1. ε is beyond the range
      that the paper proves.
    <<: &paper_size {model: single_index, k: 3, d: 100, n: 10 * d^2}
    methods:
      langevin: &long_run {eps: 0.2 * d, T: 100}
    figure: trajectories

  algorithm1:
    caption: >
      Algorithm 1 on both models and both parities. Every ε here is beyond the range that the paper
      proves.
    model: [single_index, tensor_pca]
    k: [3, 4]
    d: 24
    n: 30 * d^2
    seeds: 3
    methods:
      langevin: {eps: [0.05 * d, 0.15 * d], T: 100}

  scaling_tensor:
    caption: >
      Sample complexity of tensor PCA, on too few seeds and d to cite its slopes. Algorithm 1 runs at
      its default ε and T, which are beyond the range that the paper proves.
    model: tensor_pca
    k: [3, 4]
    d: [16, 24, 40]
    n: {from: 0.02 * d^2, to: 1.28 * d^2, points: 7}
    seeds: 4
    methods:
      langevin:  # its rungs lie around the predicted thresholds, d²/3 and d²/5
        - {k: 3, tolerance: 0.05, n: {from: 0.16 * d^2, to: 0.64 * d^2, points: 3}}
        - {k: 4, tolerance: 0.05, d: [16, 24], n: {from: 0.08 * d^2, to: 0.32 * d^2, points: 3}}
      limit:
      unfolding:
      homotopy:
      power_iteration:
      amp:

  scaling_single_index:
    caption: >
      Sample complexity of the single-index model, on too few seeds and d to cite its slopes.
      Algorithm 1 runs at its default ε and T, which are beyond the range that the paper proves.
    model: single_index
    k: [3, 4]
    d: [16, 24, 40]
    n: {from: 2 * d, to: 24 * d^((k + 1)/2), points: 12}
    seeds: 4
    methods:
      langevin:
        - {k: 3, tolerance: 0.05, n: {from: 0.45 * d^2, to: 2.2 * d^2, points: 3}}
        - {k: 4, tolerance: 0.05, d: [16, 24], n: {from: 0.5 * d^2, to: 4 * d^2, points: 4}}
      limit:
      online_sgd:
      smoothed_sgd:
      label_transform:
      warm_start: {k: 3, n: {from: 2.5 * d^1.5, to: 12.5 * d^1.5, points: 4}}

  drift_cost:
    caption: >
      The paper's estimator and the drift average, from one run of Algorithm 1, beside the drift
      averaged over independent uniform points. configs/full.yaml has five seeds.
    <<: *paper_size
    methods:
      langevin: *long_run
      uniform_points: {steps: 200, estimators: drift_average}
    figure: cost

  eps_and_time:
    caption: Which ε and T? Algorithm 1 on the single-index model, with 64 chains and one seed.
    model: single_index
    k: [3, 4]
    d: 16
    n: 10 * d^2
    methods:
      langevin:
        - {eps: [0.025 * d, 0.05 * d], T: 600}  # the time that is needed falls as 1/ε²
        - {eps: [0.1 * d, 0.2 * d, 0.4 * d, 0.8 * d], T: 100}
        - {}
    figure: map

  learning_rates:
    caption: >
      Which learning rate? Figure 1's h_3 runs beside a control with the same mean gradient, whose
      steps do not depend on the size of the label, and beside the closed form of SGD's limit.
    <<: *paper_size
    seeds: 3
    methods:
      sgd:
        - {lr: &rates [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7}
        - {lr: *rates, steps: 1e7, sampling: sign_control, seeds: 1}
      sgd_limit: {lr: *rates}
    figure: rates

claims: {}
