"""Selection, crossover and mutation: small functions on arrays of [individual, gene].

The blend crossover and clipped Gaussian mutation are Algorithms 5 and 6 of the local-search
paper. Simulated binary crossover and polynomial mutation are Deb's.
"""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np
from numpy.random import Generator

from evodx.arrays import Array

# (losses, how many, rng) -> the chosen individuals' positions. A lower loss is better.
Selection: TypeAlias = Callable[[Array, int, Generator], Array]
# (mothers, fathers, rng) -> two children for each pair.
Crossover: TypeAlias = Callable[[Array, Array, Generator], tuple[Array, Array]]
# (children, rng) -> the mutated children.
Mutation: TypeAlias = Callable[[Array, Generator], Array]

_CROWDING = 15  # the distribution index: higher keeps children nearer their parents


def _spin(shares: Array, pointers: Array) -> Array:
    edges = shares.cumsum()
    return np.asarray(edges[:-1].searchsorted(pointers * edges[-1], side="right"))


def _roulette_shares(losses: Array) -> Array:
    """By the lead over the worst: similar losses still compete, and a scorer's may be negative."""
    leads: Array = losses.max() - losses
    return leads + (leads.max() / 100 or 1.0)


def roulette(losses: Array, count: int, rng: Generator) -> Array:
    return _spin(_roulette_shares(losses), rng.random(count))


def stochastic_universal(losses: Array, count: int, rng: Generator) -> Array:
    pointers = (rng.random() + np.arange(count)) / count
    return rng.permutation(_spin(_roulette_shares(losses), pointers))


def rank(losses: Array, count: int, rng: Generator) -> Array:
    n_better = np.searchsorted(np.sort(losses), losses)
    return _spin(len(losses) - n_better, rng.random(count))


def tournament(losses: Array, count: int, rng: Generator) -> Array:
    first, second = rng.integers(len(losses), size=(2, count))
    return np.asarray(np.where(losses[first] <= losses[second], first, second))


def truncation(losses: Array, count: int, rng: Generator) -> Array:
    """Evenly from the better half, and those that tie with it."""
    cut = np.sort(losses)[(len(losses) - 1) // 2]
    return np.asarray(rng.choice(np.flatnonzero(losses <= cut), count))


def _exchange(mothers: Array, fathers: Array, share: Array) -> tuple[Array, Array]:
    step = share * (fathers - mothers)
    return mothers + step, fathers - step


def _swap(mothers: Array, fathers: Array, swapped: Array) -> tuple[Array, Array]:
    return np.where(swapped, fathers, mothers), np.where(swapped, mothers, fathers)


def _after_cut(parents: Array, rng: Generator) -> Array:
    n_pairs, n_genes = parents.shape
    return np.asarray(
        np.arange(n_genes) >= 1 + (rng.random((n_pairs, 1)) * (n_genes - 1)).astype(int)
    )


def blend(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
    return _exchange(mothers, fathers, rng.random(mothers.shape, np.float32))


def one_point(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
    return _swap(mothers, fathers, _after_cut(mothers, rng))


def two_point(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
    return _swap(mothers, fathers, _after_cut(mothers, rng) ^ _after_cut(mothers, rng))


def uniform(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
    return _swap(mothers, fathers, rng.random(mothers.shape, np.float32) < 0.5)


def simulated_binary(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
    draw = rng.random(mothers.shape, np.float32)
    spread = np.where(draw <= 0.5, 2 * draw, 0.5 / (1 - draw)) ** (1 / (_CROWDING + 1))
    return _exchange(mothers, fathers, (1 - spread) / 2)


# A mutation changes each gene with probability `rate`, and keeps those it changes within `bound`.


def _mutate(
    children: Array, rng: Generator, rate: float, bound: float | None, change: Mutation
) -> Array:
    mutated = children.ravel().copy()
    chosen = slice(None) if rate >= 1 else (rng.random(mutated.size) < rate).nonzero()
    genes = change(mutated[chosen], rng)
    mutated[chosen] = genes if bound is None else genes.clip(-bound, bound)
    return mutated.reshape(children.shape)


def _normal(count: int, rng: Generator) -> Array:
    """Box-Muller: NumPy vectorises this, so it takes a third of the time of `standard_normal`."""
    first, second = rng.random((2, (count + 1) // 2), np.float32)
    radius, angle = np.sqrt(-2 * np.log(1 - first)), 2 * np.pi * second
    return np.concatenate([radius * np.cos(angle), radius * np.sin(angle)])[:count]


def gaussian(
    children: Array, rng: Generator, *, rate: float, scale: float, bound: float | None
) -> Array:
    def change(genes: Array, rng: Generator) -> Array:
        return np.asarray(genes + scale * _normal(len(genes), rng))

    return _mutate(children, rng, rate, bound, change)


def reset(
    children: Array, rng: Generator, *, rate: float, scale: float, bound: float | None
) -> Array:
    """A fresh value within the bound, or within 1 if there is none. `scale` has no part."""
    reach = bound or 1.0
    return _mutate(
        children, rng, rate, None, lambda genes, _: rng.uniform(-reach, reach, len(genes))
    )


def polynomial(
    children: Array, rng: Generator, *, rate: float, scale: float, bound: float | None
) -> Array:
    """Steps of up to the width of the bounds, mostly small. `scale` has no part."""

    def change(genes: Array, rng: Generator) -> Array:
        draw = rng.uniform(-1, 1, len(genes))
        step = np.sign(draw) * (1 - (1 - np.abs(draw)) ** (1 / (_CROWDING + 1)))
        return np.asarray(genes + 2 * (bound or 1.0) * step)

    return _mutate(children, rng, rate, bound, change)


SELECTIONS: dict[str, Selection] = {
    operator.__name__: operator
    for operator in (roulette, rank, tournament, truncation, stochastic_universal)
}
CROSSOVERS: dict[str, Crossover] = {
    operator.__name__: operator
    for operator in (blend, one_point, two_point, uniform, simulated_binary)
}
MUTATIONS = {operator.__name__: operator for operator in (gaussian, reset, polynomial)}
