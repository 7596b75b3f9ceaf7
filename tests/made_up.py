"""Made-up tables for the estimators' tests."""

import numpy as np


def graded_signs(n_rows):
    """Six signs graded 1 to 10, higher in the ill: the kind of table the papers' settings suit."""
    rng = np.random.default_rng(0)
    ill = rng.integers(2, size=n_rows)
    return rng.normal(3 + 4 * ill[:, None], 3, (n_rows, 6)).clip(1, 10).round(), ill
