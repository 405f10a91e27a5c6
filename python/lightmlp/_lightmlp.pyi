from typing import Any

import numpy as np

from ._typing import Array
from .sklearn._engine import Optimizer, Plan, Problem

__version__: str

_Layers = tuple[list[Array], list[Array]]

def check_widths(widths: list[int]) -> None: ...
def descend(
    problem: Problem, plan: Plan, optimizer: Optimizer, random_state: np.random.RandomState
) -> tuple[_Layers, dict[str, Any]]: ...
def minimize(problem: Problem, plan: object) -> tuple[_Layers, int, float, bool]: ...
def forward(problem: Problem) -> Array: ...
