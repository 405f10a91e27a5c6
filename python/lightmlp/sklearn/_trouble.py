"""Why a fit went wrong, in words."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from .._typing import Array

# A network starts with weights that suit inputs and targets near 1. These are far from it.
LARGE = 100.0
SMALL = 0.01
# A loss that ends this many times above both its lowest and a constant guess's has blown up.
BLOWN_UP = 10.0
# A fit is poor if it leaves this share of a constant guess's loss.
POOR = 0.5
# The largest class's share, from which always predicting it is blamed on the classes.
IMBALANCED = 0.75
# Rows that are tried before all are, to see whether the predictions vary.
SAMPLE = 64
# After a much shorter fit, predicting every row would add too much to its time.
EPOCHS_FOR_A_FULL_CHECK = 16
LEAST_CHECKED = 512


def large_inputs(x: Any) -> str | None:
    largest = max(float(x.max()), -float(x.min()))
    if largest > LARGE:
        return f"X holds values as large as {largest:.3g}: standardise it, for example with StandardScaler."
    return None


def high_rate(mlp: Any) -> str:
    """The cause that is left when the data is well scaled."""
    if mlp.solver == "lbfgs":
        return f"The data is well scaled: try a lower alpha than {mlp.alpha:g}, or another random_state."
    rate = mlp.learning_rate_init
    return f"The data is well scaled, so the learning rate is likely too high: try learning_rate_init={rate / 10:g}."


def constant_loss(targets: Array, *, poisson: bool) -> float:
    """The loss of always predicting the mean, as a regressor reports it."""
    with np.errstate(all="ignore"):
        if poisson:
            return float(np.nansum(targets * np.log(targets / targets.mean(axis=0))) / len(targets))
        return float(0.5 * targets.var(axis=0, dtype=float).mean())


def bad_scale(targets: Array) -> str | None:
    with np.errstate(all="ignore"):
        centres, spreads = targets.mean(axis=0, dtype=float), targets.std(axis=0, dtype=float)
    for centre, spread in zip(centres, spreads, strict=True):
        if not np.hypot(centre, spread) <= LARGE or 0 < spread < SMALL * max(1, abs(centre)):
            return (
                f"The target is badly scaled, with a mean of {centre:.3g} and a standard deviation of {spread:.3g}: "
                "standardise it, for example with TransformedTargetRegressor(transformer=StandardScaler())."
            )
    return None


def divergence(losses: Sequence[float], constant_loss: float) -> str | None:
    curve = np.fromiter(losses, float)
    if not np.isfinite(curve).all():
        return f"Training diverged: the loss stopped being finite in iteration {np.isfinite(curve).argmin() + 1}."
    if curve[-1] > BLOWN_UP * curve.min() and curve[-1] > BLOWN_UP * constant_loss > 0:
        return f"Training diverged: the loss rose from {curve.min():.3g} to {curve[-1]:.3g}."
    return None


def affordable(x: Any, epochs: int) -> Any:
    """Evenly spaced rows, few enough to predict in a small share of the training's time. After a usual fit, all."""
    step = min(EPOCHS_FOR_A_FULL_CHECK // max(epochs, 1), x.shape[0] // LEAST_CHECKED)
    return x[::step] if step > 1 else x


def is_constant(values: Array) -> bool:
    return bool((values == values[0]).all())


def outputs_if_alike(forward: Callable[[Any], Array], decide: Callable[[Array], Array], x: Any) -> Array | None:
    """The outputs for `x`, if every row gets the same decision from them."""
    for rows in x[:: max(x.shape[0] // SAMPLE, 1)], x:
        if not is_constant(decide(outputs := forward(rows))):
            return None
    return outputs


def rows_named(checked: Any, x: Any) -> str:
    count = checked.shape[0]
    return "every training row" if count == x.shape[0] else f"all of a sample of {count:,} training rows"
