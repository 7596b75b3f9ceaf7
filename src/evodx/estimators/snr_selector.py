"""Choosing inputs as the initial-weights paper does: rank by signal to noise, then eliminate."""

from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted, validate_data

from evodx.arrays import Array
from evodx.errors import InputError
from evodx.estimators.folds import deal_folds
from evodx.estimators.papers import MemeticClassifier
from evodx.estimators.parameters import (
    JOBS,
    NOT_NEGATIVE,
    SEED,
    Allowed,
    check_parameters,
    parameter,
    whole,
)
from evodx.parallel import run_tasks
from evodx.tables.fit_encoding import fit_encoding
from evodx.tables.signal_to_noise import signal_to_noise

_CLASSIFIER = Allowed("a classifier with predict_proba", lambda x: hasattr(x, "predict_proba"))
# With more inputs than this, the weakest quarter goes at each step, by ranking alone.
_ONE_BY_ONE = 40


@dataclass(repr=False, eq=False)
class SNRSelector(SelectorMixin, BaseEstimator):
    """Backward elimination of inputs, guided by their signal-to-noise ratios.

    Each step tries the `n_candidates` inputs of lowest ratio, and removes the one whose absence
    leaves `estimator` the lowest squared error over `cv` folds of the rows given to `fit`. It ends
    at `n_features_to_select`; if that is None it goes on to the last input, then keeps the smallest
    set whose error is within the share `tol` of the lowest. The default `estimator` is the paper's
    network, trained briefly.

    Fitted, per column: `snr_`, `importances_` (its percentage of the total ratio), `support_`, and
    `ranking_` (1 if kept, higher the earlier it went). `errors_` maps each number of inputs tried
    to its error; these chose the inputs, so they are no estimate of performance.
    """

    estimator: Any = parameter(None, _CLASSIFIER, positional=True)
    n_features_to_select: int | None = parameter(None, whole(1))
    n_candidates: int = parameter(3, whole(1))
    tol: float = parameter(0.05, NOT_NEGATIVE)
    cv: int = parameter(3, whole(2))
    random_state: Any = parameter(None, SEED)
    n_jobs: int | None = parameter(None, JOBS)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Rows with the same value of `groups`, a patient's, stay in one fold."""
        check_parameters(self)
        validate_data(self, X, y, skip_check_array=True)
        # The default network also checks the table and the labels, whatever the estimator.
        network = MemeticClassifier(
            (11,),
            population_size=1,
            n_generations=1,
            local_epochs=15,
            loss="log_loss",
            learning_rate=0.05,
            random_state=self.random_state,
        )
        table, labels, _, _ = network._training_data(X, y, None)
        check_consistent_length(labels, groups)
        self.n_features_in_ = table.shape[1]
        if (self.n_features_to_select or 1) > self.n_features_in_:
            raise InputError(f"n_features_to_select is more than n_features={self.n_features_in_}.")

        encoding, numbers = fit_encoding(table)
        categorical = np.array([column.levels is not None for column in encoding.columns])
        self.snr_ = signal_to_noise(numbers, labels, categorical=categorical)
        self.importances_ = 100 * self.snr_ / (self.snr_.sum() or 1.0)

        rng = network._rng()
        folds = deal_folds(labels, None if groups is None else np.asarray(groups), self.cv, rng)
        # One seed for every candidate, so that they differ by their inputs and little else.
        estimator = clone(network if self.estimator is None else self.estimator)
        if self.estimator is None or estimator.get_params().get("random_state", 0) is None:
            estimator.set_params(random_state=int(rng.integers(2**31)))
        steps = self._eliminate(partial(_error, estimator, table, labels, folds))

        self.errors_ = {len(inputs): error for inputs, error in steps}
        if self.n_features_to_select is None:
            good_enough = (1 + self.tol) * min(self.errors_.values())
            while steps[-1][1] > good_enough:
                steps.pop()
        survived = np.bincount(np.concatenate([inputs for inputs, _ in steps]))
        self.ranking_ = 1 + len(steps) - survived
        self.support_ = self.ranking_ == 1
        return self

    def _eliminate(self, error: Any) -> list[tuple[Array, float]]:
        """Each step's inputs, weakest first, and their error."""
        inputs, fewest = np.argsort(self.snr_, kind="stable"), self.n_features_to_select or 1
        steps = [(inputs, error(inputs))]
        while len(inputs) > fewest:
            if len(inputs) > _ONE_BY_ONE:
                candidates = [inputs[-max(fewest, _ONE_BY_ONE, 3 * len(inputs) // 4) :]]
            else:
                candidates = [
                    np.delete(inputs, n) for n in range(min(self.n_candidates, len(inputs)))
                ]
            errors = run_tasks(error, candidates, n_jobs=self.n_jobs)
            inputs = candidates[int(np.argmin(errors))]
            steps.append((inputs, min(errors)))
        return steps

    def _get_support_mask(self) -> Array:
        check_is_fitted(self, "support_")
        return np.asarray(self.support_)

    def transform(self, X: Any) -> Any:
        """The kept columns. A DataFrame stays one, so that its categories keep their type."""
        if not isinstance(X, pd.DataFrame):
            return super().transform(X)
        support = self.get_support()
        validate_data(self, X, reset=False, skip_check_array=True)
        return X.loc[:, support]


def _error(estimator: Any, table: Any, labels: Array, folds: Array, inputs: Array) -> float:
    """The mean squared error of out-of-fold probabilities."""
    table = table.take(np.sort(inputs), axis=1)
    residuals = np.eye(labels.max() + 1)[labels]
    for fold in np.unique(folds):
        held = folds == fold
        classes = np.unique(labels[~held])
        probabilities = 1.0  # all that a fold of one class can learn
        if len(classes) > 1:
            model = clone(estimator).fit(table[~held], labels[~held])
            probabilities = model.predict_proba(table[held])
        residuals[np.ix_(held, classes)] -= probabilities
    return float((residuals**2).mean())
