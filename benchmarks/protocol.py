"""The cross-validation protocol and table printing that the benchmarks share."""

import time
from typing import NamedTuple

import numpy as np
from export import load
from sklearn.datasets import load_diabetes
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import KFold, StratifiedKFold

MOST_ROWS = 5000


class Run(NamedTuple):
    predictions: np.ndarray  # pooled over the folds
    seconds: float  # the median fit


def table(name, regression=False):
    """At most 5,000 rows, with classes as 0, 1, ..."""
    X, y = load_diabetes(return_X_y=True, as_frame=True) if name == "diabetes" else load(name)
    if len(X) > MOST_ROWS:
        X = X.sample(MOST_ROWS, random_state=0)
        y = y[X.index]
    outcome = y.to_numpy(float) if regression else np.unique(y.astype(str), return_inverse=True)[1]
    return X.reset_index(drop=True), outcome


def folds(y, seed=0):
    splitter = KFold if y.dtype.kind == "f" else StratifiedKFold
    return list(splitter(5, shuffle=True, random_state=seed).split(y, y))


def cross_validate(make_model, X, y, seed=0):
    regression = y.dtype.kind == "f"
    predictions, seconds = np.zeros(len(y) if regression else (len(y), y.max() + 1)), []
    for train, test in folds(y, seed):
        model, inputs = make_model(), X.iloc[train]
        start = time.perf_counter()
        model.fit(inputs, y[train])
        seconds.append(time.perf_counter() - start)
        if regression:
            predictions[test] = model.predict(X.iloc[test])
        else:
            predictions[np.ix_(test, np.unique(y[train]))] = model.predict_proba(X.iloc[test])
    return Run(predictions, float(np.median(seconds)))


def loss(y, predictions):
    """RMSE, or log loss with probabilities clipped at 1e-4."""
    if y.dtype.kind == "f":
        return float(np.sqrt(np.mean((y - predictions) ** 2)))
    return float(-np.log(predictions[np.arange(len(y)), y].clip(1e-4, 1 - 1e-4)).mean())


def auroc(y, probabilities):
    return np.mean([roc_auc_score(y == k, column) for k, column in enumerate(probabilities.T)])


def geometric_mean(values):
    return float(np.exp(np.mean(np.log(list(values)))))


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)
