"""scikit-learn's `MLPClassifier` and `MLPRegressor`, on lightmlp's engine. Change the import and nothing else."""

from ._classifier import MLPClassifier
from ._regressor import MLPRegressor

__all__ = ["MLPClassifier", "MLPRegressor"]
