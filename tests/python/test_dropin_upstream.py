"""scikit-learn's own tests of its MLP, run from the installed package with our estimators in their place."""

import importlib.util
from pathlib import Path
from unittest import mock

import pytest
import sklearn.neural_network
from sklearn.utils.estimator_checks import parametrize_with_checks

from lightmlp.sklearn import MLPClassifier, MLPRegressor

# It calls scikit-learn's private backpropagation. The gradient is checked by the parity tests and in Rust.
PRIVATE = {"test_gradient"}

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")


def upstream_tests():
    path = Path(sklearn.neural_network.__file__).parent / "tests" / "test_mlp.py"
    spec = importlib.util.spec_from_file_location("upstream_mlp", path)
    module = importlib.util.module_from_spec(spec)
    with mock.patch.multiple(sklearn.neural_network, MLPClassifier=MLPClassifier, MLPRegressor=MLPRegressor):
        spec.loader.exec_module(module)
    assert module.MLPClassifier is MLPClassifier and module.MLPRegressor is MLPRegressor
    return {name: test for name, test in vars(module).items() if name.startswith("test_") and name not in PRIVATE}


globals().update(upstream_tests())


@pytest.fixture
def global_random_seed():
    """scikit-learn's fixture, at its default."""
    return 42


@parametrize_with_checks([MLPClassifier(max_iter=100), MLPRegressor(max_iter=100)])
def test_estimator_checks(estimator, check):
    check(estimator)
