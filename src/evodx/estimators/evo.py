"""The default method: an evolved, calibrated ensemble with nothing to tune."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from evodx.estimators.base import Classifier, Model, Regressor
from evodx.estimators.evolved import RunSettings
from evodx.estimators.parameters import CLASS_WEIGHTS, FLAG, parameter, whole


@dataclass(repr=False, eq=False)
class _Evo(RunSettings, Model):
    population_size: int = parameter(8, whole(1))
    n_generations: int | None = parameter(None, whole(1))
    evolve: bool = parameter(True, FLAG)

    _saved_attributes: ClassVar[tuple[str, ...]] = ("history_", "genes_")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Rows with the same value in `groups` are one patient, and stay in one inner fold."""
        # These load Numba, which predicting never needs.
        from evodx.estimators.evo_plan import plans
        from evodx.estimators.evo_problem import make_problem, patient_codes
        from evodx.estimators.evo_search import search

        data = self._training_data(X, y, sample_weight)
        patients = patient_codes(groups, data.kept)
        deadline, rng, n_threads = self._deadline(), self._rng(), self._n_threads()
        n_classes = len(getattr(self, "classes_", ()))
        problem = make_problem(data, n_classes, patients, self.missing_flags, rng, n_threads)
        linear, networks = (
            replace(
                plan,
                population=int(self.population_size),
                generations=int(self.n_generations or plan.generations),
                evolve=self.evolve,
            )
            for plan in plans(problem)
        )
        found = search(problem, (linear, networks), rng, n_threads, deadline, self.callback)
        self.predictor_, self.history_, self.genes_ = found.predictor, found.history, found.genes
        self.tuning_predictions_ = np.full((len(data.kept), found.out_of_fold.shape[1]), np.nan)
        self.tuning_predictions_[np.flatnonzero(data.kept)[problem.scored]] = found.out_of_fold
        return self


@dataclass(repr=False, eq=False)
class EvoClassifier(_Evo, Classifier):
    """Calibrated class probabilities from an array, or a DataFrame with text and blanks.

    Evolves weights, regularisation and width on out-of-fold log loss, with back-propagation as
    local search. After `fit`, `history_` has the course of evolution and `genes_` the best
    individuals' settings. docs/api.md lists every parameter.
    """

    class_weight: str | dict[Any, float] | None = parameter(None, CLASS_WEIGHTS)


@dataclass(repr=False, eq=False)
class EvoRegressor(_Evo, Regressor):
    """`EvoClassifier` for a continuous outcome, on out-of-fold squared error."""
