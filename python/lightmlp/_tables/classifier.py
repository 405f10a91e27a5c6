import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.metaestimators import available_if

from .._lightmlp import Model, Table
from .._typing import Array
from . import cells
from .estimator import Estimator, has_networks
from .frames import as_column

# More distinct fractions than this are measurements, not labels.
FEW = 10


@dataclass(kw_only=True, eq=False, repr=False)
class Classifier(ClassifierMixin, Estimator):  # type: ignore[misc]
    """Predicts a label from a table as it comes: strings, categories, dates and gaps included. It needs no tuning.

    The parameters are the flags of `lightmlp train`, with `random_state` for `--seed` and `n_jobs` for `--threads`.
    `class_weight` is "balanced", or a factor for each label. `verbose` shows a progress bar and the scores.
    """

    class_weight: str | Mapping[Any, float] | None = None

    _task: ClassVar[str] = "classification"

    def predict(self, X: Any) -> Any:
        """Each row's likeliest label. `X` may also be one row as a dict, or be on Dask."""
        if cells.is_lazy(X):
            return self._lazily(self.predict, X, None, self._fitted() and self.classes_.dtype)
        likeliest = self._by_class(X).argmax(axis=1)
        return self.classes_[likeliest]

    @available_if(has_networks)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Any:
        """Each class's probability, in the order of `classes_`."""
        if cells.is_lazy(X):
            return self._lazily(self.predict_proba, X, self._fitted() and self.classes_.tolist(), float)
        return self._by_class(X)

    @available_if(has_networks)  # type: ignore[untyped-decorator]
    def predict_log_proba(self, X: Any) -> Any:
        """The logarithm of `predict_proba`."""
        return np.log(self.predict_proba(X))

    @available_if(lambda self: not has_networks(self))  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> Array:
        """A perceptron's or linear model's score for each class; with two classes, the second's lead."""
        scores = self._by_class(X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    @available_if(has_networks)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learns from one more chunk of a table, or from each partition of a Dask frame in turn.

        The first chunk is fitted in full, and settles the columns and their levels. If it may lack a label, list all
        `classes`. Each later chunk gets one pass.
        """
        return self._partial_fit(X, y, sample_weight, None if classes is None else as_column(classes))

    def _by_class(self, X: Any) -> Array:
        outputs = self._outputs(X)
        return outputs if self._order is None else outputs[:, self._order]

    def _target_columns(self, y: Any) -> list[tuple[Any, Any]]:
        column = as_column(y)
        if getattr(column, "ndim", 1) == 2 and column.shape[1] == 1:
            message = (
                "A column-vector y was passed when a 1d array was expected. Please change its shape to (n_samples,)."
            )
            warnings.warn(message, DataConversionWarning, stacklevel=5)
            return [(next(iter(getattr(y, "columns", [None]))), column[:, 0])]
        if getattr(column, "ndim", 1) != 1:
            raise ValueError(f"y must hold one label for each row, but it has the shape {column.shape}")
        block = cells.block(column)
        if isinstance(block, np.ndarray) and block.dtype.kind == "f":
            if np.isinf(block).any():
                raise ValueError("y contains infinity, which is no label")
            if len(np.unique(block[block % 1 > 0])) > FEW:
                raise ValueError("Unknown label type: y is continuous. To predict a number, use lightmlp.Regressor")
        return [(getattr(column, "name", None), column)]

    def _note_target(self, model: Model, columns: list[Any]) -> None:
        rows = model.label_rows(Table(model.targets, [cells.block(columns[0])], 1))
        if None in rows:
            raise ValueError(
                f"y has the label {model.labels[rows.index(None)]!r}, which is not among the classes given"
            )
        self._set_classes(cells.take(columns[0], rows))

    def _set_classes(self, labels: Array) -> None:
        """`labels` are in the model's order. scikit-learn wants them sorted as Python sorts."""
        order = np.arange(len(labels))
        with suppress(TypeError):
            order = np.argsort(labels)
        self.classes_ = labels[order]
        self._order = None if (np.diff(order) > 0).all() else order
