"""The package as a guest in a process: imports, the GIL, Ctrl-C and `fork`."""

import multiprocessing
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import lightmlp
from lightmlp.sklearn import MLPRegressor

X = np.random.default_rng(0).normal(size=(3000, 20))
Y = np.sin(X).sum(axis=1)
FOREVER = 10**8


def test_importing_brings_in_no_heavy_package():
    check = "import sys, lightmlp; assert not {'sklearn', 'scipy', 'pandas'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_the_command_passes_on_its_exit_status():
    done = subprocess.run([sys.executable, "-m", "lightmlp", "train"], capture_output=True, text=True)
    assert done.returncode == 2 and "--target" in done.stderr


@pytest.mark.parametrize(
    "fit",
    [
        lambda: MLPRegressor(max_iter=FOREVER, n_iter_no_change=np.inf).fit(X, Y),
        lambda: MLPRegressor(solver="lbfgs", max_iter=FOREVER, max_fun=FOREVER, tol=0).fit(X, Y),
        lambda: lightmlp.Regressor(epochs=FOREVER).fit(X, Y),
        lambda: lightmlp.Network([20, 50, 1], loss="squared").fit(X, Y, learning_rate=0.001, epochs=FOREVER),
    ],
    ids=["adam", "lbfgs", "table", "network"],
)
def test_ctrl_c_ends_an_endless_fit(fit):
    """Another Python thread sends the signal, which it could not do if the fit held the GIL."""
    threading.Timer(0.3, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        fit()


def test_ctrl_c_leaves_no_half_trained_model():
    mlp = MLPRegressor(max_iter=FOREVER, n_iter_no_change=np.inf)
    threading.Timer(0.2, signal.raise_signal, [signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        mlp.fit(X, Y)
    assert not hasattr(mlp, "coefs_")


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork")
@pytest.mark.parametrize(
    "model", [lightmlp.Regressor(epochs=2), MLPRegressor(hidden_layer_sizes=300, max_iter=2, random_state=0)]
)
def test_models_predict_and_train_after_fork(model):
    expected = model.fit(X, Y).predict(X)

    def child():
        assert_array_equal(model.predict(X), expected)
        assert_array_equal(model.fit(X, Y).predict(X), expected)

    process = multiprocessing.get_context("fork").Process(target=child, daemon=True)
    process.start()
    process.join(60)
    assert process.exitcode == 0
