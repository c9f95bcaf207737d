"""The paper's claims, each with a prediction, a measurement and a verdict.

The paper is Wei, Damian and Lee (ICLR 2026, arXiv 2603.06028). Each name in `STUDIES` is a module
with `measure(seed, effort)`, which returns a DataFrame, and `judge(frame)`, which returns verdicts.
Its value is the caption of the study's figure.
"""

STUDIES: dict[str, str] = {
    "theorem2": (
        "Theorem 2 (odd k): the time average of the iterate against its predicted limit, in "
        "direction as T grows and in size as ε falls. Only the circled single chains lie within "
        "the proved range of ε and T."
    ),
    "theorem3": (
        "Theorem 3 (even k): the second moment's excess over I/d against its predicted limit, in "
        "direction as T grows and in size as ε falls. The first-order estimator stays at chance. "
        "Only the circled single chains lie within the proved range of ε and T."
    ),
    "coupling": (
        "Lemma 4: the largest distance between the iterate and a Brownian motion driven by the "
        "same noise, against ε and against time."
    ),
    "ergodic": (
        "Lemmas 9 to 11: the error of time averages along a Brownian motion on the sphere, "
        "against T and as a fraction of the stated bounds."
    ),
    "gibbs": (
        "The iterate's overlap with θ* follows the Gibbs law. It stays on the equator while the "
        "time average recovers θ*."
    ),
    "sgd_conjecture": (
        "The conjecture of section 5.2: SGD at rate η against Algorithm 1 at the matching ε and "
        "time. The paper's literal ε = 1/η assumes gradient noise of variance v = 1."
    ),
    "step_size": (
        "The integrator's bias against its step, on two laws with exact answers. The default step "
        "is circled, and crosses mark the runs that draw a StepSizeWarning."
    ),
}
