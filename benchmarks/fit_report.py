"""The time of the whole `evodx fit` command: imports, validation, plots and files.

    python benchmarks/fit_report.py [STROKE_CSV]

STROKE_CSV is Kaggle's 5,110-row healthcare-dataset-stroke-data.csv. The baseline is also timed
against scikit-learn's LogisticRegressionCV, on one core.
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings

from protocol import print_table
from sklearn.datasets import load_breast_cancer, load_digits, make_classification
from sklearn.linear_model import LogisticRegressionCV
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from evodx.estimators.logistic import LogisticClassifier


def seconds(function, *arguments, **keywords):
    start = time.perf_counter()
    function(*arguments, **keywords)
    return time.perf_counter() - start


def commands():
    example = ["--example", "breast-cancer"]
    runs = [("breast-cancer, first run", example, 25), ("breast-cancer", example, 8)]
    runs += [("stroke, 5,110 rows", [path, "--target", "stroke"], 30) for path in sys.argv[1:]]
    with tempfile.TemporaryDirectory() as folder:
        environment = os.environ | {"NUMBA_CACHE_DIR": f"{folder}/kernels"}
        for name, table, target in runs:
            line = [sys.executable, "-m", "evodx", "fit", *table, "--out", folder, "--overwrite"]
            took = seconds(subprocess.run, line, env=environment, check=True, capture_output=True)
            yield name, f"{took:.1f}", target, f"{took / target:.2f}"


def baselines():
    tables = {
        "569 by 30": load_breast_cancer(return_X_y=True),
        "1,797 by 64, 10 classes": load_digits(return_X_y=True),
        "200 by 2,000": make_classification(200, 2000, random_state=0),
        "100,000 by 30": make_classification(100_000, 30, random_state=0),
    }
    for name, (X, y) in tables.items():
        with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
            own = seconds(LogisticClassifier().fit, X, y)
            peer = seconds(LogisticRegressionCV(scoring="neg_log_loss").fit, scale(X), y)
        yield name, f"{own:.3f}", f"{peer:.3f}", f"{peer / own:.1f}x"


if __name__ == "__main__":
    print_table(["evodx fit", "Seconds", "Target", "Share of target"], commands())
    print_table(["Table", "LogisticClassifier", "LogisticRegressionCV", "Speed"], baselines())
