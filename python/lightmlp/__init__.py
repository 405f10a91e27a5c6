"""Fast multilayer perceptrons for tables, on a CPU.

- `Classifier` and `Regressor` take a table as it comes, and need no tuning. `diagnose` says how a fit went.
- `lightmlp.sklearn` has scikit-learn's `MLPClassifier` and `MLPRegressor`.
- `Network`, `Perceptron`, `LinearModel` and `lightmlp.analysis` work on plain matrices, as a textbook does.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import analysis
from ._lightmlp import LinearModel, Network, Perceptron, __version__, pseudo_inverse, toy

if TYPE_CHECKING:
    from ._tables import Classifier, DataWarning, Regressor, compare, diagnose, load
else:
    # These need scikit-learn, which takes most of a second to import.
    def __getattr__(name: str) -> object:
        if name == "sklearn":
            return import_module(".sklearn", __name__)
        if name in __all__:
            return getattr(import_module("._tables", __name__), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return [*__all__, "sklearn"]


__all__ = [
    "Classifier",
    "DataWarning",
    "LinearModel",
    "Network",
    "Perceptron",
    "Regressor",
    "__version__",
    "analysis",
    "compare",
    "diagnose",
    "load",
    "pseudo_inverse",
    "toy",
]
