"""`evaluate` must not flatter, and must do what its keywords say."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from evodx import EvoClassifier, InputError, evaluate, load, save
from evodx.estimators.logistic import LogisticClassifier, RidgeRegressor
from evodx.evaluation.external import evaluate_external


def cohort(n=400, intercept=0.0, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(n, 3)), columns=["strong", "weak", "noise"])
    ill = rng.random(n) < expit(1.5 * X["strong"] - 0.7 * X["weak"] + intercept)
    return X, np.where(ill, "ill", "well")


def logistic(X, y, **keywords):
    return evaluate(LogisticClassifier(), X, y, **{"positive": "ill", "repeats": 1} | keywords)


def test_noise_in_400_columns_scores_chance():
    rng = np.random.default_rng(0)
    result = evaluate(EvoClassifier(), rng.normal(size=(120, 400)), np.arange(120) % 2, repeats=1)
    for figures in result.model, result.baseline:
        assert figures["auroc"]["estimate"] == pytest.approx(0.5, abs=0.13)
    assert "do not show that the model beats guessing" in result.summary()


def test_near_identical_visits_score_chance():
    rng, patients = np.random.default_rng(0), np.repeat(np.arange(120), 4)
    X = rng.normal(size=(120, 10))[patients] + rng.normal(size=(480, 10)) / 100
    result = evaluate(EvoClassifier(), X, patients % 2, patients, repeats=1)
    assert result.patients == 120
    assert result.model["auroc"]["estimate"] == pytest.approx(0.5, abs=0.13)
    leaky = evaluate(KNeighborsClassifier(1), X, patients % 2, repeats=1)
    assert leaky.model["auroc"]["estimate"] > 0.95  # what the groups prevented


def test_a_table_pasted_three_times_scores_as_the_table():
    X, y = cohort(150)
    once, thrice = (
        evaluate(KNeighborsClassifier(1), pd.concat([X] * times), np.tile(y, times), repeats=2)
        for times in (1, 3)
    )
    assert (thrice.patients, thrice.copies) == (150, 300)
    for name in "auroc", "sensitivity", "log_loss":
        assert thrice.model[name] == pytest.approx(once.model[name])
        assert thrice.baseline[name] == pytest.approx(once.baseline[name], abs=1e-3)


def test_held_out_outcomes_influence_no_prediction_or_threshold():
    X, y = cohort(200)
    late = np.arange(200) >= 150
    changed = np.where(late, np.where(y == "ill", "well", "ill"), y)
    first, second = (
        evaluate(EvoClassifier(), X, outcome, holdout=late, sensitivity=0.9).predictions()
        for outcome in (y, changed)
    )
    assert first["row"].tolist() == list(range(151, 201))
    pd.testing.assert_frame_equal(first.drop(columns="actual"), second.drop(columns="actual"))


def test_figures_follow_from_the_predictions_whatever_the_jobs():
    X, y = cohort(200)
    forest = ExtraTreesClassifier(5, min_samples_leaf=5)
    result, again = (evaluate(forest, X, y, positive="ill", repeats=2, n_jobs=n) for n in (1, 2))
    assert json.dumps(result.to_dict(), allow_nan=False) == json.dumps(again.to_dict())
    aurocs = [
        roc_auc_score(lines["actual"] == "ill", lines["probability_ill"])
        for _, lines in result.predictions().groupby("repeat")
    ]
    assert result.model["auroc"]["estimate"] == pytest.approx(np.mean(aurocs))
    assert not hasattr(forest, "classes_")


def test_the_verdict_on_the_baseline():
    X, y = cohort()
    worse = evaluate(KNeighborsClassifier(1), X, y, repeats=1)
    assert "was worse than logistic regression" in worse.summary()
    tied = evaluate(make_pipeline(StandardScaler(), LogisticRegression()), X, y, repeats=2)
    assert re.search("not (clearly )?better than logistic regression", tied.summary())
    crossed = X["strong"] * X["weak"] > 0
    better = evaluate(ExtraTreesClassifier(10, min_samples_leaf=3), X, crossed, repeats=1)
    assert "was better than logistic regression" in better.summary()


def test_the_default_threshold_is_useful_at_five_percent():
    result = logistic(*cohort(2000, intercept=-4))
    assert result.threshold == pytest.approx(0.05, abs=0.015)
    assert min(result.model[m]["estimate"] for m in ("sensitivity", "specificity")) > 0.7


@pytest.mark.parametrize("estimator", [LogisticClassifier(), LogisticRegression()], ids=repr)
def test_a_sensitivity_is_aimed_at_and_then_measured(estimator):
    result = evaluate(estimator, *cohort(600), positive="ill", sensitivity=0.95, repeats=1)
    cases = result.predictions().query("actual == 'ill'")
    reached = (cases["probability_ill"] >= cases["threshold"]).mean()
    assert result.model["sensitivity"]["estimate"] == pytest.approx(reached)
    assert reached == pytest.approx(0.95, abs=0.02)
    assert cases["threshold"].nunique() == 5


@pytest.mark.parametrize("cases", ["ill", "zymotic"])  # first and second in sorted order
def test_prevalence_corrects_a_case_control_model(cases):
    X, y = cohort(20_000, intercept=-4)
    y = np.where(y == "ill", cases, "well")
    prevalence = np.mean(y == cases)
    rows = np.r_[np.flatnonzero(y == cases)[:500], np.flatnonzero(y == "well")[:500]]
    result = logistic(X.iloc[rows], y[rows], positive=cases, prevalence=prevalence)
    risks = result.estimator.predict_proba(X)[:, result.classes.index(cases)]
    balanced = LogisticRegression().fit(X.iloc[rows], y[rows] == cases)
    expected = expit(balanced.decision_function(X) + logit(prevalence))
    assert risks.mean() == pytest.approx(expected.mean(), rel=0.02)
    true_ppv = np.mean(y[risks >= result.threshold] == cases)
    assert result.model["ppv"]["low"] < true_ppv < result.model["ppv"]["high"] < 0.3


def test_importance_effects_and_odds_ratios_find_the_truth():
    X, y = cohort(3000)
    X["strong"] *= 20
    result = logistic(X, y)
    assert list(result.importance) == ["strong", "weak", "noise"]
    assert result.importance["noise"]["estimate"] == pytest.approx(0, abs=0.003)
    rising, falling = (np.diff(effect.predictions[:, 0]) for effect in result.effects)
    assert (rising > 0).all() and (falling < 0).all()
    strong = result.terms[0]
    assert (strong.column, strong.contrast) == ("strong", "per 10")
    assert strong.effect["low"] < np.exp(1.5 / 2) < strong.effect["high"] < 2.4


def test_the_odds_ratio_of_a_two_by_two_table_is_woolfs():
    smoker = np.repeat(["no", "no", "yes", "yes"], [60, 240, 90, 110])
    y = np.repeat(["ill", "well", "ill", "well"], [60, 240, 90, 110])
    result = evaluate(
        LogisticClassifier(penalty=1e-6), smoker[:, None], y, positive="ill", repeats=1
    )
    error = np.sqrt(1 / 60 + 1 / 240 + 1 / 90 + 1 / 110)
    expected = 90 * 240 / (60 * 110) * np.exp(np.array([0, -1.96, 1.96]) * error)
    assert result.terms[0].contrast == "yes against no"
    assert list(result.terms[0].effect.values()) == pytest.approx(expected, rel=1e-3)


def test_the_leading_input_is_found_among_many():
    X = np.random.default_rng(0).normal(size=(200, 150))
    result = evaluate(RidgeRegressor(), X, 3 * X[:, 120] + X[:, 7], repeats=1)
    assert next(iter(result.importance)) == "x120"


def test_informative_blanks_are_pointed_out():
    X, y = cohort()
    X.loc[(y == "ill") & (np.arange(400) % 2 == 0), "noise"] = np.nan
    result = logistic(X, y)
    assert result.blanks_alone["estimate"] == pytest.approx(0.75, abs=0.06)
    assert "--no-missing-flags" in result.summary()


def test_a_rival_is_judged_on_the_rows_that_have_it_whatever_its_direction():
    X, y = cohort()
    score = X["weak"].where(np.arange(400) < 300).rename("old score")
    rival = logistic(X, y, compare=score).rival
    assert (rival.patients, rival.reversed) == (300, True)
    expected = roc_auc_score(y[:300] == "ill", -score[:300])
    assert rival.figures["auroc"]["estimate"] == pytest.approx(expected)
    assert rival.difference["auroc"]["low"] > 0


def test_subgroups():
    X, y = cohort()
    groups = pd.DataFrame({"sex": ["f", "m"] * 199 + ["x", None], "age": np.arange(400) // 4})
    result = logistic(X, y, subgroup=groups)
    assert [(group.level, group.patients) for group in result.subgroups] == [
        *[("f", 199), ("m", 199), ("x", 1), ("(blank)", 1)],
        *[("up to 33", 136), ("over 33, up to 66", 132), ("over 66", 132)],
    ]
    women = result.predictions()[:398:2]
    expected = roc_auc_score(women["actual"] == "ill", women["probability_ill"])
    assert result.subgroups[0].figures["auroc"]["estimate"] == pytest.approx(expected)
    assert result.subgroups[2].figures == {}


def test_a_class_of_one_patient_is_a_miss_and_not_an_error():
    X, y = cohort(120)
    y[0] = "odd"
    result = evaluate(LogisticClassifier(), X, y, repeats=2)
    assert result.per_class["odd"]["sensitivity"]["estimate"] == 0
    assert "Fewer than 10 patients have outcome = odd" in result.summary()


def test_an_external_cohort_shows_its_shift_and_the_saved_baseline(tmp_path):
    X, y = cohort()
    trained = evaluate(LogisticClassifier(penalty=300), X, y, positive="ill", repeats=1)
    save(trained.estimator, tmp_path / "model.evodx", trained.record)
    model, (new, outcome) = load(tmp_path / "model.evodx"), cohort(seed=1)
    new["noise"] += 2
    result = evaluate_external(model, new[["noise", "weak", "strong"]], outcome)
    assert result.threshold == trained.threshold
    assert result.input_shifts[0].column == "noise"
    assert result.input_shifts[0].difference == pytest.approx(2, abs=0.2)
    expected = LogisticClassifier().fit(X, y).predict_proba(new)[:, 0]
    assert logit(result.predictions()["baseline_probability_ill"].to_numpy()) == pytest.approx(
        logit(expected)
    )
    assert "too timid" in result.summary() and "trained on" not in result.summary()
    assert "rows the model was trained on" in evaluate_external(model, X[::-1], y[::-1]).summary()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sensitivity": 95}, "between 0 and 1"),
        ({"prevalence": float("nan")}, "between 0 and 1"),
        ({"threshold": 0.2, "cost_ratio": 3}, "only one"),
        ({"positive": "sick"}, "one of two classes"),
        ({"holdout": np.ones(60, bool)}, "too few patients"),
        ({"holdout": np.arange(60)}, "True or False"),
        ({"groups": [1, 2]}, "each of the 60 rows"),
        ({"subgroup": [f"p{n}" for n in range(60)]}, "60 groups"),
        ({"compare": np.ones(60)}, "too few different values"),
    ],
)
def test_wrong_keywords_are_named(keywords, message):
    with pytest.raises(InputError, match=message):
        logistic(*cohort(60), **keywords)
