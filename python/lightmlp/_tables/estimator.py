"""What `Classifier` and `Regressor` share."""

import re
import sys
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .._lightmlp import Model, Network, Table, find_columns
from .._typing import Array
from . import cells, progress, settings
from .frames import Frame, as_column
from .job import Job

Columns = Sequence[str | int] | str | None

STREAMED_MEMBERS = 5


class DataWarning(UserWarning):
    """Something about a table that its owner should hear of, such as a column that was left out."""


def has_networks(estimator: "Estimator") -> bool:
    return estimator.model == "mlp"


@dataclass(kw_only=True, eq=False, repr=False)
class Estimator(BaseEstimator, ABC):  # type: ignore[misc]
    """The fields are the parameters. Each is the command's flag of that name, and `None` leaves it to the recipe."""

    model: str = "mlp"
    recipe: str = "auto"
    effort: str = "normal"
    hidden: Sequence[int] | int | None = None
    activation: str | None = None
    loss: str | None = None
    optimizer: str | None = None
    learning_rate: float | None = None
    epochs: int | None = None
    batch_size: int | str | None = None
    weight_decay: float | None = None
    dropout: float | None = None
    init_scale: float | None = None
    members: int | None = None
    patience: int | None = None
    validation: float | None = None
    basis: str | None = None
    ridge: float | None = None
    ignore: Columns = None
    use: Columns = None
    categorical: Columns = None
    weight: str | int | None = None
    group: str | int | None = None
    time: str | int | None = None
    random_state: int | np.random.RandomState | None = 0
    n_jobs: int | None = None
    verbose: bool = False

    _task: ClassVar[str]
    _model: Model = field(init=False)
    # The names that `fit` saw, without the cells.
    _columns: Frame = field(init=False)

    @abstractmethod
    def _target_columns(self, y: Any) -> list[tuple[Any, Any]]:
        """Each column of `y`, with its name if it has one."""

    @abstractmethod
    def _note_target(self, model: Model, columns: list[Any]) -> None:
        """Remembers what predictions need of the target's columns."""

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        X_val: Any = None,
        y_val: Any = None,
        sample_weight_val: Any = None,
        client: Any = None,
    ) -> Self:
        """Trains on a table: NumPy, pandas, Polars or Arrow. `y` holds the targets, or names their column of `X`.

        Rows with the same `groups` stay in one fold. `X_val` and `y_val` replace the folds. With a Dask `client`, the
        members train on its cluster, and the model is the same.
        """
        validation = None if X_val is None and y_val is None else (X_val, y_val, sample_weight_val)
        return self._fit(X, y, sample_weight, groups=groups, validation=validation, client=client)

    def _fit(
        self,
        X: Any,
        y: Any,
        weights: Any,
        *,
        groups: Any = None,
        validation: tuple[Any, Any, Any] | None = None,
        client: Any = None,
        labels: Any = None,
        **overrides: Any,
    ) -> Self:
        features, targets = self._separate(Frame.of(X), y)
        if not features.names:
            shape = features.rows, 0
            raise ValueError(f"Found 0 feature(s) (shape={shape}) while a minimum of 1 is required.")
        features = self._without_ignored(features)
        if features.rows == 1:
            raise ValueError("X has 1 sample, and training needs at least two")
        if weights is None and validation and validation[2] is not None:
            weights = np.ones(features.rows)
        frame, roles = features, dict[str, Any](task=self._task, targets=[])
        for number, (name, column) in enumerate(targets, 1):
            usual = "target" if len(targets) == 1 else f"target_{number}"
            roles["targets"].append(frame.unused_name(name if isinstance(name, str) and name.strip() else usual))
            frame = frame.with_column(roles["targets"][-1], column)
        for role, name, column in ("weight", "sample_weight", weights), ("group", "groups", groups):
            if column is not None and getattr(self, role) is not None:
                raise ValueError(f"give the parameter {role} or fit's {name}, not both")
            if column is not None:
                roles[role] = frame.unused_name(name)
                frame = frame.with_column(roles[role], as_column(column))

        held_out = None
        if validation:
            X_val, y_val, weights_val = validation
            held_out = self._labelled(
                X_val, y if y_val is None and _names_columns(features, y) else y_val, features, roles["targets"]
            )
            if weights_val is not None:
                held_out = held_out.with_column(roles["weight"], as_column(weights_val))
        job = Job(
            (frame.names, frame.blocks()),
            None if held_out is None else (held_out.names, held_out.blocks()),
            settings.to_json(self.get_params() | overrides, frame, roles),
            None if labels is None else (["labels"], [cells.block(labels)]),
        )
        with progress.bar(shown=bool(self.verbose)) as draw:
            model = job.run(settings.threads(self.n_jobs), client, draw)
        self._note_target(model, [column for _, column in targets] if labels is None else [labels])
        self._adopt(model, features.names, named=features.named)
        _warn([note for note, surprising in model.notes if surprising])
        if self.verbose:
            print(model.describe(), file=sys.stderr)
        return self

    def _partial_fit(self, X: Any, y: Any, weights: Any, labels: Any = None) -> Self:
        if cells.is_lazy(X):
            from .dask import partitions

            for part in partitions(X, y, weights):
                self._partial_fit(*part, labels=labels)  # type: ignore[misc]
            return self
        if not self.__sklearn_is_fitted__():
            # Left a free hand, the recipe may settle on a linear model, which later rows could not bend.
            members = STREAMED_MEMBERS if self.members is None and self.recipe == "auto" else self.members
            return self._fit(X, y, weights, labels=labels, members=members)
        frame = self._labelled(X, y, self._columns, self._model.targets)
        weight = None if self.weight is None else settings.column_name(frame, self.weight)
        if weights is not None:
            frame = frame.with_column(weight := frame.unused_name("sample_weight"), as_column(weights))
        self._model, unseen = self._model.updated(frame.table(), weight, settings.threads(self.n_jobs))
        _warn(unseen)
        return self

    def _adopt(self, model: Model, names: list[str], *, named: bool) -> None:
        self._model, self._columns = model, Frame(names, None, [], named)
        self.n_features_in_ = len(names)
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(names, dtype=object)

    def _separate(self, frame: Frame, y: Any) -> tuple[Frame, list[tuple[Any, Any]]]:
        """The features, and each target with its name."""
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        if not _names_columns(frame, y):
            return frame, self._target_columns(y)
        names = [y] if isinstance(y, str) else y
        found = find_columns(frame.names, names)
        rest = frame.select([index for index in range(len(frame.names)) if index not in found])
        return rest, [(frame.names[index], self._target_columns(frame.column(index))[0][1]) for index in found]

    def _labelled(self, X: Any, y: Any, like: Frame, names: list[str]) -> Frame:
        """`X`, with `y` under these names."""
        frame, targets = self._separate(Frame.of(X), y)
        if len(targets) != len(names):
            raise ValueError(f"y has {len(targets)} columns, but the model has {len(names)} targets")
        frame = self._without_ignored(self._matched(frame, like))
        for name, (_, column) in zip(names, targets, strict=True):
            frame = frame.with_column(name, column)
        return frame

    def _without_ignored(self, frame: Frame) -> Frame:
        return frame.emptied(settings.column_names(frame, self.ignore))

    def _matched(self, frame: Frame, like: Frame) -> Frame:
        """Columns go by name if both tables have names, and otherwise by position."""
        if frame.named and (like.named or set(like.names) <= set(frame.names)):
            return frame
        if len(frame.names) == len(like.names):
            return replace(frame, names=like.names)
        # A model file does not know of an array's columns that were left out, but names the others by position.
        if (
            like.named
            and all(re.fullmatch(r"x\d+", name) for name in like.names)
            and set(like.names) < set(frame.names)
        ):
            return frame
        given, expected = len(frame.names), len(like.names)
        raise ValueError(f"X has {given} features, but {type(self).__name__} is expecting {expected} features as input")

    def _table(self, X: Any) -> Table:
        """The columns of `X` that the model reads."""
        model = self._fitted()
        if type(X) is dict and (row := model.row(X)):
            return row
        frame = self._matched(Frame.of(X), self._columns)
        return (frame if frame.matrix is not None else frame.select(find_columns(frame.names, model.features))).table()

    def _outputs(self, X: Any) -> Array:
        table = self._table(X)
        outputs, unseen = self._model.predict(table, settings.threads(self.n_jobs))
        if unseen:
            _warn(unseen)
        return outputs

    def _lazily(self, method: Callable[[Any], Array], X: Any, names: list[Any] | None, dtype: Any) -> Any:
        from .dask import by_partition

        return by_partition(method, X, names, dtype)

    def _fitted(self) -> Model:
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)
        return self._model

    def evaluate(self, X: Any, y: Any = None) -> dict[str, Any]:
        """The scores that `lightmlp evaluate --json` gives."""
        return self._fitted().evaluate(self._scored(X, y), settings.threads(self.n_jobs))

    def _scored(self, X: Any, y: Any) -> Table:
        """`X` with its targets. Without `y`, it has them if it has their columns."""
        targets = self._fitted().targets
        if y is None:
            return self._without_ignored(self._matched(Frame.of(X), self._columns)).table()
        return self._labelled(X, y, self._columns, targets).table()

    def describe(self) -> str:
        """What was understood of the table, and the scores beside a linear model's and a constant guess's."""
        return self._fitted().describe()

    def encode(self, X: Any) -> Array:
        """The matrix that the networks take: scaled numbers, then flags for gaps, then a code for each category."""
        return self._fitted().encode(self._table(X), settings.threads(self.n_jobs))

    def hidden_activations(self, X: Any, member: int = 0) -> list[Array]:
        """One member's hidden layers, each as rows × units."""
        if not self.networks_:
            raise ValueError(f"model={self.model!r} has no hidden units")
        return self.networks_[member].hidden_activations(self.encode(X))

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the model file that the command reads, in one step."""
        self._fitted().save(path)

    def to_onnx(self, path: str | PathLike[str], *, interval: float | None = None) -> None:
        """Writes an ONNX graph with an input for each column. A regressor's `interval` adds `lower` and `upper`."""
        self._fitted().to_onnx(path, interval)

    @property
    def networks_(self) -> list[Network]:
        """A copy of each member, to analyse on the matrix from `encode`."""
        return self._fitted().networks

    @property
    def members_(self) -> list[dict[str, Any]]:
        """How each member was trained: its plan, its curve of losses, and the epoch that was kept."""
        return self._fitted().members

    @property
    def summary_(self) -> dict[str, Any]:
        """The scores from training, which rows they come from, the baselines' scores, and notes on the table."""
        return self._fitted().summary | {"notes": [note for note, _ in self._model.notes]}

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def _names_columns(frame: Frame, y: Any) -> bool:
    """Whether `y` is a name, or a list of names that cannot be a label for each row."""
    if isinstance(y, list) and frame.named and 0 < len(y) < min(frame.rows, len(frame.names) + 1):
        return all(isinstance(name, str) for name in y)
    return isinstance(y, str)


def _warn(sentences: list[str]) -> None:
    """Warns at the first caller outside this package."""
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals["__name__"].startswith("lightmlp."):
        level, frame = level + 1, frame.f_back
    for sentence in sentences:
        warnings.warn(sentence, DataWarning, stacklevel=level)
