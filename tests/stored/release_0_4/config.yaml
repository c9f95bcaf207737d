# 0.4.0 wrote the files beside it, and study.pickle by study.py. They are never regenerated.
experiments:
  lazy:
    model: tensor_pca
    lazy: true
    k: 3
    d: [4, 8]
    n: auto
    seeds: 2
    seeds_per_job: 2
    methods:
      limit:
      power_iteration: {restarts: 1, iterations: 5}
  tuned:
    model: {function: "mine:model"}
    k: 1
    d: 4
    n: {from: 2, to: 128, points: 3}
    seeds: 2
    tune: 2
    seeds_per_job: 2
    methods:
      sgd: {lr: [0.01, 0.1], budget: 200}
  budget:
    model: tensor_pca
    k: 3
    d: 4
    n: 80
    methods:
      langevin: {eps: 0.5, chains: 2, budget: 200}
      mine: {function: "mine:traced"}
