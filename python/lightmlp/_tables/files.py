"""Estimators from model files."""

from collections.abc import Callable
from contextlib import suppress
from os import PathLike
from typing import Any

import numpy as np

from .._lightmlp import Model
from .._typing import Array
from . import settings
from .classifier import Classifier
from .regressor import Regressor


def load(path: str | PathLike[str]) -> Any:
    """The `Classifier` or `Regressor` in a file from `save` or `lightmlp train`. Loading runs no code."""
    model = Model.load(path)
    estimator = Classifier() if model.labels else Regressor()
    known = estimator.get_params()
    estimator.set_params(
        **{name: value for name, value in settings.to_parameters(model.settings).items() if name in known}
    )
    # These were arguments of `fit`, not columns.
    for role, argument in ("weight", "sample_weight"), ("group", "groups"):
        if getattr(estimator, role) == argument:
            setattr(estimator, role, None)
    estimator._adopt(model, model.features, named=True)
    if isinstance(estimator, Classifier):
        estimator._set_classes(_typed(model.labels))
    return estimator


def _typed(labels: list[str]) -> Array:
    """A file holds labels as text. They become numbers or booleans only if Python spells those the same: `01` stays."""
    readers: list[Callable[[str], Any]] = [int, {"False": False, "True": True}.__getitem__, _number]
    for read in readers:
        with suppress(ValueError, KeyError):
            values = [read(label) for label in labels]
            if list(map(str, values)) == labels:
                return np.array(values)
    return np.array(labels, dtype=object)


def _number(label: str) -> float:
    return float(label) if "." in label else int(label)
