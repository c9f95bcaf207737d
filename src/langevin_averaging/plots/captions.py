"""The kinds of figure, how to read each, and their default size. Nothing here needs Matplotlib."""

WIDTH, FONT_SIZE = 5.5, 8  # inches and points

_SEEDS = "Lines are medians over seeds, and their bands reach from the least seed to the greatest."
_MEANS = "Lines are means over seeds, and their bands one standard error."
KINDS = {
    "grid": (
        "Overlap with θ* at the end of each run, as a median over seeds. A filled marker is the "
        "estimate, and a hollow one the same run's last iterate."
    ),
    "trajectories": (
        f"The time average's overlap with θ*, and one seed's iterate in thin lines. {_SEEDS} A "
        "setting is set apart unless most of its seeds reach overlap² ½ from the equator."
    ),
    "parity": (
        "First: the first-order estimator, the normalised time average. Then: the top eigenvector "
        f"of the averaged second moment, and one seed's iterate in thin lines. {_SEEDS}"
    ),
    "scaling": (
        "The threshold n*, where the mean of overlap² over seeds reaches ½, against d, with 95% "
        "intervals. Dashed lines have the theory's slopes, and a broad one is the prediction, "
        "dotted where extreme samples make it too low."
    ),
    "overlap": f"Overlap² against n, for each method and setting. {_MEANS}",
    "collapse": f"Overlap² against n over the theory's power of d. {_MEANS}",
    "methods": f"Overlap² against n for all methods, on the same data at one d. {_MEANS}",
    "index": (
        "The label against the estimated index, on the rows that the first seed held out. p is "
        "that of a permutation test for any dependence between the two."
    ),
    "cost": f"Overlap against the number of drift evaluations. {_SEEDS}",
    "map": (
        "First: median overlap of the paper's estimator over ε and T. Then: the time, summed over "
        "chains, that it needs for overlap 0.8, beside the theorem's requirement."
    ),
    "rates": f"Overlap of the averaged estimator against the learning rate. {_SEEDS}",
}
# What a `scaling` figure comes with, in files of their own.
LADDER_VIEWS = ("overlap", "collapse", "methods")
