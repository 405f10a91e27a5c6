"""The estimators for tables as they come.

Data flows one way: a data frame, `frames` (columns by name), `cells` (blocks that Rust reads), a table, a model.
"""

from .classifier import Classifier
from .diagnosis import compare, diagnose
from .estimator import DataWarning
from .files import load
from .regressor import Regressor

__all__ = ["Classifier", "DataWarning", "Regressor", "compare", "diagnose", "load"]

# Pickles and help name them where users find them.
for _public in Classifier, DataWarning, Regressor, compare, diagnose, load:
    _public.__module__ = "lightmlp"
