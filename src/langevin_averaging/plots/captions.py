"""How to read each kind of figure."""

KINDS = {
    "grid": (
        "Overlap with θ* at the end of each run, as a median over seeds. A filled marker is the "
        "estimate, and a hollow one the same run's last iterate. The grey band is the equator."
    ),
    "trajectories": (
        "Dark curves are the overlap of the time average, and light ones that of the iterate. The "
        "grey band is the equator. With several seeds, dark curves are medians."
    ),
    "parity": (
        "(a) The first-order estimator, the normalised time average. (b) The top eigenvector of "
        "the averaged second moment (solid) and the iterate (dotted). The grey band is the equator."
    ),
    "scaling": (
        "From left to right: mean overlap² against n for the first method; the same curves on n "
        "over its fitted power of d; the threshold n*, where the mean crosses ½, with 95% "
        "intervals and the theory's slopes; and all methods on the same data at one d."
    ),
    "index": (
        "The label against the estimated index, on the rows that the first seed held out. p is "
        "that of a permutation test for any dependence between the two."
    ),
    "cost": "Overlap against the number of drift evaluations, as a median over seeds.",
    "map": (
        "Above: median overlap of the paper's estimator over ε and T. Below: the time, summed over "
        "chains, that it needs for overlap 0.8, beside the theorem's requirement."
    ),
    "rates": "Overlap of the averaged estimator against the learning rate, as a median over seeds.",
}
