from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import unique_labels

from .._typing import Array
from . import _labels, _trouble
from ._base import BaseMLP, has_steps


class MLPClassifier(ClassifierMixin, BaseMLP):  # type: ignore[misc]
    """`sklearn.neural_network.MLPClassifier`, with the same parameters, methods and fitted attributes."""

    loss = "log_loss"
    classes_: Array

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (100,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 0.0001,
        batch_size: int | str = "auto",
        learning_rate: str = "constant",
        learning_rate_init: float = 0.001,
        power_t: float = 0.5,
        max_iter: int = 200,
        shuffle: bool = True,
        random_state: int | np.random.RandomState | None = None,
        tol: float = 1e-4,
        verbose: bool | int = False,
        warm_start: bool = False,
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        early_stopping: bool = False,
        validation_fraction: float = 0.1,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
        n_iter_no_change: float = 10,
        max_fun: int = 15000,
    ) -> None:
        self._keep(locals())

    @available_if(has_steps)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """Trains for one epoch. The first call needs all the `classes` that will ever come."""
        known = getattr(self, "classes_", None)
        if classes is None and known is None:
            raise ValueError("classes must be passed on the first call to partial_fit.")
        given: Any = known if classes is None else unique_labels(classes)
        if known is not None and not np.array_equal(known, given):
            raise ValueError(f"`classes={classes!r}` is not the same as on last call to partial_fit, was: {known!r}")
        return self._fit(X, y, sample_weight, incremental=True, classes_=given)

    def predict(self, X: Any) -> Any:
        """Each row's likeliest class, or for multi-label targets a 0 or 1 for each label."""
        decided = self._decide(self._outputs(X))
        if self._multilabel:
            return csr_array(decided) if getattr(self, "_sparse_labels", False) else decided
        return self.classes_.take(decided[:, 0], mode="clip")

    def predict_proba(self, X: Any) -> Array:
        """Each class's probability, in the order of `classes_`."""
        outputs = self._outputs(X)
        return np.hstack([1 - outputs, outputs]) if self.n_outputs_ == 1 else outputs

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithm of `predict_proba`."""
        logarithms: Array = np.log(self.predict_proba(X))
        return logarithms

    @property
    def _multilabel(self) -> bool:
        return bool(self.out_activation_ == "logistic" and self.n_outputs_ > 1)

    def _decide(self, outputs: Array) -> Array:
        return _labels.decide(outputs, multilabel=self._multilabel)

    def _targets(self, y: Any, *, fresh: bool, incremental: bool) -> Array:
        found = _labels.classes_of(y)
        if fresh and not incremental:
            self.classes_ = found
        else:
            _labels.check_known(found, self.classes_, all_present=not incremental)
        if fresh:
            softmax = y.ndim == 1 and len(self.classes_) > 2
            self.out_activation_ = "softmax" if softmax else "logistic"
            self.n_outputs_ = len(self.classes_) if softmax else 1 if y.ndim == 1 else y.shape[1]
            self._sparse_labels = issparse(y)
        return _labels.encode(y, self.classes_)

    def _strata(self, targets: Array) -> Array | None:
        return targets.astype(bool) if self.n_outputs_ == 1 else None

    def _find_trouble(self, x: Any, targets: Array, weights: Array | None, losses: list[float]) -> str | None:
        if len(self.classes_) == 1:
            return f"y holds one class only, {self.classes_[0]}, so the model cannot predict any other."
        even_guess = np.log(2) * self.n_outputs_ if self._multilabel else np.log(len(self.classes_))
        if diverged := _trouble.divergence(losses, even_guess):
            return f"{diverged} {self._likely_cause(x, targets)}"
        if _trouble.is_constant(targets):
            return None
        checked = _trouble.affordable(x, self.n_iter_)
        outputs = _trouble.outputs_if_alike(self._forward, self._decide, checked)
        if outputs is None:
            return None
        cause = self._why_one_class(x, outputs, targets, weights)
        return f"The model predicts one class for {_trouble.rows_named(checked, x)}. {cause}"

    def _why_one_class(self, x: Any, outputs: Array, targets: Array, weights: Array | None) -> str:
        if _trouble.is_constant(outputs):
            return f"Its hidden units are all dead or saturated. {self._likely_cause(x, targets)}"
        if large := _trouble.large_inputs(x):
            return large
        share = np.average((targets == self._decide(outputs[:1])).all(axis=1), weights=weights)
        if share > _trouble.IMBALANCED:
            return (
                f"The classes are imbalanced, and that one has {share:.0%} of the rows: weigh them with sample_weight."
            )
        return "It has learned too little: raise max_iter or learning_rate_init, or lower alpha."

    def _likely_cause(self, x: Any, targets: Array) -> str:
        return _trouble.large_inputs(x) or _trouble.high_rate(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags
