"""What the classifier and the regressor share: parameters, checks, starting weights and the calls into Rust."""

import warnings
from abc import ABC, abstractmethod
from copy import copy
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier as Original
from sklearn.utils import assert_all_finite, check_random_state, column_or_1d
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from .. import _lightmlp
from .._typing import Array
from ._engine import Optimizer, Plan, Problem, Seeded

FLOATS = np.float64, np.float32
# An infinite input can hide behind a few units that it happens to switch off, but not behind this many.
UNITS_THAT_SHOW_INFINITY = 32


def has_steps(mlp: Any) -> bool:
    if mlp.solver == "lbfgs":
        raise AttributeError("partial_fit is only available for stochastic optimizers. lbfgs is not stochastic.")
    return True


def _is_plain(x: Any) -> bool:
    """Whether scikit-learn's checks would return `x` as it is, provided that it is finite."""
    return type(x) is np.ndarray and x.ndim == 2 and x.size > 0 and x.dtype in FLOATS


class BaseMLP(BaseEstimator, ABC):  # type: ignore[misc]
    _parameter_constraints: ClassVar[dict[str, Any]] = Original._parameter_constraints

    coefs_: list[Array]
    intercepts_: list[Array]
    loss_curve_: list[float]
    best_loss_: float | None
    validation_scores_: list[float] | None
    best_validation_score_: float | None
    n_iter_: int
    t_: int
    _no_improvement_count: int
    _optimizer: Optimizer

    @classmethod
    def _get_param_names(cls) -> list[str]:
        return list(cls._read_param_names())

    @classmethod
    @cache
    def _read_param_names(cls) -> tuple[str, ...]:
        """Reading the constructor's signature takes as long as a small fit's first hundred steps."""
        return tuple(super()._get_param_names())

    def _keep(self, arguments: dict[str, Any]) -> None:
        """Stores the constructor's arguments under their own names."""
        self.__dict__.update((name, value) for name, value in arguments.items() if name != "self")

    @abstractmethod
    def _targets(self, y: Any, *, fresh: bool, incremental: bool) -> Array:
        """`y` as the engine takes it. Sets `n_outputs_` and `out_activation_` if the fit is `fresh`."""

    @abstractmethod
    def _find_trouble(self, x: Any, targets: Array, weights: Array | None, losses: list[float]) -> str | None:
        """What went wrong in a fit that ended with finite weights."""

    @abstractmethod
    def _likely_cause(self, x: Any, targets: Array) -> str: ...

    def _strata(self, targets: Array) -> Array | None:
        """What the validation split keeps in proportion."""
        return None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains on `X`, which may be sparse. An error in the input, or Ctrl-C, leaves the estimator as it was."""
        return self._fit(X, y, sample_weight, incremental=False)

    def _fit(self, X: Any, y: Any, sample_weight: Any, *, incremental: bool, **presets: Any) -> Self:
        if not (incremental and hasattr(self, "coefs_")):
            self._validate_params()
        # Training replaces the draft's attributes and changes none in place.
        draft = copy(self)
        draft.__dict__.update(presets)
        x, targets, weights = draft._train(X, y, sample_weight, incremental=incremental)
        self.__dict__ = draft.__dict__
        if not self._is_finite():
            raise ValueError(
                "Solver produced non-finite parameter weights. The input data may contain large values and need to be "
                f"preprocessed. Training diverged. {self._likely_cause(x, targets)}"
            )
        losses = [self.loss_] if self.solver == "lbfgs" else self.loss_curve_[-self.n_iter_ :]
        # One epoch on one chunk of a stream says too little about the model.
        if not (incremental and np.isfinite(self.loss_)) and (
            trouble := self._find_trouble(x, targets, weights, losses)
        ):
            warnings.warn(trouble, RuntimeWarning, stacklevel=3)
        if shortfall := self.__dict__.pop("_shortfall", None):
            warnings.warn(shortfall, ConvergenceWarning, stacklevel=3)
        return self

    def _train(self, X: Any, y: Any, sample_weight: Any, *, incremental: bool) -> tuple[Any, Array, Array | None]:
        sizes = self.hidden_layer_sizes
        hidden = list(sizes) if hasattr(sizes, "__iter__") else [sizes]
        if any(size <= 0 for size in hidden):
            raise ValueError(f"hidden_layer_sizes must be > 0, got {hidden}.")
        if self.early_stopping and incremental:
            raise ValueError("partial_fit does not support early_stopping=True")
        fresh = not (hasattr(self, "coefs_") and (self.warm_start or incremental))
        x, y = self._validate(X, y, reset=fresh)
        targets = self._targets(y, fresh=fresh, incremental=incremental)
        weights = None if sample_weight is None else _check_sample_weight(sample_weight, x)

        # A pass over X can cost a tenth of an epoch. It is saved where NaN or infinity must show in the result.
        sure_to_show = min(hidden, default=0) >= UNITS_THAT_SHOW_INFINITY and weights is None and fresh
        unchecked = sure_to_show and self.solver != "lbfgs" and not self.early_stopping
        if not unchecked:
            self._refuse_gaps(x)
        random_state = self._stream()
        if fresh:
            self._start([x.shape[1], *hidden, self.n_outputs_], x.dtype, random_state)
        problem = Problem.of(self, np.result_type(np.asarray(self.coefs_[0]), np.float32), x, targets, weights)
        try:
            if self.solver == "lbfgs":
                self._minimize(problem)
            else:
                self._descend(problem, random_state, incremental=incremental, unchecked=unchecked)
        except ValueError:
            self._refuse_gaps(x)
            raise
        if unchecked and not self._is_finite():
            self._refuse_gaps(x)
        return x, targets, weights

    def _stream(self) -> Any:
        """An MT19937 for the engine to draw from. Early stopping lends it to scikit-learn too."""
        if isinstance(self.random_state, int) and not self.early_stopping:
            return Seeded(self.random_state)
        given = check_random_state(self.random_state)
        is_twister = isinstance(given._bit_generator, np.random.MT19937)
        return given if is_twister else np.random.RandomState(given.randint(2**31))

    def _validate(self, X: Any, y: Any, *, reset: bool) -> tuple[Any, Any]:
        """scikit-learn's checks, less the search of `X` for NaN and infinity."""
        plain_y = type(y) is np.ndarray and y.ndim == 1 and y.dtype.kind in "biuf"
        if _is_plain(X) and plain_y and len(X) == len(y) and np.isfinite(y).all():
            self._match_columns(X, reset=reset)
            return X, y
        numeric = self.__sklearn_tags__().estimator_type == "regressor"
        checks = {"accept_sparse": "csr", "dtype": FLOATS, "multi_output": True, "y_numeric": numeric}
        X, y = validate_data(self, X, y, reset=reset, ensure_all_finite=False, **checks)
        return X, column_or_1d(y, warn=True) if y.ndim == 2 and y.shape[1] == 1 else y

    def _match_columns(self, x: Array, *, reset: bool) -> None:
        if hasattr(self, "feature_names_in_") or not (reset or x.shape[1] == getattr(self, "n_features_in_", None)):
            validate_data(self, x, reset=reset, skip_check_array=True)
        elif reset:
            self.n_features_in_ = x.shape[1]

    def _refuse_gaps(self, x: Any) -> None:
        with np.errstate(all="ignore"):
            if not np.isfinite(x.sum()):
                assert_all_finite(x, input_name="X", estimator_name=type(self).__name__)

    def _is_finite(self) -> bool:
        return all(np.isfinite(values).all() for values in self.coefs_ + self.intercepts_)

    def _start(self, widths: list[int], dtype: Any, random_state: Any) -> None:
        """Draws Glorot's uniform weights, in scikit-learn's order, and forgets any earlier fit."""
        logistic, single = self.activation == "logistic", dtype == np.float32
        self.coefs_, self.intercepts_ = _lightmlp.start_layers(widths, logistic, single, random_state)
        self.n_layers_, self.t_ = len(widths), 0
        for name in "_optimizer", "loss_curve_", "best_loss_", "validation_scores_", "best_validation_score_":
            self.__dict__.pop(name, None)

    def _minimize(self, problem: Problem) -> None:
        (self.coefs_, self.intercepts_), self.n_iter_, self.loss_, converged = _lightmlp.minimize(problem, self)
        if not converged and np.isfinite(self.loss_):
            limit = f"max_iter={self.max_iter}" if self.n_iter_ == self.max_iter else f"max_fun={self.max_fun}"
            self._shortfall = (
                f"lbfgs failed to converge after {self.n_iter_} iteration(s): it reached the limit of {limit}. "
                "Raise that, or scale the data."
            )

    def _descend(self, problem: Problem, random_state: Any, *, incremental: bool, unchecked: bool) -> None:
        earlier = getattr(self, "_optimizer", None)
        optimizer = copy(earlier) if earlier and incremental else Optimizer.of(self)
        if earlier and not incremental:
            optimizer.inherit(earlier)
        if optimizer.moments is not None and optimizer.moments.dtype != problem.y.dtype:
            optimizer.steps, optimizer.moments = 0, None
        split = self._split(problem.y, random_state) if self.early_stopping else None
        best_loss = getattr(self, "best_loss_", None)
        best_loss = np.inf if best_loss is None else best_loss
        plan = Plan(
            alpha=self.alpha,
            batch_size=self._batch_rows(len(split[0] if split else problem.y)),
            epochs=1 if incremental else self.max_iter,
            shuffle=bool(self.shuffle),
            tol=self.tol,
            n_iter_no_change=self.n_iter_no_change,
            verbose=bool(self.verbose),
            unchecked=unchecked,
            split=split,
            rows_seen=self.t_,
            # Each `fit` has its full patience, measured against its own losses.
            best_loss=best_loss if incremental else np.inf,
            no_improvement_count=getattr(self, "_no_improvement_count", 0) if incremental else 0,
        )
        (self.coefs_, self.intercepts_), record = _lightmlp.descend(problem, plan, optimizer, random_state)

        self._optimizer, self._no_improvement_count = optimizer, record["no_improvement_count"]
        self.n_iter_, self.t_, self.loss_ = len(record["losses"]), record["rows_seen"], record["losses"][-1]
        self.loss_curve_ = getattr(self, "loss_curve_", []) + record["losses"]
        scores = (getattr(self, "validation_scores_", None) or []) + record["scores"]
        self.validation_scores_, self.best_validation_score_ = (scores, record["best_score"]) if split else (None, None)
        self.best_loss_ = None if split else min(best_loss, record["best_loss"])
        if not (incremental or record["converged"]):
            self._shortfall = (
                f"Stochastic Optimizer: Maximum iterations ({self.max_iter}) reached and the optimization hasn't "
                "converged yet."
            )

    def _split(self, targets: Array, random_state: Any) -> tuple[list[int], list[int]]:
        options = {"test_size": self.validation_fraction, "stratify": self._strata(targets)}
        training, validation = train_test_split(np.arange(len(targets)), random_state=random_state, **options)
        if len(validation) < 2:
            raise ValueError(
                "The validation set is too small. Increase 'validation_fraction' or the size of your dataset."
            )
        return training.tolist(), validation.tolist()

    def _batch_rows(self, rows: int) -> int:
        if self.batch_size == "auto":
            return min(200, rows)
        if self.batch_size > rows:
            warnings.warn(
                "Got `batch_size` less than 1 or larger than sample size. It is going to be clipped", stacklevel=6
            )
        return min(int(self.batch_size), rows)

    def _outputs(self, X: Any) -> Array:
        """The output layer's values for a user's `X`."""
        if not hasattr(self, "coefs_"):
            check_is_fitted(self, "coefs_")
        if _is_plain(X):
            self._match_columns(X, reset=False)
            self._refuse_gaps(X)
        else:
            X = validate_data(self, X, accept_sparse="csr", reset=False)
        return self._forward(X)

    def _forward(self, x: Any) -> Array:
        single = np.result_type(x.dtype, np.asarray(self.coefs_[0])) == np.float32
        dtype = np.dtype(np.float32 if single else np.float64)
        return _lightmlp.forward(Problem.of(self, dtype, x, np.empty((x.shape[0], 0))))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags
