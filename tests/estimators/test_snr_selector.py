import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from evodx import InputError, MemeticClassifier, SNRSelector


@estimator_checks.parametrize_with_checks([SNRSelector(n_candidates=1, cv=2)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
    ],
)
def test_scikit_learn_checks_of_names(check):
    check("SNRSelector", SNRSelector(n_candidates=1, cv=2))


def table(n_noise=5, n_rows=300):
    """Column 0 marks class 1 and column 1 marks class 2. The rest are noise."""
    rng = np.random.default_rng(0)
    y = np.arange(n_rows) % 3
    X = rng.normal(size=(n_rows, 2 + n_noise))
    X[:, :2] += 4 * (y[:, None] == [1, 2])
    return X, y


@pytest.mark.parametrize("n_noise", [5, 200])
def test_it_keeps_the_input_that_each_class_needs(n_noise):
    selector = SNRSelector(n_candidates=1, random_state=0).fit(*table(n_noise))
    assert selector.get_support(indices=True).tolist() == [0, 1]
    assert selector.snr_[:2] == pytest.approx(4 / (1 + 1), rel=0.15)
    assert selector.importances_.sum() == pytest.approx(100)
    assert len(selector.errors_) < 50


def test_elimination_spares_a_weak_input_that_the_model_needs():
    rng = np.random.default_rng(0)
    y, drift = np.arange(400) % 2, rng.normal(size=400) * 3
    drift[1::2] = drift[::2]  # no ratio at all, yet column 0 minus it is the outcome
    X = np.column_stack([y + drift, drift, rng.normal(size=(400, 3))])
    selector = SNRSelector(LogisticRegression(), n_features_to_select=2, random_state=0).fit(X, y)
    assert selector.snr_.argmin() == 1
    assert selector.ranking_[:2].tolist() == [1, 1]
    assert sorted(selector.ranking_[2:]) == [2, 3, 4]


def test_text_and_blanks_pass_through_a_pipeline():
    X, y = table()
    frame = pd.DataFrame(X[:, 2:]).add_prefix("noise").mask(X[:, 2:] > 1.5)
    frame["sign"] = pd.Categorical(np.array([10, 30, 20])[y])
    frame["ward"] = np.where(X[:, 2] > 0, "east", "west")
    labels = np.array(["a", "b", "c"])[y]
    pipeline = make_pipeline(
        SNRSelector(n_features_to_select=1, random_state=0), MemeticClassifier(random_state=0)
    )
    assert pipeline.fit(frame, labels).score(frame, labels) == 1
    assert pipeline[0].transform(frame).equals(frame[["sign"]])


def test_threads_change_nothing():
    one, two = (SNRSelector(random_state=1, n_jobs=n).fit(*table()) for n in (1, 2))
    assert one.errors_ == two.errors_


def test_no_patient_is_in_two_folds():
    scored = []

    class Suspicious(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.seen_ = set(X[:, 0])
            return self

        def predict_proba(self, X):
            assert not self.seen_ & set(X[:, 0])
            scored.extend(X[:, 0])
            return np.full((len(X), 2), 0.5)

    patients = np.arange(60) // 3
    SNRSelector(Suspicious()).fit(patients[:, None], patients % 2, groups=patients)
    assert sorted(scored) == patients.tolist()


@pytest.mark.parametrize("setting", [{"n_features_to_select": 8}, {"cv": 1}, {"estimator": "net"}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        SNRSelector(**setting).fit(*table())
