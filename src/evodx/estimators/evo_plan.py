"""What the default method evolves, and how much work a table gets. docs/how-it-works.md explains it."""

from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from evodx.estimators.evo_problem import Problem

# Each gene's range, searched on a logarithmic scale.
Genes: TypeAlias = dict[str, tuple[float, float]]

LINEAR_GENES: Genes = {
    "rate": (0.03, 0.2),
    "prior": (0.12, 10),  # the deviation expected of a linear weight
    "sparsity": (0.015, 1.2),  # a linear weight less significant than this z-score goes to zero
    # How much each kind of feature may count, beside a straight one:
    "logarithms": (0.2, 2),
    "ramps": (0.12, 3),
    "cuts": (0.3, 6),
    "binaries": (0.7, 2.5),
}
NETWORK_GENES: Genes = {
    "rate": (0.007, 0.08),
    "prior": (0.15, 4),
    "sparsity": (0.03, 1),
    "logarithms": (0.5, 2),
    "ramps": (0.1, 2),
    "cuts": (0.8, 6),
    "binaries": (0.7, 2.5),
    "decay": (0.06, 10),  # of the hidden layer's weights
    "hidden_sparsity": (0.003, 0.3),
    "width": (0.3, 1.5),  # the share of the hidden units in use; above 1 is all
}


@dataclass(frozen=True)
class Plan:
    genes: Genes
    n_hidden: int
    generations: int
    batch_size: int
    steps: int  # of local search in a generation
    population: int = 8
    evolve: bool = True  # if not, the first individuals are simply trained on


def _sized(plan: Plan, n_rows: int, epochs: int, most_steps: float) -> Plan:
    steps_per_epoch = max(6, -(-n_rows // plan.batch_size))
    steps = np.clip(epochs * steps_per_epoch, 24, most_steps)
    return replace(plan, batch_size=-(-n_rows // steps_per_epoch), steps=int(steps))


def plans(problem: Problem) -> tuple[Plan, Plan]:
    """For the linear models and for the networks. Work grows more slowly than a long table."""
    n_rows = len(problem.rows.weights)
    growth = max(1.0, n_rows / 4000) ** (1 / 3)
    n_hidden = 32 if n_rows > 20_000 else 16
    linear = Plan(LINEAR_GENES, 0, 5, int(64 * growth), 0)
    networks = Plan(NETWORK_GENES, n_hidden, 6, int(32 * growth), 0)
    return _sized(linear, n_rows, 4, 150), _sized(networks, n_rows, 3, 200 * growth)
