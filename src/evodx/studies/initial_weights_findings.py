"""What the runs of the initial-weights study say."""

import numpy as np
import pandas as pd

from evodx.arrays import Array
from evodx.studies.comparing import (
    Claim,
    accuracy_claim,
    accuracy_sentence,
    by_method,
    difference,
    guessing_warnings,
)
from evodx.studies.initial_weights import FULL_METHOD


def answers(runs: pd.DataFrame) -> list[str]:
    methods = by_method(runs)
    plain, chosen, full = methods["backprop"], methods["ga-weights"], methods[FULL_METHOD]
    saving = difference(chosen, plain, "epochs")
    pace = saving.wording("faster", "slower", "not clearly faster or slower")
    speed = (
        f"It was {pace}: {chosen['epochs'].mean():.1f} epochs against "
        f"{plain['epochs'].mean():.1f}, a difference of {saving}. That leaves out the search, "
        f"which scored {chosen['search_passes'].mean():,.0f} networks."
    )
    if not (plain["converged"].any() or chosen["converged"].any()):
        speed = "Training never reached the target error, from random or from GA-chosen weights."
    return [
        *guessing_warnings("The paper's whole recipe", full),
        accuracy_sentence(
            "Training from GA-chosen weights", chosen, "training from random weights", plain
        ),
        speed,
        f"Of {plain['inputs'].max()} inputs, signal-to-noise selection kept "
        f"{full['inputs'].mean():.1f} on average and the genetic algorithm "
        f"{methods['ga-inputs']['inputs'].mean():.1f}.",
        accuracy_sentence(
            "The paper's whole recipe (selected inputs, GA-chosen weights)",
            full,
            "logistic regression",
            methods["logistic"],
        ),
    ]


def claims(runs: pd.DataFrame) -> list[Claim]:
    methods = by_method(runs)
    plain, chosen = methods["backprop"], methods["ga-weights"]
    saving, reached = (difference(chosen, plain, column) for column in ("epochs", "converged"))
    n_fewer = np.sum(chosen["epochs"].to_numpy() < plain["epochs"].to_numpy())
    return [
        accuracy_claim("Figure 7: GA-chosen weights beat random weights", chosen, plain),
        accuracy_claim(
            "Figure 7: GA-chosen weights beat GA-selected inputs",
            chosen,
            methods["ga-inputs"],
        ),
        Claim(
            "GA-chosen weights converge in fewer epochs",
            saving.verdict(),
            f"Fewer in {n_fewer} of {len(plain)} runs; {chosen['epochs'].mean():.1f} epochs "
            f"against {plain['epochs'].mean():.1f}: {saving}",
        ),
        Claim(
            "GA-chosen weights get stuck less often",
            reached.verdict(),
            f"Of {len(plain)} runs, {chosen['converged'].sum()} reached the target error, against "
            f"{plain['converged'].sum()} from random weights",
        ),
        accuracy_claim(
            "Removing inputs by signal-to-noise makes the network more accurate",
            methods["snr-backprop"],
            plain,
        ),
    ]


def mean_of(rows: pd.DataFrame, column: str) -> Array:
    """The mean over runs of a column of lists."""
    return np.asarray(np.mean(rows[column].tolist(), axis=0))


def output_statistics(confusion: Array) -> dict[str, tuple[float, float, float, float]]:
    """Table 6: the mean, standard deviation, least and greatest of figures on class numbers."""
    target, output = np.argwhere(confusion).T + 1
    weights = confusion[confusion > 0]
    figures = {
        "Target": target,
        "Output": output,
        "Absolute error": abs(output - target),
        "Relative error": abs(output - target) / target,
    }
    statistics = {}
    for name, values in figures.items():
        mean = np.average(values, weights=weights)
        deviation = np.sqrt(np.average((values - mean) ** 2, weights=weights))
        statistics[name] = (mean, deviation, values.min(), values.max())
    return statistics
