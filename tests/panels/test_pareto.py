import numpy as np
import pytest

from evodx.engine.pareto import crowding_distances, front_numbers, standings


def peeled(points):
    numbers, left, number = {}, set(range(len(points))), 0
    while left:
        front = {
            i
            for i in left
            if not any(
                (points[j] <= points[i]).all() and (points[j] < points[i]).any() for j in left
            )
        }
        numbers |= dict.fromkeys(front, number)
        left, number = left - front, number + 1
    return [numbers[i] for i in range(len(points))]


@pytest.mark.parametrize("seed", range(5))
def test_fronts_match_the_definition_with_ties(seed):
    points = np.random.default_rng(seed).integers(6, size=(25, 2)).astype(float)
    assert front_numbers(*points.T).tolist() == peeled(points)


def test_crowding_by_hand():
    distances = crowding_distances(np.array([2.0, 10, 0, 6]), np.array([3.0, 1, 5, 2]))
    assert distances.tolist() == pytest.approx([0.6 + 0.75, np.inf, np.inf, 0.8 + 0.5])


def test_survival_order_is_ends_middle_dominated_copies_diverged():
    losses = np.array([np.inf, 0.31, 0.6, 0.3, 0.5, 0.2])
    costs, genes = np.array([1.0, 2, 3, 2, 1, 3]), np.array([[0], [1], [2], [1], [3], [4]])
    standing = standings(losses, costs, genes)
    assert standing.argsort(kind="stable").tolist() == [4, 5, 3, 2, 1, 0]
    assert (standing < 1).tolist() == [False, False, False, True, True, True]
