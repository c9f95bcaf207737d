# Wider d and more seeds: the numbers in docs/. `make full` runs it in the folder full/.
experiments:
  # The longest job comes first.
  algorithm1_h5_d100:
    caption: >
      Algorithm 1 with the paper's estimator and a sampled drift, on the h_5 data of its Figure 1.
      ε is beyond the proved range.
    model: single_index
    k: 5
    d: 100
    n: 10 * d^3
    methods:
      langevin: &h5 {eps: 0.2 * d, T: 1400, chains: 512, batch_size: auto}
      limit:
    figure: cost

  algorithm1_h4_d100:
    caption: >
      Algorithm 1 with the paper's estimator and a sampled drift, on the data of its Figure 2.
      ε is beyond the proved range.
    model: single_index
    k: 4
    d: 100
    n: 10 * d^2
    seeds: 3
    methods:
      langevin: &h4 {tolerance: 0.05, batch_size: auto}
      limit:
    figure: cost

  algorithm1_h3_d100:
    caption: >
      The paper's estimator and the drift average on the h_3 data of Figure 1, beside the drift
      averaged over independent uniform points. ε is beyond the proved range.
    model: single_index
    k: 3
    d: 100
    n: 10 * d^2
    seeds: 5
    methods:
      langevin: &h3 {eps: 0.2 * d, T: 100}
      uniform_points: {steps: 200, estimators: drift_average}
      limit:
    figure: cost

  algorithm1_paper_size:
    caption: The runs of the three experiments above, in one figure.
    model: single_index
    k: [3, 4, 5]
    d: 100
    n: 10 * d^ceil(k/2)
    methods:
      langevin: [{<<: *h3, k: 3, seeds: 5}, {<<: *h4, k: 4, seeds: 3}, {<<: *h5, k: 5}]
    figure: trajectories

  # The exponent d^⌈k/2⌉, from the closed form, which is cheap enough for many seeds and large d.
  # Rungs lie around the predicted threshold, and for h_2 and h_4 around the measured one.
  scaling_limit:
    caption: The closed form that Algorithm 1 converges to, over wide ranges of d.
    model: single_index
    k: [2, 3, 4, 5]
    d: [16, 32, 64, 128, 256]
    n: {from: 0.1 * d^ceil(k/2), to: 20 * d^ceil(k/2), points: 10}
    seeds: 24
    methods:
      limit:
        - {k: 2}
        - {k: 3, seeds: 48, n: {from: 0.4 * d^2, to: 2 * d^2, points: 5}}
        - {k: 4, d: [32, 48, 64, 96, 128, 192], n: {from: 0.3 * d^2, to: 10 * d^2, points: 8}}
        - {k: 5, d: [8, 16, 32, 64], n: {from: 0.04 * d^3, to: 2.5 * d^3, points: 8}}
        - {k: 5, d: [96, 128], n: {from: 0.06 * d^3, to: 0.96 * d^3, points: 5}}

  scaling_limit_tensor:
    caption: The closed form that Algorithm 1 converges to, over wide ranges of d.
    model: tensor_pca
    k: [3, 4]
    d: [16, 32, 64, 128]
    n: {from: 0.15 * d^2, to: 0.75 * d^2, points: 5}
    seeds: 48
    methods:
      limit:
        - {k: 3}
        - {k: 4, d: [16, 32, 64, 96], n: {from: 0.09 * d^2, to: 0.45 * d^2, points: 5}}

  # Real runs beside the closed form, on the same data and rungs. The largest d gives the paired ratio.
  scaling_algorithm1:
    caption: Algorithm 1 at its default ε and T, beyond the proved range, beside its limit.
    model: single_index
    k: [2, 3, 4, 5]
    d: 8
    n: d
    seeds: 8
    methods:
      langevin:
        - &k2 {k: 2, d: [16, 32, 64], n: {from: d, to: 16 * d, points: 5}}
        - &k3 {k: 3, d: [16, 24, 32], n: {from: 0.4 * d^2, to: 2.4 * d^2, points: 4}}
        - &k3_most {<<: *k3, d: 48, seeds: 24}
        - &k4 {k: 4, d: [12, 16, 24], n: {from: 0.5 * d^2, to: 8 * d^2, points: 5}}
        - &k4_most {k: 4, d: 32, seeds: 32, n: {from: 0.8 * d^2, to: 5.4 * d^2, points: 4}}
        - {<<: &k5 {k: 5, d: [8, 12, 16], n: {from: 0.25 * d^3, to: 2 * d^3, points: 4}}, tolerance: 0.1}
      limit: [*k2, *k3, *k3_most, *k4, *k4_most, *k5]

  scaling_algorithm1_tensor:
    caption: Algorithm 1 at its default ε and T, beyond the proved range, beside its limit.
    model: tensor_pca
    k: [3, 4]
    d: 8
    n: d
    seeds: 8
    methods:
      langevin: &paired
        - &t3 {k: 3, d: [16, 24, 32], n: {from: 0.15 * d^2, to: 0.75 * d^2, points: 4}}
        - {<<: *t3, d: 64, seeds: 12}
        - &t4 {k: 4, d: [16, 24], n: {from: 0.08 * d^2, to: 0.4 * d^2, points: 4}}
        - {<<: *t4, d: 40, seeds: 12}
      limit: *paired

  sgd_rate_scaling:
    caption: >
      The conjecture of section 5.2, on a link that meets the paper's assumptions: SGD at two
      scalings of its rate, beside its own limit and that of Algorithm 1.
    model: single_index
    link: square_gaussian
    d: [12, 16, 24, 32, 48, 64, 96]
    n: {from: 2 * d^2, to: 512 * d^2, points: 9}
    seeds: 12
    methods:
      sgd:
        - &slow {lr: 0.5/d^1.5, steps: 1e8, d: [12, 16, 24], seeds: 6, n: {from: 1.5 * d^2, to: 9.6 * d^2, points: 3}}
        - {<<: *slow, lr: 0.3/d, n: {from: 8 * d^2, to: 216 * d^2, points: 4}}
      sgd_limit: {lr: [0.5/d^1.5, 0.3/d]}
      limit:

  against_search_tensor:
    caption: >
      Averaging, by its limit, against local search on tensors of order 4. The last iterate runs at
      its own tuned ε.
    model: tensor_pca
    k: 4
    d: [32, 64, 96]
    n: {from: 0.04 * d^2, to: 0.64 * d^2, points: 5}
    seeds: 8
    methods:
      limit: [{}, &widest {d: 128, seeds: 4, n: {from: 0.1 * d^2, to: 0.8 * d^2, points: 4}}]
      power_iteration:
        - {restarts: 1, shift: [0, auto]}
        - {restarts: 10, shift: auto}
        - {<<: *widest, restarts: 1, shift: [0, auto]}
        - {<<: *widest, restarts: 10, shift: auto}
      online_sgd: {d: [32, 64, 96, 128], n: {from: 0.01 * d^3, to: 0.64 * d^3, points: 7}}
      langevin: {eps: 2 * d, T: 100/d, chains: 1, estimators: last, seeds: 6, n: {from: 0.06 * d^2, to: 0.3 * d^2, points: 4}}

  against_search:
    caption: >
      Averaging, by its limit, against local search and spectral methods on h_4. The last iterate
      runs at its own tuned ε.
    model: single_index
    k: 4
    d: [32, 64, 96, 128]
    n: {from: 2 * d, to: 8 * d^2, points: 14}
    seeds: 12
    methods:
      limit:
      optimal_spectral:
      label_transform:
      online_sgd: {n: {from: 0.4 * d^3, to: 10 * d^3, points: 6}}
      langevin:
        - &last {eps: 2 * d, T: 100/d, chains: 1, estimators: last, seeds: 6, d: [32, 64], n: {from: 3 * d^2, to: 24 * d^2, points: 4}}
        - {<<: *last, d: 96, seeds: 4, n: {from: 7 * d^2, to: 28 * d^2, points: 3}}

  scaling_online:
    caption: >
      Online SGD, from the theory's start and from a random one, beside the limit and Corollary 1
      over the same d.
    model: single_index
    k: [3, 4]
    d: 8
    n: d
    seeds: 24
    methods:
      limit:
        - {<<: &online3 {k: 3, d: [16, 24, 32, 48, 64, 96]}, n: {from: 0.1 * d^2, to: 4 * d^2, points: 8}}
        - {k: 4, d: [32, 48, 64, 96, 128], n: {from: 0.3 * d^2, to: 10 * d^2, points: 8}}
      online_sgd:
        - {<<: *online3, seeds: 16, start: [theory, random], n: {from: d^2, to: 64 * d^2, points: 9}}
        # At small d a run is cheap, and heavy tails make its outcome a gamble: so more seeds there.
        - &small4 {k: 4, d: [32, 48, 64], seeds: 64, start: [theory, random], n: {from: 0.4 * d^3, to: 10 * d^3, points: 7}}
        - {<<: *small4, d: [96, 128], seeds: 16}
      warm_start: {<<: *online3, seeds: 12, n: {from: 2.5 * d^1.5, to: 12.5 * d^1.5, points: 4}}

  scaling_bounded_link:
    caption: >
      t²·exp(−t²) is bounded, and its information and generative exponents are both 4, as the paper
      assumes. The Hermite links meet neither assumption.
    model: single_index
    link: square_gaussian
    d: [16, 32, 64, 128]
    n: {from: 2.5 * d^2, to: 12.5 * d^2, points: 5}
    seeds: 48
    methods:
      limit:
      label_transform:
      langevin: {tolerance: 0.1, seeds: 12, d: [8, 12, 16], n: {from: 2 * d^2, to: 32 * d^2, points: 5}}

  scaling_methods_tensor:
    caption: Every method for tensor PCA, on the same data.
    model: tensor_pca
    k: [3, 4]
    d: [12, 24, 48]
    n: {from: 0.1 * d^1.5, to: 4 * d^(k - 1), points: 14}
    seeds: 12
    methods:
      partial_trace:
      unfolding:
      homotopy:
      averaged_gradient:
      power_iteration:
      amp:
      online_sgd:
      langevin: {eps: 2 * d, T: 100/d, chains: 1, estimators: last, d: [12, 24, 32], n: {from: 0.4 * d^1.5, to: d^(k - 1), points: 7}}

  scaling_methods:
    caption: Every method for the single-index model, on the same data.
    model: single_index
    k: [3, 4]
    d: [12, 24, 48]
    n: {from: d, to: 80 * d^((k + 1)/2), points: 16}
    seeds: 12
    methods:
      partial_trace:
      averaged_gradient: {n: {from: 0.25 * d^2, to: 16 * d^2, points: 7}}
      label_transform:
      smoothed_sgd:
      online_sgd:
      langevin: {eps: 2 * d, T: 100/d, chains: 1, estimators: last, d: [8, 12, 24], n: {from: d^2, to: 16 * d^2, points: 5}}

  default_settings:
    caption: Algorithm 1 with every argument at its default, beside its limit on the same data.
    model: [single_index, tensor_pca]
    k: [1, 2, 3, 4]
    d: [16, 32]
    n: 10 * d^ceil(k/2)
    seeds: 5
    methods: [langevin, limit]

  unknown_parity:
    caption: The estimator that is not told k, beside the one that is.
    model: [single_index, tensor_pca]
    k: [1, 2, 3, 4, 5]
    d: 16
    n: 10 * d^ceil(k/2)
    seeds: 5
    methods:
      langevin: {estimators: [average, auto]}

  eps_and_time_single_index:
    caption: Which ε and T? Algorithm 1 on the single-index model, with 64 chains.
    model: single_index
    k: [3, 4]
    d: 16
    n: 10 * d^2
    seeds: 3
    methods:
      langevin:
        - {eps: [0.025 * d, 0.05 * d], T: 600}
        - {eps: [0.1 * d, 0.2 * d, 0.4 * d, 0.8 * d], T: 100}
        - {}
    figure: map

  eps_and_time_tensor:
    caption: Which ε and T? Algorithm 1 on tensor PCA, with 64 chains.
    model: tensor_pca
    k: [3, 4]
    d: 24
    n: 10 * d^2
    seeds: 3
    methods:
      langevin:
        - {eps: [0.025 * d, 0.05 * d, 0.1 * d, 0.2 * d, 0.4 * d, 0.8 * d], T: 500}
        - {}
    figure: map

  rates_and_batches:
    caption: Which learning rate? Several batch sizes, fixed and fresh data, and the sign control.
    model: single_index
    k: [3, 4, 5]
    d: 32
    n: 10 * d^ceil(k/2)
    seeds: 3
    methods:
      sgd:
        - {lr: &rates [0.001, 0.003, 0.01, 0.03, 0.1, 0.3], steps: 2e6, batch_size: [1, 4, 16]}
        - {lr: *rates, steps: 2e6, sampling: [fresh, sign_control]}
    figure: rates

  dead_zone:
    caption: Figure 1's h_3 with larger batches, with fresh data, and under the sign control.
    model: single_index
    k: 3
    d: 100
    n: 10 * d^2
    methods:
      sgd:
        - {lr: &around [0.003, 0.01, 0.03, 0.1], steps: 1e7, batch_size: [1, 4, 16]}
        - {lr: *around, steps: 1e7, sampling: [fresh, sign_control]}
    figure: rates

  few_samples:
    caption: >
      A large rate on only 30·d samples, beside the sign control, the Langevin limit and an
      explicit transformation of the labels.
    model: single_index
    k: [3, 4, 5]
    d: [50, 100, 200, 400]
    n: 30 * d
    seeds: 4
    methods:
      sgd: {lr: 0.3, steps: 1e6, sampling: [fixed, sign_control], estimators: average}
      limit:
      label_transform:

  paper_rates_control:
    caption: The sign control at the sizes of the paper's figures, and at our rates for them.
    model: single_index
    k: [3, 4, 5]
    d: 100
    n: 10 * d^ceil(k/2)
    methods:
      sgd:
        - {k: 3, lr: [0.001, 0.003, 0.01, 0.03, 0.1], steps: 1e7, sampling: sign_control, seeds: 3}
        - {k: 4, lr: [0.001, 0.003, 0.01, 0.1], steps: 1e7, sampling: sign_control, seeds: 3}
        - {k: 5, lr: [0.0001, 0.001, 0.003, 0.01, 0.1], steps: 1e8, sampling: sign_control}
    figure: rates

  thinning:
    caption: Figure 2's runs, with the second moment thinned and with every iterate in it.
    model: single_index
    k: 4
    d: 100
    n: 10 * d^2
    methods:
      sgd: {lr: [0.003, 0.01, 0.1], steps: 1e7, thin: [1, 32], estimators: average}
    figure: grid

claims: {studies: [batch_size, heavy_tails, sgd_signal]}
