"""What the runs of the local-search study say. Every verdict rests on the random splits."""

import pandas as pd

from evodx.studies.comparing import Claim, accuracy_claim, accuracy_sentence, by_method, difference
from evodx.studies.local_search import SWEEPS

# Table 1, in percent: validation accuracy, test accuracy and its standard deviation.
PUBLISHED = {"hybrid": (97.500, 99.579, 0.314), "backprop": (96.217, 97.202, 0.584)}
PUBLISHED_GAIN = PUBLISHED["hybrid"][1] - PUBLISHED["backprop"][1]

# For each sweep: the claim, and the better and the worse of two values by that claim.
_TRENDS = {
    "backprop-rate": (
        "Back-propagation errs less at a learning rate of 0.1 than of 1 (Figure 5)",
        0.1,
        1,
    ),
    "generations": ("100 generations err less than 1 (Figure 6a)", 100, 1),
    "training-size": ("All the training rows err less than a tenth of them (Figure 6b)", 1, 0.1),
    "population": ("20 individuals err less than 2 (Figure 6c)", 20, 2),
    "hybrid-rate": ("The hybrid errs less at a learning rate of 0.1 than of 1 (Figure 7a)", 0.1, 1),
    "local-epochs": ("20 local epochs err less than 1 (Figure 7b)", 20, 1),
}


def swept(runs: pd.DataFrame, experiment: str) -> dict[float, pd.DataFrame]:
    """A sweep's runs, by the value tried."""
    rows = runs[runs["experiment"] == experiment]
    return dict(iter(rows.groupby(SWEEPS[experiment].varied)))


def answers(runs: pd.DataFrame, is_wisconsin: bool) -> list[str]:
    methods = by_method(runs)
    hybrid, backprop = methods["hybrid-tuned"], methods["backprop-tuned"]
    found = [
        accuracy_sentence("The hybrid", hybrid, "back-propagation", backprop),
        accuracy_sentence("The hybrid", hybrid, "logistic regression", methods["logistic"]),
        _how_much_local_search(runs),
        f"With the paper's clipped mutation an offspring beat the elite in "
        f"{methods['hybrid']['offspring_won'].mean():.1%} of generations, and without clipping in "
        f"{methods['hybrid-unclipped']['offspring_won'].mean():.1%}. In the others, only "
        "back-propagation moved the best network.",
    ]
    if is_wisconsin:
        gain = difference(hybrid, backprop, "test_accuracy")
        inside = 100 * gain.low <= PUBLISHED_GAIN <= 100 * gain.high
        found[0] += (
            f" The published {PUBLISHED_GAIN:+.2f} is {'inside' if inside else 'outside'} that interval."
        )
        in_order = by_method(runs, "file-order")
        found.insert(
            1,
            f"The paper's {PUBLISHED['hybrid'][1]}% came from one split. Tested on the file's last "
            f"163 rows, the hybrid scores {in_order['hybrid-tuned']['test_accuracy'].mean():.1%}, "
            f"back-propagation {in_order['backprop-tuned']['test_accuracy'].mean():.1%} and "
            f"logistic regression {in_order['logistic']['test_accuracy'].mean():.1%}.",
        )
    return found


def _how_much_local_search(runs: pd.DataFrame) -> str:
    mixes = swept(runs, "fixed-passes")
    errors = {epochs: rows["validation_error"].mean() for epochs, rows in mixes.items()}
    best = min(errors, key=lambda epochs: errors[epochs])
    worse = [
        f"{epochs:g}"
        for epochs, rows in mixes.items()
        if difference(rows, mixes[best], "validation_error").low > 0
    ]
    others = (
        f"Clearly worse: {', '.join(worse)}." if worse else "No other amount was clearly worse."
    )
    return (
        f"Of 0 to 150 local epochs a generation, at equal passes, {best:g} gave the lowest "
        f"validation error. {others}"
    )


def claims(runs: pd.DataFrame) -> list[Claim]:
    methods, mixes = by_method(runs), swept(runs, "fixed-passes")
    found = [
        accuracy_claim(f"The hybrid is more accurate than {rival}", methods[first], methods[second])
        for first, second, rival in [
            ("hybrid-tuned", "backprop-tuned", "back-propagation (Table 1)"),
            ("hybrid", "ga", "the genetic algorithm alone, at equal passes"),
            ("hybrid", "multi-start", "multi-start back-propagation, at equal passes"),
        ]
    ]
    for experiment, (statement, better, worse) in _TRENDS.items():
        sweep = swept(runs, experiment)
        found.append(_error_claim(statement, sweep[better], sweep[worse]))
    for epochs, rival in [(0, "evolution alone"), (150, "local search alone")]:
        statement = f"The paper's mix errs less than {rival} (Figure 9)"
        found.append(_error_claim(statement, mixes[3], mixes[epochs]))
    return found


def _error_claim(statement: str, first: pd.DataFrame, second: pd.DataFrame) -> Claim:
    test, train = (difference(first, second, f"{part}_error") for part in ("test", "train"))
    return Claim(statement, test.verdict(), f"Test error {test}; training error {train.mean:+z.4f}")
