"""Class labels to and from the network's targets, with no one-hot matrix."""

from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.preprocessing import LabelBinarizer

from .._typing import Array


def classes_of(y: Any) -> Array:
    """The sorted labels, or an error if `y` does not hold classes."""
    if y.ndim == 1 and y.dtype.kind in "iu" and 0 <= y.min() <= y.max() < len(y):
        return np.flatnonzero(np.bincount(y.astype(np.intp, copy=False))).astype(y.dtype)
    classes: Array = LabelBinarizer().fit(y).classes_
    return classes


def check_known(found: Array, classes: Array, *, all_present: bool) -> None:
    if all_present and set(found) != set(classes):
        raise ValueError(
            "warm_start can only be used where `y` has the same classes as in the previous call to fit. "
            f"Previously got {classes}, `y` has {found}"
        )
    if not set(found) <= set(classes):
        raise ValueError(f"`y` has classes not in `self.classes_`. `self.classes_` has {classes}. 'y' has {found}.")


def encode(y: Any, classes: Array) -> Array:
    """One column of class indices, or for multi-label targets a column of flags for each label."""
    if y.ndim == 2:
        return np.asarray(y.toarray() if issparse(y) else y, dtype=bool)
    are_indices = (
        y.dtype.kind in "iu" and classes.dtype.kind in "iu" and (classes[0], classes[-1]) == (0, len(classes) - 1)
    )
    indices: Array = y if are_indices else np.searchsorted(classes, y)
    return indices[:, None]


def decide(probabilities: Array, *, multilabel: bool) -> Array:
    """The targets, as `encode` gives them, that the network's outputs stand for."""
    if multilabel or probabilities.shape[1] == 1:
        return (probabilities > 0.5).astype(int)
    return np.expand_dims(probabilities.argmax(axis=1), 1)
