"""An estimator's parameters to and from the library's settings, which cross as JSON.

A parameter that is not named here is an option for networks, under the same name in both.
"""

import json
import os
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils import check_random_state

from .._lightmlp import basis_named
from .frames import Frame

_LISTS = {"ignore": "ignore", "use": "keep", "categorical": "categorical"}
_SINGLES = "weight", "group", "time"
_GENERAL = {"model", "validation", "class_weight", "random_state", "n_jobs", "verbose", *_LISTS, *_SINGLES}


def to_json(parameters: dict[str, Any], frame: Frame, roles: dict[str, Any]) -> str:
    """`roles` has the targets and the task, and the weights and groups if they were given to `fit`."""
    settings = {
        "roles": _roles(parameters, frame, roles),
        "method": _method(parameters),
        "class_weights": _class_weights(parameters.get("class_weight")),
        "validation": parameters["validation"],
        "seed": _seed(parameters["random_state"]),
    }
    for name, value in parameters.items():
        if isinstance(value, float) and not np.isfinite(value):
            raise ValueError(f"{name} must be finite, but it is {value}")
    return json.dumps(settings, default=_plain)


def to_parameters(settings: dict[str, Any]) -> dict[str, Any]:
    ((model, options),) = settings["method"].items()
    if isinstance(basis := options.get("basis"), dict):
        ((name, size),) = basis.items()
        options["basis"] = ":".join([name, *(str(number) for number in size.values() if number is not None)])
    weights, roles = settings["class_weights"], settings["roles"]
    return {
        **options,
        **{name: roles[role] or None for name, role in _LISTS.items()},
        **{name: roles[name] for name in _SINGLES},
        "model": model,
        "class_weight": dict(weights["given"]) if isinstance(weights, dict) else None if weights == "none" else weights,
        "validation": settings["validation"],
        "random_state": settings["seed"],
    }


def threads(n_jobs: Any) -> int:
    """As joblib counts, except that `None` is all cores. For the library, that is 0."""
    if n_jobs is None or n_jobs == -1:
        return 0
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise ValueError(f"n_jobs must be None or a whole number other than 0, but it is {n_jobs!r}")
    return int(n_jobs) if int(n_jobs) > 0 else max((os.cpu_count() or 1) + 1 + int(n_jobs), 1)


def column_name(frame: Frame, column: Any) -> str:
    """An array's columns are given by their indices."""
    return f"x{column}" if isinstance(column, Integral) and not frame.named else str(column)


def column_names(frame: Frame, columns: Any) -> list[str]:
    listed = [] if columns is None else [columns] if isinstance(columns, str | Integral) else columns
    return [column_name(frame, column) for column in listed]


def _roles(parameters: dict[str, Any], frame: Frame, given: dict[str, Any]) -> dict[str, Any]:
    singles = {name: None if parameters[name] is None else column_name(frame, parameters[name]) for name in _SINGLES}
    found: dict[str, Any] = singles | given
    for name, role in _LISTS.items():
        found[role] = column_names(frame, parameters[name])
    taken = {*found["targets"], *found["ignore"], *found["categorical"], *(found[name] for name in _SINGLES)}
    found["categorical"] += [name for name in frame.categorical() if name not in taken]
    return found


def _method(parameters: dict[str, Any]) -> dict[str, Any]:
    model = parameters["model"]
    options = {name: value for name, value in parameters.items() if name not in _GENERAL and value is not None}
    for name, usual in ("recipe", "auto"), ("effort", "normal"):
        if options.get(name) == usual:
            del options[name]
    linear = {"basis", "ridge"}
    allowed = {"mlp": options.keys() - linear, "perceptron": {"epochs"}, "linear": linear}
    if not isinstance(model, str) or model not in allowed:
        raise ValueError(f"model must be 'mlp', 'perceptron' or 'linear', but it is {model!r}")
    if unused := options.keys() - allowed[model]:
        raise ValueError(f"model={model!r} does not take {', '.join(sorted(unused))}")
    if model == "linear":
        options = {"basis": basis_named(options.get("basis", "plain")), "ridge": options.get("ridge", 0)}
    if isinstance(hidden := options.get("hidden"), Integral):
        options["hidden"] = [hidden] if hidden else []
    return {model: options}


def _class_weights(weights: Any) -> Any:
    if weights is None or isinstance(weights, str):
        return weights or "none"
    return {"given": [[str(label), weight] for label, weight in dict(weights).items()]}


def _seed(random_state: Any) -> Any:
    return random_state if isinstance(random_state, Integral) else check_random_state(random_state).randint(2**31)


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    raise TypeError(f"a parameter cannot be of the type {type(value).__name__}")
