"""Looking inside a `Network`: its gradient, hidden units and symmetries, and the shape of its loss.

Hidden layers count from 0. No function changes the networks that it is given.
"""

from ._lightmlp import (
    Hessian,
    align,
    between,
    check_gradient,
    derivatives,
    flip_units,
    hidden_layers,
    loss_along_line,
    loss_over_plane,
    merge_linear_layers,
    permute_units,
)

__all__ = [
    "Hessian",
    "align",
    "between",
    "check_gradient",
    "derivatives",
    "flip_units",
    "hidden_layers",
    "loss_along_line",
    "loss_over_plane",
    "merge_linear_layers",
    "permute_units",
]
