"""The same parameters give scikit-learn's own weights."""

import inspect
from itertools import product

import numpy as np
import pytest
import scipy.sparse
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import neural_network as theirs

from lightmlp import sklearn as ours

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

rng = np.random.default_rng(0)
X = rng.normal(size=(157, 7))
SIGNAL = X @ rng.normal(size=(7, 4)) / 2
WEIGHTS = rng.uniform(0.1, 3, len(X))
TASKS = {
    "binary": ("MLPClassifier", {}, np.where(SIGNAL[:, 0] > 0, "yes", "no")),
    "multiclass": ("MLPClassifier", {}, SIGNAL.argmax(axis=1) * 3 + 1),
    "multilabel": ("MLPClassifier", {}, (SIGNAL > 0).astype(int)),
    "regression": ("MLPRegressor", {}, SIGNAL[:, 0]),
    "multioutput": ("MLPRegressor", {}, SIGNAL),
    "poisson": ("MLPRegressor", {"loss": "poisson"}, rng.poisson(np.exp(SIGNAL[:, :2] / 2))),
}
SOLVERS = [
    {"solver": "adam"},
    {"solver": "adam", "beta_1": 0.5, "beta_2": 0.9, "epsilon": 1e-3, "shuffle": False},
    {"solver": "sgd"},
    {"solver": "sgd", "nesterovs_momentum": False, "learning_rate": "invscaling", "power_t": 0.2},
    {"solver": "sgd", "momentum": 0, "learning_rate": "adaptive", "n_iter_no_change": 1, "tol": 0.1},
]
SHAPES = [((), 200), (5, 16), ((33, 17), 50), ((4, 9, 3), "auto")]


def pair(task, **parameters):
    name, own, y = TASKS[task]
    parameters = {"max_iter": 10, "random_state": 3, "alpha": 0.1, "learning_rate_init": 0.01} | own | parameters
    return getattr(ours, name)(**parameters), getattr(theirs, name)(**parameters), y


def assert_same(mine, original, tolerance=1e-6):
    for found, expected in zip(mine.coefs_ + mine.intercepts_, original.coefs_ + original.intercepts_, strict=True):
        assert found.dtype == expected.dtype
        assert_allclose(found, expected, atol=tolerance, rtol=0)
    assert_allclose(mine.loss_curve_, original.loss_curve_, atol=tolerance, rtol=0)
    assert (mine.n_iter_, mine.t_) == (original.n_iter_, original.t_)


@pytest.mark.filterwarnings("ignore:Got `batch_size`")
@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("solver", SOLVERS)
def test_weights_and_losses_match(task, solver):
    cases = product(["identity", "logistic", "tanh", "relu"], [False, True])
    for number, (activation, early_stopping) in enumerate(cases):
        hidden, batch = SHAPES[(number // 2 + SOLVERS.index(solver)) % len(SHAPES)]
        weights = WEIGHTS if number % 3 == 0 else None
        settings = {"activation": activation, "hidden_layer_sizes": hidden, "batch_size": batch}
        mine, original, y = pair(task, early_stopping=early_stopping, **settings, **solver)
        assert_same(mine.fit(X, y, weights), original.fit(X, y, weights))
        if early_stopping:
            assert_allclose(mine.validation_scores_, original.validation_scores_, atol=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_predictions_and_attributes_match(task):
    mine, original, y = pair(task)
    mine.fit(X, y), original.fit(X, y)
    public = [name for name in dir(original) if not name.startswith("_")]
    assert [name for name in dir(mine) if not name.startswith("_")] == public
    for name in "n_layers_", "n_outputs_", "out_activation_", "n_features_in_", "best_loss_", "loss_":
        assert getattr(mine, name) == pytest.approx(getattr(original, name))
    for method in {"predict", "predict_proba", "predict_log_proba"} & set(public):
        found, expected = getattr(mine, method)(X), getattr(original, method)(X)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        (assert_allclose if found.dtype.kind == "f" else assert_array_equal)(found, expected)


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
def test_signatures_match(name):
    def parameters(module):
        return [(p.name, p.kind, p.default) for p in inspect.signature(getattr(module, name)).parameters.values()]

    assert parameters(ours) == parameters(theirs)


@pytest.mark.parametrize("solver", SOLVERS)
def test_partial_fit_matches(solver):
    mine, original, y = pair("multiclass", batch_size=20, **solver)
    for start in [0, 50, 100] * 3:
        for mlp in mine, original:
            mlp.partial_fit(X[start : start + 50], y[start : start + 50], classes=np.unique(y))
    assert_same(mine, original)


def test_a_shared_random_state_moves_on_as_far():
    mine, original, y = pair("regression", max_iter=30)
    for mlp in mine, original:
        mlp.set_params(random_state=np.random.RandomState(1)).fit(X, y)
    assert mine.random_state.rand() == original.random_state.rand()


def test_single_precision_stays_single():
    mine, original, y = pair("multiclass")
    x = X.astype(np.float32)
    assert_same(mine.fit(x, y), original.fit(x, y), tolerance=1e-4)
    assert (mine.predict_proba(x).dtype, mine.predict_proba(X).dtype) == (np.float32, np.float64)


@pytest.mark.parametrize("container", [scipy.sparse.csr_array, scipy.sparse.csc_matrix, scipy.sparse.coo_array])
def test_sparse_input_matches(container):
    mine, original, y = pair("multiclass", batch_size=32, early_stopping=True)
    x = container(np.where(abs(X) > 1, X, 0))
    assert_same(mine.fit(x, y), original.fit(x, y))
    assert_allclose(mine.predict_proba(x), original.predict_proba(x))


def test_verbose_output_matches(capsys):
    outputs = []
    *estimators, y = pair("binary", verbose=True, early_stopping=True, **SOLVERS[-1] | {"max_iter": 30})
    for mlp in estimators:
        mlp.fit(X, y)
        outputs.append(capsys.readouterr().out)
    assert outputs[0] == outputs[1]
    assert "Learning rate too small" in outputs[0]


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("activation", ["tanh", "relu"])
def test_lbfgs_gets_as_low(task, activation):
    """Each run ends in a minimum of its own, so the seeds' mean is compared."""
    losses = []
    for seed in range(3):
        settings = {"hidden_layer_sizes": 12, "activation": activation, "max_iter": 200, "random_state": seed}
        mine, original, y = pair(task, solver="lbfgs", **settings)
        losses.append([mine.fit(X, y).loss_, original.fit(X, y).loss_])
    mine, original = np.mean(losses, axis=0)
    assert mine <= 1.05 * original
