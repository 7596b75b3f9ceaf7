import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from evodx.engine import operators
from evodx.engine.operators import CROSSOVERS, MUTATIONS, SELECTIONS


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def shares(selection, losses, rng):
    return np.bincount(selection(np.array(losses), 20_000, rng), minlength=len(losses)) / 20_000


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("roulette", 101 / 102),
        ("stochastic_universal", 101 / 102),
        ("rank", 2 / 3),
        ("tournament", 3 / 4),
        ("truncation", 1),
    ],
)
def test_the_lower_loss_is_picked_more_often(name, expected, rng):
    assert shares(SELECTIONS[name], [0.1, 10], rng)[0] == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("loss", [0.0, 0.3, -0.9])
@pytest.mark.parametrize("name", SELECTIONS)
def test_clones_are_picked_evenly(name, loss, rng):
    assert_allclose(shares(SELECTIONS[name], [loss] * 5, rng), 0.2, atol=0.015)


@pytest.mark.parametrize("name", SELECTIONS)
def test_negative_losses_keep_their_order(name, rng):
    picked = shares(SELECTIONS[name], [-0.5, -0.9, -0.7], rng)
    assert picked[1] > picked[0] < picked[2]


@pytest.mark.parametrize("name", CROSSOVERS)
def test_children_share_out_their_parents(name, rng):
    mothers, fathers = rng.normal(size=(2, 50, 20))
    first, second = CROSSOVERS[name](mothers, fathers, rng)
    assert_allclose(first + second, mothers + fathers, atol=1e-6)
    assert (first != mothers).any() and (first != fathers).any()


def test_blend_draws_a_share_for_each_gene(rng):
    first, _ = operators.blend(np.zeros((1, 1000)), np.ones((1, 1000)), rng)
    assert_allclose(np.quantile(first, [0, 0.25, 0.75, 1]), [0, 0.25, 0.75, 1], atol=0.04)


@pytest.mark.parametrize(("name", "cuts"), [("one_point", {1}), ("two_point", {0, 2})])
def test_point_crossovers_cut_that_often(name, cuts, rng):
    first, _ = CROSSOVERS[name](np.zeros((200, 9)), np.ones((200, 9)), rng)
    assert set(np.count_nonzero(np.diff(first), axis=1)) == cuts


@pytest.mark.parametrize("name", MUTATIONS)
def test_mutation_keeps_to_its_rate_and_bound(name, rng):
    parents = np.full((100, 100), 0.95, np.float32)
    children = MUTATIONS[name](parents, rng, rate=0.2, scale=0.5, bound=1.0)
    assert np.mean(children != parents) == pytest.approx(0.2, abs=0.02)
    assert np.abs(children).max() <= 1
    assert_array_equal(parents, np.float32(0.95))


def test_gaussian_mutation_without_a_bound(rng):
    children = operators.gaussian(np.full((100, 100), 5.0), rng, rate=1, scale=0.3, bound=None)
    assert_allclose([children.mean(), children.std()], [5, 0.3], atol=0.01)
