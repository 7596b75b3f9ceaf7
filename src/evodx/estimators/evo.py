"""The default method: an evolved, calibrated ensemble with nothing to tune. See docs/how-it-works.md."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from evodx.estimators.base import Classifier, Model, Regressor
from evodx.estimators.evolved import RunSettings, class_targets
from evodx.estimators.parameters import CLASS_WEIGHTS, parameter
from evodx.estimators.predictor import apply_link
from evodx.tables.fit_encoding import fit_encoding


@dataclass(repr=False, eq=False)
class _Evo(RunSettings, Model):
    _saved_attributes: ClassVar[tuple[str, ...]] = ("history_", "genes_")

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        from evodx.estimators.evo_search import search

        data = self._training_data(X, y, sample_weight)
        deadline = self._deadline()
        encoding, numbers = fit_encoding(data.table, "rich", self.missing_flags)
        gain, shift = 1.0, 0.0
        if hasattr(self, "classes_"):
            targets = class_targets(data.outcome, len(self.classes_))
            link = "sigmoid" if len(self.classes_) == 2 else "softmax"
        else:
            gain, shift = data.outcome.std() or 1.0, data.outcome.mean()
            targets, link = ((data.outcome - shift) / gain)[:, None].astype(np.float32), "identity"
        predictor, oof, self.history_, self.genes_ = search(
            encoding, numbers, targets, data.outcome, data.weights, groups, link, self._rng(), self._n_threads(), deadline, self.callback
        )
        self.predictor_ = predictor.rescaled(gain, shift)
        self.tuning_predictions_ = apply_link(oof * gain + shift, link)
        return self


@dataclass(repr=False, eq=False)
class EvoClassifier(_Evo, Classifier):
    class_weight: str | dict[Any, float] | None = parameter(None, CLASS_WEIGHTS)


@dataclass(repr=False, eq=False)
class EvoRegressor(_Evo, Regressor):
    pass
