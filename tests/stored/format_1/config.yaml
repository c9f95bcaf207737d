# Wrote the files beside it. They are never regenerated: later releases must open them as they are.
experiments:
  runs:
    model: single_index
    k: 3
    d: 4
    n: 40
    methods:
      langevin: {eps: 0.5, T: 0.15, chains: 2}
      sgd: {lr: 0.01, steps: 6}
  ladder:
    model: tensor_pca
    k: 3
    d: [4, 8]
    n: {from: 1, to: 10 * d^2, points: 3}
    methods: limit
storage: {data_mb: 0.001}
