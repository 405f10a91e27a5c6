"""Where the drop-in does better than scikit-learn's MLP, and what it must get right without scikit-learn's checks."""

import pickle
import tracemalloc
import warnings

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

from lightmlp.sklearn import MLPClassifier, MLPRegressor

X, LABELS = make_classification(300, 8, n_informative=4, random_state=0)
VALUES = X[:, 0] - X[:, 1] ** 2 / 4


@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_warm_starts_add_up_to_one_fit(solver):
    settings = {"solver": solver, "shuffle": False, "random_state": 0}
    whole = MLPClassifier(max_iter=6, **settings).fit(X, LABELS)
    parts = MLPClassifier(max_iter=3, warm_start=True, **settings).fit(X, LABELS).fit(X, LABELS)
    assert_array_equal(parts.coefs_[0], whole.coefs_[0])
    assert parts.loss_curve_ == whole.loss_curve_


@pytest.mark.parametrize("early_stopping", [False, True])
def test_a_warm_start_has_its_full_patience(early_stopping):
    mlp = MLPRegressor(
        warm_start=True, tol=0.01, early_stopping=early_stopping, learning_rate_init=0.01, random_state=0
    )
    assert mlp.fit(X, VALUES).n_iter_ < mlp.max_iter
    assert mlp.fit(X, VALUES).n_iter_ > mlp.n_iter_no_change
    assert mlp.fit(X, -VALUES).score(X, -VALUES) > 0.9


@pytest.mark.parametrize("solver", ["adam", "sgd"])
def test_an_unpickled_copy_goes_on_as_the_original_does(solver):
    mlp = MLPRegressor(solver=solver, random_state=0).partial_fit(X, VALUES)
    before, twin = mlp.coefs_[0].copy(), pickle.loads(pickle.dumps(mlp))
    assert_array_equal(twin.partial_fit(X, VALUES).coefs_[0], mlp.partial_fit(X, VALUES).coefs_[0])
    assert not np.array_equal(twin.coefs_[0], before)


def test_a_batch_without_weight_is_skipped():
    settings = {"batch_size": 100, "shuffle": False, "max_iter": 5, "random_state": 0}
    weighted = MLPRegressor(**settings).fit(X, VALUES, np.arange(300) >= 100)
    assert_array_equal(weighted.coefs_[0], MLPRegressor(**settings).fit(X[100:], VALUES[100:]).coefs_[0])
    assert np.isfinite(weighted.loss_curve_).all()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
@pytest.mark.parametrize("activation", ["identity", "logistic", "tanh", "relu"])
@pytest.mark.parametrize("hidden", [(), (1,), (32,), (300, 40)])
@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
def test_a_cell_that_is_not_finite_is_refused_and_harms_nothing(bad, activation, hidden, solver):
    for kind, y, dtype in (MLPClassifier, LABELS, np.float32), (MLPRegressor, VALUES, np.float64):
        mlp = kind(hidden_layer_sizes=hidden, activation=activation, solver=solver, max_iter=1, random_state=0)
        with warnings.catch_warnings(action="ignore"):
            before = mlp.fit(X[:, :3], y).predict(X[:, :3])
        for row in 0, -1:
            x = np.maximum(X, 0).astype(dtype)
            x[row, 2] = bad
            with pytest.raises(ValueError, match="Input X contains (NaN|infinity)"):
                mlp.set_params(shuffle=False).fit(x, y)
        assert_array_equal(mlp.predict(X[:, :3]), before)


@pytest.mark.parametrize("solver", ["adam", "lbfgs"])
def test_sparse_input_gives_the_dense_result_without_a_dense_copy(solver):
    x = scipy.sparse.random_array((2000, 2000), density=0.005, format="csr", rng=0)
    y = x @ np.linspace(-1, 1, 2000)
    mlp = MLPRegressor(hidden_layer_sizes=4, solver=solver, max_iter=3, random_state=0)
    expected = mlp.fit(x.toarray(), y).predict(x.toarray())
    tracemalloc.start()
    found = mlp.fit(x, y).predict(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_allclose(found, expected)
    assert peak < 2000 * 2000


def test_weights_that_are_not_finite_come_with_the_cause():
    mlp = MLPRegressor(solver="sgd", learning_rate_init=5, activation="identity", random_state=0)
    with pytest.raises(ValueError, match="non-finite parameter weights.*diverged.*try learning_rate_init=0.5"):
        mlp.fit(X, VALUES)
    with pytest.raises(ValueError, match="non-finite parameter weights.*target is badly scaled"):
        mlp.set_params(learning_rate_init=0.001).fit(X, VALUES * 1e6)


@pytest.mark.parametrize(
    ("mlp", "x", "y", "words"),
    [
        (MLPRegressor(solver="sgd", learning_rate_init=1, max_iter=3), X, VALUES, "diverged.*learning rate"),
        (MLPRegressor(solver="sgd", learning_rate_init=1, early_stopping=True), X, VALUES, "diverged.*learning rate"),
        (MLPRegressor(), X, VALUES * 1e4 + 2e5, "target is badly scaled"),
        (MLPRegressor(), X, VALUES * 1e-5, "target is badly scaled"),
        (MLPClassifier((3, 3), learning_rate_init=30), X, LABELS, "one class.*dead.*learning rate"),
        (MLPClassifier(3, "tanh"), X + 1e4, LABELS, "one class.*X holds values as large"),
        (MLPClassifier(alpha=10, learning_rate_init=0.01), X, np.arange(300) % 20 == 0, "one class.*imbalanced"),
        (MLPClassifier(max_iter=2), X, np.ones(300), "y holds one class only"),
    ],
)
def test_a_failed_fit_names_its_cause(mlp, x, y, words):
    with pytest.warns(RuntimeWarning, match=words) as caught:
        mlp.set_params(random_state=0).fit(x, y)
    assert {warning.filename for warning in caught} == {__file__}


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("solver", ["adam", "sgd", "lbfgs"])
def test_a_healthy_fit_says_nothing(solver):
    assert MLPClassifier(solver=solver, random_state=0).fit(X, LABELS).score(X, LABELS) > 0.7
    assert MLPRegressor(solver=solver, random_state=0).fit(X, VALUES).score(X, VALUES) > 0.7


def test_a_huge_network_is_refused_before_it_is_drawn():
    with pytest.raises(ValueError, match="parameters, and the limit is"):
        MLPRegressor(hidden_layer_sizes=(10**6, 10**6)).fit(X, VALUES)


def test_a_split_that_leaves_no_weight_to_train_on_is_refused():
    weights = np.zeros(len(X))
    weights[0] = 1
    with pytest.raises(ValueError, match="zero sample_weight"):
        MLPClassifier(early_stopping=True, validation_fraction=0.9, random_state=0).fit(X, LABELS, weights)


def test_a_short_fit_says_that_it_checked_a_sample():
    x, rare = np.zeros((4096, 2)), np.arange(4096) % 100 == 0
    with pytest.warns(RuntimeWarning, match="one class for all of a sample of 512 training rows"):
        MLPClassifier(max_iter=2, random_state=0).fit(x, rare)
