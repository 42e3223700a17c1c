import numpy as np
import pytest

from udpipe_swap.packs.rounded_change import Curvature, rounded


def gram(random, size):
    """A few directions matter most."""
    directions = random.normal(size=(size, size)) * 0.8 ** np.arange(size)
    return directions @ directions.T


@pytest.mark.parametrize("shape", [(40, 70), (70, 40), (1, 50)])
def test_its_errors_cost_less_than_those_of_plain_rounding(shape):
    random = np.random.default_rng(0)
    change, curvature = random.normal(size=shape), Curvature(*(gram(random, n) for n in shape))
    found = rounded(change, curvature, curvature.rows.trace() / change.size / 4)

    def cost(matrix):
        error = matrix - change
        return (curvature.rows @ error @ curvature.columns * error).sum()

    assert cost(found.matrix()) < cost(np.rint(change / found.steps) * found.steps) / 3
    assert np.abs(found.matrix() - change).mean() < found.steps.mean() / 2


def test_a_matrix_that_no_gradient_reaches_is_left_as_it_was():
    found = rounded(np.ones((3, 5)), Curvature(np.zeros((3, 3)), np.zeros((5, 5))), 1e-6)
    assert not found.matrix().any() and not len(found.moves)
