"""Wraps a user's own operators, so that a wrong result is named rather than broadcast."""

from typing import Any

import numpy as np
from numpy.random import Generator

from evodx.arrays import Array
from evodx.engine.operators import Crossover, Mutation, Selection
from evodx.errors import InputError


def _checked(result: Any, shape: tuple[int, ...], kinds: str, demand: str) -> Array:
    try:
        array = np.asarray(result)
    except ValueError:
        raise InputError(f"{demand}; got parts of unequal shapes.") from None
    if array.shape != shape or array.dtype.kind not in kinds:
        got = "None" if result is None else f"{array.dtype} of shape {array.shape}"
        raise InputError(f"{demand}; got {got}.")
    return array


def checked_selection(select: Selection) -> Selection:
    def selection(losses: Array, count: int, rng: Generator) -> Array:
        demand = f"selection must return {count} whole numbers from 0 to {len(losses) - 1}"
        chosen = _checked(select(losses, count, rng), (count,), "iu", demand)
        if chosen.min() < 0 or chosen.max() >= len(losses):
            raise InputError(f"{demand}; got {chosen.min()} to {chosen.max()}.")
        return chosen

    return selection


def checked_crossover(cross: Crossover) -> Crossover:
    def crossover(mothers: Array, fathers: Array, rng: Generator) -> tuple[Array, Array]:
        demand = f"crossover must return two arrays of numbers, each of shape {mothers.shape}"
        first, second = _checked(cross(mothers, fathers, rng), (2, *mothers.shape), "iuf", demand)
        return first, second

    return crossover


def checked_mutation(mutate: Mutation) -> Mutation:
    def mutation(children: Array, rng: Generator) -> Array:
        demand = f"mutation must return an array of numbers of shape {children.shape}"
        return _checked(mutate(children, rng), children.shape, "iuf", demand)

    return mutation
