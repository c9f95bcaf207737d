"""The stars that set real runs of Algorithm 1 beside the curves at large d."""

from langevin_averaging.plots import looks

_ROWS = "experiment.str.startswith('thresholds_') and method == 'langevin'"


def draw(axes, thresholds, case):
    rows = thresholds[thresholds["case"] == case].query(_ROWS).query("estimator == 'average'")
    look = {"color": looks.of_method("langevin")[0], "mec": "white", "mew": 0.3, "ms": 8}
    axes.plot(rows["d"], rows["n_star"], "*", label="Algorithm 1, real runs", zorder=3, **look)
