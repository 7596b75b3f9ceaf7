"""The tests that a panel can be made of. A panel is a boolean for each test."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from evodx.arrays import Array


@dataclass(frozen=True, eq=False)
class Menu:
    test_of_column: Array  # [column]: the test that yields it
    prices: Array  # [test]
    always: Array  # bool [test]: in every panel

    @classmethod
    def of_columns(cls, n_columns: int) -> Self:
        """Each column is a test that costs 1."""
        return cls(np.arange(n_columns), np.ones(n_columns), np.zeros(n_columns, bool))

    def cost(self, panels: Array) -> Array:
        # Rounded, so that 0.1 + 0.2 is within a budget of 0.3.
        return np.asarray((panels * self.prices).sum(axis=-1).round(9))

    def columns(self, panel: Array) -> Array:
        return np.asarray(panel[self.test_of_column])

    def only(self, panel: Array) -> Self:
        renumbered = (np.cumsum(panel) - 1)[self.test_of_column[self.columns(panel)]]
        return type(self)(renumbered, self.prices[panel], self.always[panel])

    def filled(self, panel: Array, ranking: Array, budget: float) -> Array:
        """`panel` with each test of `ranking`, in turn, that the budget still allows."""
        panel = panel | self.always
        left = budget - self.cost(panel) + 1e-9
        for test in ranking[~panel[ranking]]:
            if self.prices[test] <= left:
                panel[test], left = True, left - self.prices[test]
        return panel
