"""The problem sizes of a real run and of a smoke test."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Sizes:
    repeats: int = 7
    lap_seconds: float = 0.2  # the least that one timing lasts

    # The paper's size.
    d: int = 100
    n: int = 10**5
    chains: int = 64
    order_four_d: int = 32
    sampled_order_four_d: int = 64
    out_of_cache_n: int = 10**7
    sgd_steps: int = 2 * 10**6
    thin: int = 32
    most_chain_steps: int = 3 * 10**6  # where the search for overlap 0.9 gives up

    # Tensors of order 4.
    stored_tensor_d: int = 128
    lazy_tensor_d: tuple[int, ...] = (1024, 16_384, 65_536)
    lazy_sums: tuple[tuple[int, int, int], ...] = (
        (3, 4096, 2**23),
        (4, 64, 2**20),
        (4, 512, 2**18),
    )

    # A user's own problem, on the plain path.
    plain_d: int = 30
    plain_n: int = 5000
    plain_steps: int = 500

    # The machine's limits.
    matrix_side: int = 1536
    stream_bytes: int = 2**29

    # The cost plot varies one of d, n and k at a time.
    cost_centre: tuple[int, int, int] = (32, 10**4, 3)
    cost_d: tuple[int, ...] = (16, 32, 64, 128, 256)
    cost_n: tuple[int, ...] = (10**3, 10**4, 10**5, 10**6)
    cost_k: tuple[int, ...] = (1, 2, 3, 4, 5)

    growth_steps: int = 200  # of Algorithm 1, before they grow tenfold

    # A study of about a minute on one worker.
    study_d: tuple[int, ...] = (8, 12, 16, 24)
    study_seeds: int = 12
    study_steps: int = 10_000


FULL = Sizes()
SMOKE = replace(
    FULL,
    stored_tensor_d=8,
    lazy_tensor_d=(64,),
    lazy_sums=((3, 8, 2**11), (4, 8, 2**11)),
    repeats=1,
    lap_seconds=0.01,
    d=16,
    n=4000,
    order_four_d=8,
    sampled_order_four_d=16,
    out_of_cache_n=10**5,
    sgd_steps=10**5,
    thin=2,
    most_chain_steps=10**5,
    plain_d=8,
    plain_n=500,
    plain_steps=20,
    matrix_side=256,
    stream_bytes=2**24,
    cost_centre=(8, 1000, 3),
    cost_d=(8, 16),
    cost_n=(1000, 4000),
    cost_k=(2, 3, 4),
    growth_steps=20,
    study_d=(4, 6),
    study_seeds=2,
    study_steps=500,
)
