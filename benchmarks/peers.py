"""The models that evodx is compared with, at their defaults behind the usual preprocessing."""

from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

CORES = 2


def preprocessing():
    """Median imputation with flags, scaling and one-hot."""
    numeric = make_pipeline(SimpleImputer(strategy="median", add_indicator=True), StandardScaler())
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (numeric, make_column_selector(dtype_include="number")),
        (one_hot, make_column_selector(dtype_exclude="number")),
    )


def _catboost(kind):
    import catboost

    quiet = {"verbose": False, "allow_writing_files": False}
    return getattr(catboost, kind)(random_seed=0, thread_count=CORES, **quiet)


CLASSIFIERS = {
    "logistic": lambda: LogisticRegressionCV(scoring="neg_log_loss"),
    "MLP": lambda: MLPClassifier(random_state=0),
    "forest": lambda: RandomForestClassifier(300, random_state=0, n_jobs=CORES),
    "boosting": lambda: HistGradientBoostingClassifier(random_state=0),
    "CatBoost": lambda: _catboost("CatBoostClassifier"),
}
REGRESSORS = {
    "ridge": RidgeCV,
    "forest": lambda: RandomForestRegressor(300, random_state=0, n_jobs=CORES),
    "CatBoost": lambda: _catboost("CatBoostRegressor"),
}


def pipeline(peer):
    return make_pipeline(preprocessing(), peer())
