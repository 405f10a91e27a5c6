from dataclasses import dataclass
from typing import Any, ClassVar, Self

from sklearn.base import RegressorMixin
from sklearn.utils.metaestimators import available_if

from .._lightmlp import Model
from .._typing import Array
from . import cells
from .estimator import Estimator, has_networks
from .frames import Frame, as_column


@dataclass(kw_only=True, eq=False, repr=False)
class Regressor(RegressorMixin, Estimator):  # type: ignore[misc]
    """Predicts numbers from a table as it comes: strings, categories, dates and gaps included. It needs no tuning.

    The parameters are the flags of `lightmlp train`, with `random_state` for `--seed` and `n_jobs` for `--threads`.
    `verbose` shows a progress bar and the scores.
    """

    _task: ClassVar[str] = "regression"

    def predict(self, X: Any) -> Any:
        """A value for each row, or rows × targets. `X` may also be one row as a dict, or be on Dask."""
        if cells.is_lazy(X):
            targets = self._fitted().targets
            return self._lazily(self.predict, X, targets if len(targets) > 1 else None, float)
        return _shaped(self._outputs(X))

    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[Array, Array]:
        """The lower and the upper ends of intervals that hold the truth for about this share of new rows."""
        lower, upper = self._fitted().interval(self._outputs(X), level)
        return _shaped(lower), _shaped(upper)

    @available_if(has_networks)  # type: ignore[untyped-decorator]
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learns from one more chunk of a table, or from each partition of a Dask frame in turn.

        The first chunk is fitted in full, and settles the columns and their levels. Each later chunk gets one pass.
        """
        return self._partial_fit(X, y, sample_weight)

    def _target_columns(self, y: Any) -> list[tuple[Any, Any]]:
        if not hasattr(y, "columns") and getattr(column := as_column(y), "ndim", 1) == 1:
            return [(getattr(column, "name", None), column)]
        frame = Frame.of(y)
        return [(name if frame.named else None, frame.column(index)) for index, name in enumerate(frame.names)]

    def _note_target(self, model: Model, columns: list[Any]) -> None:
        """The model knows all that is needed."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags


def _shaped(outputs: Array) -> Array:
    return outputs.ravel() if outputs.shape[1] == 1 else outputs
