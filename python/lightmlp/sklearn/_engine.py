"""What the estimators hand to the extension module, which reads these fields by name."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse

from .. import _lightmlp
from .._typing import Array


class Seeded:
    """The state of `RandomState(seed)`. Making, reading and setting a real one takes a third of a small fit's start."""

    def __init__(self, seed: int) -> None:
        self.state = _lightmlp.seeded_state(seed)

    def get_state(self) -> tuple[Any, ...]:
        return self.state

    def set_state(self, state: tuple[Any, ...]) -> None:
        self.state = state


class Problem(NamedTuple):
    """A network and its rows, all in one precision."""

    single: bool
    coefs: list[Array]
    intercepts: list[Array]
    activation: str
    out_activation: str
    x: Array | tuple[int, Array, Array, Array]
    y: Array
    weights: Array | None

    @classmethod
    def of(cls, mlp: Any, dtype: np.dtype[Any], x: Any, y: Array, weights: Array | None = None) -> "Problem":
        """Copies only what has another type or layout than the engine reads."""

        def plain(values: Any, dtype: Any = dtype) -> Array:
            array = np.ascontiguousarray(values, dtype)
            return array if array.flags.aligned else array.copy()

        if issparse(x):
            x = x.tocsr()
            x = x.shape[1], plain(x.indptr, np.uintp), plain(x.indices, np.int32).view(np.uint32), plain(x.data)
        else:
            x = plain(x)
        coefs, intercepts = list(map(plain, mlp.coefs_)), list(map(plain, mlp.intercepts_))
        weights = None if weights is None else plain(weights)
        return cls(dtype == np.float32, coefs, intercepts, mlp.activation, mlp.out_activation_, x, plain(y), weights)


class Plan(NamedTuple):
    """One call's worth of SGD or Adam."""

    alpha: float
    batch_size: int
    epochs: int
    shuffle: bool
    tol: float
    n_iter_no_change: float
    verbose: bool
    unchecked: bool
    split: tuple[list[int], list[int]] | None
    rows_seen: int
    best_loss: float
    no_improvement_count: int


@dataclass
class Optimizer:
    """The settings and state of SGD or Adam. It holds no weights, so a pickled copy goes on as the original would."""

    solver: str
    schedule: str
    learning_rate_init: float
    power_t: float
    momentum: float
    nesterov: bool
    beta_1: float
    beta_2: float
    epsilon: float
    learning_rate: float
    steps: int = 0
    moments: Array | None = None

    @classmethod
    def of(cls, mlp: Any) -> "Optimizer":
        schedule = mlp.learning_rate if mlp.solver == "sgd" else "constant"
        rate = mlp.learning_rate_init
        if schedule == "invscaling":
            rate /= (mlp.t_ + 1) ** mlp.power_t
        sgd = mlp.power_t, mlp.momentum, bool(mlp.nesterovs_momentum)
        return cls(mlp.solver, schedule, mlp.learning_rate_init, *sgd, mlp.beta_1, mlp.beta_2, mlp.epsilon, rate)

    def inherit(self, earlier: "Optimizer") -> None:
        """Takes over the earlier optimiser's moments, if they mean the same here."""
        if earlier.solver == self.solver and (self.solver == "adam" or (earlier.momentum > 0) == (self.momentum > 0)):
            self.steps, self.moments = earlier.steps, earlier.moments
