"""NSGA-II survival (Deb and others, 2002) for two objectives, both to be minimised."""

import numpy as np

from evodx.arrays import Array


def front_numbers(losses: Array, costs: Array) -> Array:
    """0 for those whom nobody dominates, 1 for those whom only they dominate, and so on."""
    no_worse = (losses[:, None] <= losses) & (costs[:, None] <= costs)
    dominates = no_worse & ~no_worse.T
    numbers, left = np.zeros(len(losses), int), np.ones(len(losses), bool)
    while left.any():
        left &= dominates[left].any(axis=0)
        numbers += left
    return numbers


def crowding_distances(losses: Array, costs: Array) -> Array:
    """How far apart each member of one front has its two neighbours. Infinite at the ends."""
    order = np.argsort(costs, kind="stable")
    distances = np.full(len(order), np.inf)
    points = np.column_stack([losses, costs])[order]
    spans = np.maximum(np.ptp(points, axis=0), 1e-300)
    distances[order[1:-1]] = (np.abs(points[2:] - points[:-2]) / spans).sum(axis=1)
    return distances


def standings(losses: Array, costs: Array, genes: Array) -> Array:
    """Lowest survive: by front, then the least crowded. Below 1 is the first front.

    Of individuals with the same genes only the best competes, or copies would fill the population.
    """
    alive = np.argsort(losses, kind="stable")[: np.count_nonzero(np.isfinite(losses))]
    distinct = alive[np.unique(genes[alive], axis=0, return_index=True)[1]]
    standing = np.where(np.isfinite(losses), float(len(losses)), np.inf)
    numbers = front_numbers(losses[distinct], costs[distinct])
    for number in range(numbers.max() + 1):
        front = distinct[numbers == number]
        standing[front] = number + 1 / (2 + crowding_distances(losses[front], costs[front]))
    return standing
