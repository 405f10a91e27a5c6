"""scikit-learn's checks of the table estimators, and its tools at work on all four."""

import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.inspection import permutation_importance
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lightmlp import Classifier, Regressor
from lightmlp.sklearn import MLPClassifier, MLPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::lightmlp.DataWarning")

X, LABELS = make_classification(300, 5, n_informative=2, n_redundant=0, class_sep=2, shuffle=False, random_state=0)
SMALL = {"hidden": 16, "epochs": 40, "members": 2}


@parametrize_with_checks([Classifier(**SMALL), Regressor(**SMALL)])
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("classifier", [Classifier(**SMALL), MLPClassifier(random_state=0)])
def test_classifiers_work_in_scikit_learns_tools(classifier):
    assert cross_val_score(make_pipeline(StandardScaler(), classifier), X, LABELS, cv=3).mean() > 0.85
    calibrated = CalibratedClassifierCV(classifier, cv=2).fit(X, LABELS)
    assert calibrated.score(X, LABELS) > 0.9
    importance = permutation_importance(calibrated, X, LABELS, n_repeats=2, random_state=0).importances_mean
    assert importance.argmax() < 2


@pytest.mark.parametrize(
    ("regressor", "rate"), [(Regressor(**SMALL), "learning_rate"), (MLPRegressor(random_state=0), "learning_rate_init")]
)
def test_a_parallel_grid_search_finds_what_a_serial_one_does(regressor, rate):
    y = X[:, 2] * 2 + np.sin(X[:, 3])
    serial, parallel = (GridSearchCV(regressor, {rate: [1e-6, 0.03]}, cv=2, n_jobs=jobs).fit(X, y) for jobs in (1, -1))
    assert parallel.best_params_ == {rate: 0.03}
    assert list(parallel.cv_results_["mean_test_score"]) == list(serial.cv_results_["mean_test_score"])


def test_permutation_importance_works_on_a_raw_frame(penguins):
    frame, labels = penguins.drop(columns="species"), penguins["species"]
    importance = permutation_importance(
        Classifier(**SMALL).fit(frame, labels), frame, labels, n_repeats=2, random_state=0
    )
    assert frame.columns[importance.importances_mean.argmax()] == "bill_length_mm"
