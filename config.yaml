# What `make` and `snakemake --cores N` build, in this order. docs/config.md lists every key.
# After the paper's figures it has curves and claims. configs/full.yaml has more seeds and wider d.
experiments:
  paper_fig1:
    caption: >
      The paper's Figure 1: minibatch SGD with batch size 1. The learning rates and step counts
      are our own choice. The paper assumes that η ≪ 1/√d.
    title: SGD's time average finds θ* at some learning rates
    model: single_index
    link: hermite
    k: [3, 5]
    d: 100
    n: 10 * d^ceil(k/2)
    methods:
      sgd:
        - {k: 3, lr: [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7, seeds: 3}
        - {k: 5, lr: [0.0001, 0.001, 0.003, 0.01, 0.1], steps: 1e8}

  paper_fig2:
    caption: >
      The paper's Figure 2: minibatch SGD with batch size 1 on an even link. The learning rates
      and step counts are our own choice.
    title: SGD on h₄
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
    model: single_index
    k: 3
    d: 100
    n: 10 * d^2
    methods:
      langevin: {eps: 0.2 * d, T: 100}
    legend: {langevin: the time average}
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
    caption: &scaling >
      How many samples Algorithm 1 needs, with the paper's estimator, at its default ε, which is
      beyond the range that the paper proves. A run is stopped at tolerance 0.1.
    title: Algorithm 1 needs about d² samples in tensor PCA
    model: tensor_pca
    <<: &curves
      k: [3, 4]
      d: [16, 25, 40, 64]
      n: auto
      seeds: 12
      seeds_per_job: 6
      methods:
        langevin:
          - &sampled {k: 3, tolerance: 0.1, batch_size: auto}
          - {<<: *sampled, k: 4, d: [12, 17, 25, 36]}

  scaling_single_index:
    caption: *scaling
    title: Algorithm 1 needs about d² samples in the single-index model
    model: single_index
    <<: *curves

  rates:
    caption: >
      Online SGD at a fixed c in η = c·d^(−k/2), the closed-form limit of Algorithm 1, and Corollary 1
      from that limit, on single-index data that are never stored. configs/full.yaml goes further.
    title: "The paper's three rates: d^(k−1), d^⌈k/2⌉ and d^(k/2)"
    model: single_index
    lazy: true
    link: [hermite, square_gaussian]  # the second has k = 4
    k: 3
    d: [32, 128, 512]
    n: {from: 2.5 * d^1.5, to: 10 * d^1.5, points: 5}
    seeds: 16
    seeds_per_job: 16
    methods:
      online_sgd:
        - {k: 3, lr: 0.1/d^(k/2), n: {from: 1.5 * d^2, to: 12 * d^2, points: 4}}
        - {k: 4, lr: 0.3/d^(k/2), d: [12, 24, 48], n: {from: d^3, to: 64 * d^3, points: 7}}
      limit:
        - {k: 3, n: {from: 0.45 * d^2, to: 1.8 * d^2, points: 5}}
        - {k: 4, d: [24, 48, 96], n: {from: 2 * d^2, to: 11.3 * d^2, points: 6}}
      warm_start: {k: 3, first: limit, d: [32, 128, 512, 2048]}

  gap:
    caption: >
      Power iteration and AMP in 25 steps, beside the closed form that Algorithm 1 converges to, on
      tensors that are drawn only where a method looks. configs/full.yaml reaches d = 65,536.
    title: At order 4, local search needs d³ samples and the average's limit d²
    model: tensor_pca
    lazy: true
    k: 4
    d: [16, 64, 256, 1024, 4096]
    n: auto
    seeds: 16
    seeds_per_job: 16
    methods:
      limit:
      power_iteration: {restarts: 1, iterations: 25}
      amp: {iterations: 25}

  phases:
    caption: >
      Where Algorithm 1's average finds θ*, where its last iterate does, and where the iterate
      leaves the equator. Each cell has five seeds, and each run 20,000 evaluations of the drift.
    model: tensor_pca
    k: 4
    d: 24
    n: {from: d^2 / 64, to: 2 * d^2, points: 8}
    seeds: 5
    seeds_per_job: 5
    methods:
      langevin:
        eps: [0.1 * d, 0.15 * d, 0.22 * d, 0.33 * d, 0.5 * d, 0.75 * d, 1.1 * d]
        chains: 16
        budget: 20000
        estimators: [average, last]
    figure: heat
    axes: [n, eps]

claims: {}
limits: {auto_n: 1e6}  # far above these thresholds, and it keeps the preview's estimates near
