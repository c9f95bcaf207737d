# 0.2.0 wrote the files beside it. They are never regenerated.
experiments:
  a:
    model: [{function: "mine:spike", size: [2]}, tensor_pca]
    k: 1
    d: 4
    n: 50
    methods:
      langevin: {eps: 0.5, T: 0.09, chains: 2, estimators: [average, "mine:mean"]}
      limit:
      guess: {function: "mine:guess"}
