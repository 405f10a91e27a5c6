from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from scipy.sparse import issparse
from sklearn.base import RegressorMixin
from sklearn.neural_network import MLPRegressor as Original
from sklearn.utils.metaestimators import available_if

from .._typing import Array
from . import _trouble
from ._base import BaseMLP, has_steps


class MLPRegressor(RegressorMixin, BaseMLP):  # type: ignore[misc]
    """`sklearn.neural_network.MLPRegressor`, with the same parameters, methods and fitted attributes."""

    _parameter_constraints: ClassVar[dict[str, Any]] = Original._parameter_constraints

    def __init__(
        self,
        loss: str = "squared_error",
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
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Trains for one epoch."""
        return self._fit(X, y, sample_weight, incremental=True)

    def predict(self, X: Any) -> Array:
        """One value for each row, or a row of values if there are several targets."""
        outputs = self._outputs(X)
        return outputs.ravel() if outputs.shape[1] == 1 else outputs

    def _targets(self, y: Any, *, fresh: bool, incremental: bool) -> Array:
        targets: Array = (y.toarray() if issparse(y) else y).reshape(y.shape[0], -1)
        if fresh:
            self.n_outputs_ = targets.shape[1]
            self.out_activation_ = "exp" if self.loss == "poisson" else "identity"
        return targets if targets.dtype.kind == "f" else targets.astype(float)

    def _find_trouble(self, x: Any, targets: Array, weights: Array | None, losses: list[float]) -> str | None:
        constant_loss = _trouble.constant_loss(targets, poisson=self.out_activation_ == "exp")
        if diverged := _trouble.divergence(losses, constant_loss):
            return f"{diverged} {self._likely_cause(x, targets)}"
        if losses[-1] > _trouble.POOR * constant_loss and (scale := _trouble.bad_scale(targets)):
            return f"The fit is poor: its loss is {losses[-1]:.3g}, and a constant's is {constant_loss:.3g}. {scale}"
        if not losses[-1] > _trouble.POOR * constant_loss > 0:
            return None
        checked = _trouble.affordable(x, self.n_iter_)
        if _trouble.outputs_if_alike(self._forward, np.asarray, checked) is not None:
            rows = _trouble.rows_named(checked, x)
            return f"The model predicts one value for {rows}. {self._likely_cause(x, targets)}"
        return None

    def _likely_cause(self, x: Any, targets: Array) -> str:
        causes = filter(None, [_trouble.large_inputs(x), _trouble.bad_scale(targets)])
        return " ".join(causes) or _trouble.high_rate(self)
