"""The kernels' multiply-adds per second, as a share of what one core can do."""

import timeit

import numba
import numpy as np
from protocol import print_table

from evodx.engine.kernels import N_RULES, RATE, Schedule
from evodx.engine.lanes import LANES, load, store
from evodx.engine.layout import Layout
from evodx.engine.passes import Rows
from evodx.engine.trainer import Trainer


@numba.njit
def independent_chains(vectors, count):
    """Ten multiply-adds per turn that wait for nothing but themselves: the core's peak."""
    x = load(vectors, 10)
    a, b, c, d, e = (
        load(vectors, 0),
        load(vectors, 1),
        load(vectors, 2),
        load(vectors, 3),
        load(vectors, 4),
    )
    f, g, h, i, j = (
        load(vectors, 5),
        load(vectors, 6),
        load(vectors, 7),
        load(vectors, 8),
        load(vectors, 9),
    )
    for _ in range(count):
        a, b, c, d, e = a * x + x, b * x + x, c * x + x, d * x + x, e * x + x
        f, g, h, i, j = f * x + x, g * x + x, h * x + x, i * x + x, j * x + x
    store(vectors, 0, a + b + c + d + e + f + g + h + i + j)


def fastest(function):
    return min(timeit.repeat(function, number=1, repeat=9))


def training_rate(layout, schedule):
    """Counts the products of the forward and backward passes, not those of the update."""
    rng = np.random.default_rng(0)
    table = rng.random((2048, layout.n_features), np.float32)
    ones, no_folds = np.ones(2048, np.float32), np.full(2048, -1, np.int32)
    rows = Rows(table, np.empty((2048, 0), np.int32), table[:, :1].round(), ones, no_folds)
    weights = rng.uniform(-0.3, 0.3, (LANES, layout.n_weights, 1))
    rules = np.zeros((LANES, layout.n_rows, N_RULES))
    rules[..., RATE] = 0.01
    with Trainer(layout, rows, scored=np.arange(1)) as trainer:
        seconds = fastest(lambda: trainer.run(weights, rules, schedule, 0))
    visits = LANES * schedule.steps * schedule.batch_size
    return visits * (2 * layout.n_weights + sum(layout.hidden)) / seconds, seconds / visits


def main():
    vectors = np.full((11, LANES), 0.5, np.float32)
    peak = 10 * LANES * 10**7 / fastest(lambda: independent_chains(vectors, 10**7))
    default = {"n_outputs": 1, "activation": "relu", "objective": "sigmoid_log", "skip": True}
    cases = {
        "9-9-1, a row at a time (the papers)": (Layout(9, (9,), 1), Schedule(50_000, momentum=0.1)),
        "60-16-1, Adam, 32 rows (a clinical table)": (
            Layout(60, (16,), **default),
            Schedule(1000, 32, True, 0.9),
        ),
        "240-32-1, Adam, 128 rows (a long table)": (
            Layout(240, (32,), **default),
            Schedule(100, 128, True, 0.9),
        ),
    }
    rows = []
    for name, case in cases.items():
        rate, seconds = training_rate(*case)
        rows.append([name, f"{seconds * 1e9:.0f}", f"{rate / 1e9:.0f}", f"{rate / peak:.0%}"])
    print_table(
        [
            "Network",
            "ns per row per network",
            "G multiply-adds/s",
            f"Share of {peak / 1e9:.0f} G/s",
        ],
        rows,
    )


if __name__ == "__main__":
    main()
