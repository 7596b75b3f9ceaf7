"""The risk at which a patient is called positive. It is chosen on training rows alone."""

import math
from dataclasses import dataclass

import numpy as np

from evodx.arrays import Array
from evodx.errors import InputError


@dataclass(frozen=True)
class ThresholdRule:
    """At most one of these. With none, the threshold is the average risk.

    For calibrated risks that maximises sensitivity plus specificity, at any prevalence, without
    the noise of searching for that maximum.
    """

    threshold: float | None = None
    sensitivity: float | None = None
    cost_ratio: float | None = None  # a missed case is as bad as this many false alarms

    def __post_init__(self) -> None:
        if len(self.given) > 1:
            raise InputError(f"{' and '.join(self.given)} each set the threshold. Give only one.")
        check_share("threshold", self.threshold)
        check_share("sensitivity", self.sensitivity)
        if self.cost_ratio is not None and not 0 < self.cost_ratio < math.inf:
            raise InputError(f"The cost ratio must be above 0, not {self.cost_ratio:g}.")

    @property
    def given(self) -> list[str]:
        asked = (name for name, value in vars(self).items() if value is not None)
        return [f"--{name.replace('_', '-')}" for name in asked]

    def choose(self, average_risk: float, case_risks: Array | None = None) -> float:
        """`case_risks` are the training cases' out-of-fold risks, needed for a sensitivity."""
        if self.sensitivity is not None and case_risks is not None:
            # A new case falls below the k-th lowest of n with probability k / (n + 1).
            rank = math.floor((1 - self.sensitivity) * (len(case_risks) + 1) + 1e-9)
            return float(np.sort(case_risks)[np.clip(rank, 1, len(case_risks)) - 1])
        if self.cost_ratio is not None:
            return 1 / (1 + self.cost_ratio)
        return average_risk if self.threshold is None else self.threshold

    def __str__(self) -> str:
        if self.sensitivity is not None:
            return f"chosen on the training rows to aim at {100 * self.sensitivity:g}% sensitivity"
        if self.cost_ratio is not None:
            return f"set so that a missed case counts as {self.cost_ratio:g} false alarms"
        return "the average risk" if self.threshold is None else "fixed in advance"


def check_share(name: str, value: float | None) -> None:
    if value is not None and not 0 < value < 1:
        raise InputError(f"The {name} must lie between 0 and 1 (0.9 for 90%), not {value:g}.")
