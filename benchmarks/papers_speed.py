"""The papers' methods against JAX and PyGAD, on 300 breast-cancer rows, after compilation."""

import timeit
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pygad
from export import load
from protocol import print_table

from evodx import GeneticInitClassifier, MemeticClassifier

inputs, labels = load("wbc")
complete = inputs.notna().all(axis=1)
X = (inputs[complete].to_numpy(float)[:300] - 1) / 9
y = (labels[complete] == "malignant").to_numpy(float)[:300]


@jax.jit
def jax_backpropagation(weights, rows, targets):
    """150 epochs of per-row updates with momentum, the population on the last axis."""

    def step(carry, row):
        (w1, b1, w2, b2), velocities = carry
        x, target = row
        hidden = jax.nn.sigmoid((x[:, None, None] * w1).sum(0) + b1)
        output = jax.nn.sigmoid((hidden * w2).sum(0) + b2)
        delta = (output - target) * output * (1 - output)
        below = delta * w2 * hidden * (1 - hidden)
        slopes = (x[:, None, None] * below, below, delta * hidden, delta)
        velocities = tuple(0.1 * v - 0.2 * g for v, g in zip(velocities, slopes, strict=True))
        return (tuple(map(jnp.add, carry[0], velocities)), velocities), None

    def epoch(carry, _):
        return jax.lax.scan(step, carry, (rows, targets))[0], None

    return jax.lax.scan(epoch, (weights, tuple(map(jnp.zeros_like, weights))), length=150)[0][0]


def with_jax(size):
    rng = np.random.default_rng(0)
    shapes = [(9, 9, size), (9, size), (9, size), (size,)]
    weights = tuple(jnp.asarray(rng.uniform(-1, 1, shape), jnp.float32) for shape in shapes)
    jax.block_until_ready(jax_backpropagation(weights, jnp.asarray(X), jnp.asarray(y)))


def with_pygad():
    def fitness(_, genes, __):
        hidden = 1 / (1 + np.exp(-(X @ genes[:99].reshape(9, 11) + genes[99:110])))
        output = 1 / (1 + np.exp(-(hidden @ genes[110:121] + genes[121])))
        return 1 / np.mean((output - y) ** 2)

    pygad.GA(
        num_generations=20, sol_per_pop=50, num_parents_mating=25, keep_elitism=25,
        num_genes=122, init_range_low=-1, init_range_high=1, fitness_func=fitness,
        parent_selection_type="rws", crossover_probability=0.7, mutation_probability=0.033,
        mutation_by_replacement=True, random_seed=0, suppress_warnings=True,
    ).run()  # fmt: skip


def seconds(function, repeats):
    function()
    return float(np.median(timeit.repeat(function, number=1, repeat=repeats)))


def main():
    run = {"random_state": 0, "n_jobs": 2}
    large = MemeticClassifier(population_size=550, **run)
    cases = [
        ("Memetic, 11 individuals", MemeticClassifier(**run), "JAX", partial(with_jax, 11)),
        ("Memetic, 550 individuals", large, "JAX", partial(with_jax, 550)),
        ("GA of 50 by 20", GeneticInitClassifier(max_epochs=0, **run), "PyGAD", with_pygad),
    ]
    rows = []
    for name, model, peer, run_peer in cases:
        ours, theirs = seconds(partial(model.fit, X, y), 11), seconds(run_peer, 5)
        times = f"{ours * 1e3:.1f} ms", peer, f"{theirs * 1e3:.0f} ms"
        rows.append((name, *times, f"{theirs / ours:.1f}x"))
    print_table(["Whole `fit`", "evodx", "Peer", "Its time", "Ratio"], rows)


if __name__ == "__main__":
    main()
