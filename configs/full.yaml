# Wider d and more seeds: the numbers in docs/. `make full` runs it in the folder full/.
# Seeds from 5000 on had no part in choosing a setting or a verdict's band. The others draw the data
# of the paper's figures, or belong to experiments that give no verdict.
experiments:
  # Algorithm 1 has rungs near its threshold, which its limit shares. The rivals have the same seeds.
  thresholds_tensor:
    caption: &thresholds >
      Algorithm 1 with the paper's estimator, at its default ε, which is beyond the proved range,
      beside its limit and its rivals on the same data. A run is stopped at tolerance 0.1.
    model: tensor_pca
    k: [3, 4]
    d: [16, 32, 64]
    n: {from: 0.01 * d^2, to: 0.64 * d^2, points: 7}
    seeds: &16 {from: 5000, to: 5015}
    seeds_per_job: 8
    methods:
      limit:
        - &t3 {k: 3, n: {from: 0.15 * d^2, to: 0.759375 * d^2, points: 5}}
        - &t3_most {k: 3, d: 128, n: {from: 0.225 * d^2, to: 0.50625 * d^2, points: 3}}
        - &t4 {k: 4, d: [16, 24, 32, 48], n: {from: 0.1 * d^2, to: 0.50625 * d^2, points: 5}}
        - &t4_most {k: 4, d: 64, n: {from: 0.15 * d^2, to: 0.3375 * d^2, points: 3}}
      langevin:
        - {<<: [*t3, &sampled {tolerance: 0.1, batch_size: auto}]}
        - {<<: [*t3_most, *sampled]}
        - {<<: [*t4, *sampled]}
        - {<<: [*t4_most, *sampled]}
      power_iteration:
        - {<<: &d3 {k: 3, d: [16, 32, 64, 128]}, restarts: 1}
        - {<<: &d4 {k: 4, d: [16, 24, 32, 48, 64]}, restarts: 1}
        - {<<: *d3, restarts: 10, shift: auto}
        - {<<: *d4, restarts: 10, shift: auto}
      homotopy: [*d3, *d4]
      unfolding: [*d3, *d4]

  thresholds_single_index:
    caption: *thresholds
    model: single_index
    k: [2, 3, 4, 5]
    d: [16, 32, 64]
    n: auto
    seeds: &24 {from: 5000, to: 5023}
    seeds_per_job: 8
    methods:
      limit:
        - &h2 {k: 2, d: [16, 32, 64, 128], n: {from: 1.5 * d, to: 24 * d, points: 5}}
        - &h3 {k: 3, n: {from: 0.5 * d^2, to: 2.048 * d^2, points: 4}}
        - &h3_most {k: 3, d: 128, n: {from: 0.5 * d^2, to: 1.28 * d^2, points: 3}}
        - &h4 {k: 4, d: [16, 24, 32], n: {from: 0.625 * d^2, to: 10 * d^2, points: 5}}
        - &h4_most {k: 4, d: [48, 64], n: {from: 1.25 * d^2, to: 10 * d^2, points: 4}}
        - &h5 {k: 5, d: [8, 12, 16], seeds: *16, n: {from: 0.075 * d^3, to: 4.8 * d^3, points: 7}}
        - &h5_most {k: 5, d: 24, seeds: *16, n: {from: 0.3 * d^3, to: 2.4 * d^3, points: 4}}
      langevin:
        - {<<: [*h2, *sampled]}
        - {<<: [*h3, *sampled]}
        - {<<: [*h3_most, *sampled]}
        - {<<: [*h4, *sampled]}
        - {<<: [*h4_most, *sampled]}
        - {<<: [*h5, *sampled]}
        - {<<: [*h5_most, *sampled]}
      label_transform: [*d3, *d4, &d5 {k: 5, d: [8, 12, 16, 24], seeds: *16}]
      warm_start: {k: 3, n: {from: 1.25 * d^1.5, to: 20 * d^1.5, points: 5}}
      optimal_spectral: *d4

  gap:
    caption: >
      Local search in 50 steps (25 at order 5) beside the limit of Algorithm 1, on tensors that are
      drawn only where a method looks. At small d, stored tensors and real runs of Algorithm 1 are
      there too.
    model: tensor_pca
    lazy: [true, false]
    k: [3, 4, 5]
    d: [16, 32, 64, 256, 1024, 4096, 16384, 65536]
    n: auto
    seeds: *24
    seeds_per_job: 24
    methods:
      limit:
        - {lazy: true}
        - &stored3 {lazy: false, k: 3, d: [16, 32, 64]}
        - &stored4 {lazy: false, k: 4, d: [16, 32]}
        - &stored5 {lazy: false, k: 5, d: 16}
      amp:
        - &lazy50 {lazy: true, k: [3, 4], iterations: 50}
        - &lazy25 {lazy: true, k: 5, iterations: 25}
        - &stored3_50 {<<: *stored3, iterations: 50}
        - &stored4_50 {<<: *stored4, iterations: 50}
        - &stored5_25 {<<: *stored5, iterations: 25}
      power_iteration:
        - {<<: *lazy50, restarts: 1}
        - {<<: *lazy25, restarts: 1}
        - {<<: *stored3_50, restarts: 1}
        - {<<: *stored4_50, restarts: 1}
        - {<<: *stored5_25, restarts: 1}
      langevin:
        # The runs of thresholds_tensor, which are made once for both.
        - {<<: [*t3, &own {<<: *sampled, lazy: false, seeds: *16, estimators: average}], d: [16, 32, 64]}
        - {<<: [*t3_most, *own]}
        - {<<: [*t4, *own]}
        - {<<: [*t4_most, *own]}

  gap_warm_start:
    caption: &corollary >
      The paper's Corollary 1, with the closed-form limit in place of a run of Algorithm 1. It gets
      half of the samples, and online SGD goes on from its direction with the other half.
    model: tensor_pca
    lazy: true
    k: [3, 5]
    d: [16, 32, 64, 256, 1024, 4096, 16384, 65536]
    n: {from: 0.5 * d^1.5, to: 2 * d^1.5, points: 5}
    seeds: *24
    seeds_per_job: 12
    methods:
      warm_start:
        - {first: limit, k: 3}
        - {first: limit, k: 3, d: 16, n: {from: 2 * d^1.5, to: 8 * d^1.5, points: 5}}
        - {first: limit, k: 5, d: 16, n: {from: 0.283 * d^2.5, to: 0.8 * d^2.5, points: 4}}
        - {first: limit, k: 5, d: [16, 32, 64, 256, 1024, 2048], n: {from: 0.1 * d^2.5, to: 0.283 * d^2.5, points: 4}}

  # The three rates. Ladders and rates come from predictions and from trials on other seeds.
  rates_h3:
    caption: &rates >
      Online SGD at η = c·d^(−k/2) for one c, smoothed SGD, the closed-form limit of Algorithm 1 and,
      for odd k, Corollary 1 from that limit. The single-index data are never stored.
    <<: &lazy_index {model: single_index, lazy: true, seeds: *16, seeds_per_job: 8}
    k: 3
    d: [16, 64, 256, 1024, 4096]
    n: {from: 2.5 * d^1.5, to: 10 * d^1.5, points: 5}
    methods:
      online_sgd:
        - {lr: 0.3/d^1.5, d: [64, 256, 1024], n: {from: 0.6 * d^2, to: 38.4 * d^2, points: 9}}
        - {lr: 0.3/d^1.5, d: 4096, n: {from: 0.6 * d^2, to: 4.8 * d^2, points: 5}}
      smoothed_sgd:
      limit: {n: {from: 0.45 * d^2, to: 1.8 * d^2, points: 5}}
      warm_start: {first: limit, d: [16, 64, 256, 1024, 4096, 16384]}

  rates_h4:
    caption: *rates
    <<: *lazy_index
    k: 4
    d: [32, 64, 128, 256]
    n: {from: 1.5 * d^2, to: 24 * d^2, points: 5}
    methods:
      online_sgd:
        - {lr: 0.1/d^2, d: [32, 64], n: {from: 0.5 * d^3, to: 32 * d^3, points: 7}}
        - {lr: 0.1/d^2, d: [128, 256], n: {from: 0.5 * d^3, to: 4 * d^3, points: 4}}
      smoothed_sgd:
      limit:
        - {d: [32, 64, 128, 256, 512], n: {from: 1.1 * d^2, to: 3.1 * d^2, points: 4}}
        - {d: [32, 64, 128], n: {from: 4.4 * d^2, to: 6.2 * d^2, points: 2}}
        - {d: [32, 512], n: {from: 0.55 * d^2, to: 0.78 * d^2, points: 2}}

  rates_bounded:
    caption: *rates
    <<: *lazy_index
    link: square_gaussian
    seeds_per_job: 4
    d: [32, 64, 128, 256]
    n: {from: 15 * d^2, to: 120 * d^2, points: 7}
    methods:
      online_sgd:
        - {lr: 0.3/d^2, d: [32, 64], n: {from: 1.75 * d^3, to: 112 * d^3, points: 10}}
        - {lr: 0.3/d^2, d: [128, 256], n: {from: 7 * d^3, to: 28 * d^3, points: 4}}
        - {lr: 0.3/d^2, d: 128, n: {from: 28 * d^3, to: 56 * d^3, points: 2}}
        - {lr: 0.3/d^2, d: 256, n: {from: 28 * d^3, to: 40 * d^3, points: 2}}
      smoothed_sgd:
      limit:
        - {n: {from: 4.5 * d^2, to: 9 * d^2, points: 3}}
        - {d: 512, n: {from: 5.5 * d^2, to: 7.8 * d^2, points: 2}}

  # On h_5 the default rates let rare, huge gradients throw the iterate off θ*.
  rates_h5:
    caption: *rates
    <<: *lazy_index
    k: 5
    d: [32, 64, 128, 256]
    n: {from: 0.75 * d^2.5, to: 12 * d^2.5, points: 5}
    methods:
      online_sgd: {lr: 0.03/d^2.5, d: [16, 24, 32, 48], n: {from: 0.75 * d^4, to: 12 * d^4, points: 5}}
      smoothed_sgd:
      limit:
        - {d: [32, 64, 128, 256, 512], n: {from: 0.11 * d^3, to: 0.56 * d^3, points: 5}}
        - {d: [32, 64], n: {from: 0.84 * d^3, to: 1.89 * d^3, points: 3}}
      warm_start:
        - {first: limit, lr: 0.01/d^1.75}
        - {first: limit, lr: 0.01/d^1.75, d: 512, n: {from: 0.75 * d^2.5, to: 3 * d^2.5, points: 3}}

  gap_steps:
    caption: What more steps buy power iteration, on lazy tensors of order 4.
    model: tensor_pca
    lazy: true
    k: 4
    d: 4096
    n: auto
    seeds: *24
    seeds_per_job: 24
    against: iterations
    methods:
      power_iteration: {restarts: 1, iterations: [6, 12, 25, 50, 100]}

  error_against_n:
    caption: >
      The error of the paper's estimator above the threshold. The runs are long, so that their own
      noise is small beside it. ε is beyond the proved range.
    model: [tensor_pca, single_index]
    k: [3, 4]
    d: 16
    n: {from: 4 * d^2, to: 108 * d^2, points: 4}
    seeds: &12 {from: 5000, to: 5011}
    seeds_per_job: 6
    methods:
      langevin: {tolerance: 0.0002}
      limit:
    figure: error

  time_against_d:
    caption: The time that the paper's estimator needs, well above the threshold, at ε = 0.1·d.
    model: [tensor_pca, single_index]
    k: [3, 4]
    d: 16
    n: 100 * d^2
    seeds: *12
    seeds_per_job: 6
    methods:
      langevin:
        - {k: 3, d: [16, 24, 40, 64, 96], eps: 0.1 * d, T: d, batch_size: auto, estimators: average}
        - {k: 4, d: [12, 16, 24, 32, 48], eps: 0.1 * d, T: 0.06 * d^2, batch_size: auto, estimators: average}
    figure: time

  # The closed form is cheap enough for many seeds and large d.
  scaling_limit:
    caption: &limit The closed form that Algorithm 1 converges to, over wide ranges of d.
    model: single_index
    k: [2, 3, 4, 5]
    d: [16, 32, 64, 128, 256]
    n: {from: 1.5 * d, to: 24 * d, points: 9}
    seeds: &48 {from: 5000, to: 5047}
    seeds_per_job: 24
    methods:
      limit:
        - {k: 2}
        - {k: 3, n: {from: 0.4 * d^2, to: 2 * d^2, points: 5}}
        - {k: 4, d: [16, 32, 64, 128, 192], n: {from: 0.625 * d^2, to: 10 * d^2, points: 5}}
        - {k: 5, d: [8, 16, 32], n: {from: 0.15 * d^3, to: 2.4 * d^3, points: 5}}
        - {k: 5, d: [64, 128], n: {from: 0.125 * d^3, to: 0.5 * d^3, points: 3}}

  scaling_limit_tensor:
    caption: *limit
    model: tensor_pca
    k: [3, 4]
    d: [16, 32, 64, 128]
    n: {from: 0.15 * d^2, to: 0.75 * d^2, points: 5}
    seeds: *48
    seeds_per_job: 24
    methods:
      limit:
        - {k: 3}
        - {k: 4, d: [16, 32, 64, 96], n: {from: 0.09 * d^2, to: 0.45 * d^2, points: 5}}

  scaling_limit_bounded:
    caption: *limit
    model: single_index
    link: square_gaussian
    d: [16, 32, 64, 128]
    n: {from: 2.5 * d^2, to: 12.5 * d^2, points: 5}
    seeds: *48
    seeds_per_job: 24
    methods: [limit]

  thresholds_bounded:
    caption: *thresholds
    model: single_index
    link: square_gaussian
    d: [12, 16, 24, 32, 48]
    n: auto
    seeds: &8 {from: 5000, to: 5007}
    seeds_per_job: 4
    methods:
      limit:
        - &b {d: [12, 16, 24], seeds: *16, n: {from: 1.25 * d^2, to: 20 * d^2, points: 5}}
        - &b_more {d: 32, seeds: *12, n: {from: 4 * d^2, to: 16.384 * d^2, points: 4}}
        - &b_most {d: 48, n: {from: 5.5 * d^2, to: 14.08 * d^2, points: 3}}
        # Without these rungs the interval is open below.
        - {d: 48, n: {from: 2.15 * d^2, to: 3.44 * d^2, points: 2}}
      langevin: [{<<: [*b, *sampled]}, {<<: [*b_more, *sampled]}, {<<: [*b_most, *sampled]}]
      label_transform: &same [{d: [12, 16, 24], seeds: *16}, {d: 32, seeds: *12}, {d: 48}]

  tuned_tensor:
    caption: &tuned >
      Algorithm 1's average and the last iterate of its best chain, at one budget. Each has the ε
      that did best on other seeds, whether or not that keeps the iterate on the equator.
    model: tensor_pca
    k: 4
    d: [16, 24, 32]
    n: {from: 0.02 * d^2, to: 0.64 * d^2, points: 6}
    <<: &tuning {seeds: *16, tune: 8, seeds_per_job: 8}
    methods:
      langevin:
        - &on_budget
          {eps: [0.2 * d, 0.35 * d, 0.6 * d, d, 2 * d, 4 * d], budget: 2 * d^3, chains: 16, batch_size: auto, estimators: [average, best_last]}
        - {<<: *on_budget, d: 16, eps: 8 * d}

  tuned_bounded:
    caption: *tuned
    model: single_index
    link: square_gaussian
    d: [12, 16, 24]
    n: {from: 0.25 * d^2, to: 16 * d^2, points: 7}
    <<: *tuning
    methods:
      langevin:
        - {<<: *on_budget, eps: [0.75 * d, 1.5 * d, 2.5 * d, 4 * d, 8 * d, 16 * d], budget: 200 * d^4}
        # An ε that keeps to the equator needs more work than that.
        - {<<: *on_budget, eps: [0.75 * d, 1.5 * d, 2.5 * d], budget: 2000 * d^4, d: [12, 16], n: {from: d^2, to: 16 * d^2, points: 5}}

  online_tensor:
    caption: &online Online SGD at the rate that is predicted to be best, from the theory's start.
    model: tensor_pca
    k: [3, 4]
    <<: &best {d: 16, n: auto, seeds: *48, seeds_per_job: 48}
    methods:
      online_sgd: [{<<: *d3, lr: best}, {<<: *d4, lr: best}]

  online_hermite:
    caption: *online
    model: single_index
    k: [3, 4, 5]
    <<: *best
    methods:
      online_sgd:
        - {<<: *d3, lr: best}
        - {<<: *d4, lr: best}
        - {<<: *d5, lr: best}
        # The search began above the level here, which left the interval open below.
        - {<<: *d5, lr: best, d: 24, n: {from: 185364, to: 5931642, points: 6}}

  online_bounded:
    caption: *online
    model: single_index
    link: square_gaussian
    <<: *best
    d: [12, 16, 24, 32, 48]
    methods:
      online_sgd: {lr: best}

  tuned_online_single_index:
    caption: "A scan of online SGD's rate, to check `lr: best` against."
    model: single_index
    k: 4
    d: [16, 24, 32, 48, 64]
    n: {from: d^3 / 8, to: 16 * d^3, points: 8}
    <<: *tuning
    seeds: *24
    seeds_per_job: 24
    methods:
      online_sgd: {lr: [0.01/d^2, 0.03/d^2, 0.1/d^2, 0.3/d^2, 1/d^2]}

  algorithm1_h5_d100:
    caption: >
      Algorithm 1 with the paper's estimator and a sampled drift, on the h_5 data of its Figure 1.
      ε is beyond the proved range.
    model: single_index
    k: 5
    d: 100
    n: 10 * d^3
    methods:
      langevin: {eps: 0.2 * d, T: 1400, chains: 512, batch_size: auto}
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
      langevin: {tolerance: 0.05, batch_size: auto}
      limit:
    figure: cost

  algorithm1_h3_d100:
    caption: >
      The paper's estimator and the drift average on the h_3 data of Figure 1. ε is beyond the
      proved range.
    model: single_index
    k: 3
    d: 100
    n: 10 * d^2
    seeds: 5
    methods:
      langevin: {eps: 0.2 * d, T: 100}
      limit:
    figure: cost

  # The comments hold `la.theory.squared_overlap`, as it stood before these runs were made.
  large_d_h3:
    caption: &large >
      Algorithm 1 beside its prediction, where the samples and the Brownian motion both add much
      noise. ε is beyond the proved range.
    model: single_index
    k: 3
    d: [256, 512]  # predicted: 0.55 and 0.55
    n: 2 * d^2
    seeds: {from: 5000, to: 5002}
    methods:
      langevin: {eps: 0.2 * d, T: 0.1 * d, batch_size: auto, estimators: average}
    figure: trajectories

  large_d_tensor:
    caption: *large
    model: tensor_pca
    k: 4
    d: 96  # predicted: 0.63
    n: d^2 / 2
    seeds: {from: 5000, to: 5003}
    methods:
      langevin: {eps: 0.2 * d, T: 60, batch_size: auto, estimators: average}
    figure: trajectories

  # The step's nonlinear part only adds noise on this link, which suggests n* ∝ η²·d^(k+1). So
  # d^(k/2) samples should need η ≲ d^(−(k+2)/4).
  sgd_rate_scaling:
    caption: >
      The conjecture of section 5.2, on a link that meets the paper's assumptions: SGD at two
      scalings of its rate, beside its own limit and that of Algorithm 1.
    model: single_index
    link: square_gaussian
    d: [12, 16, 24, 32, 48, 64, 96]
    n: {from: 2 * d^2, to: 512 * d^2, points: 9}
    seeds: *12
    seeds_per_job: 6
    methods:
      sgd:
        - &slow {lr: 0.5/d^1.5, steps: 1e8, d: [12, 16, 24], seeds: {from: 5000, to: 5005}, n: {from: 1.5 * d^2, to: 9.6 * d^2, points: 3}}
        - {<<: *slow, lr: 0.3/d, n: {from: 8 * d^2, to: 216 * d^2, points: 4}}
      sgd_limit: {lr: [0.5/d^1.5, 0.3/d]}
      limit:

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

claims: {studies: [proved_range, batch_size, sgd_signal]}
