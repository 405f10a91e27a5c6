"""Why a fit went wrong, and whether two fits are the same."""

import html
from collections.abc import Iterator, Mapping
from os import PathLike
from typing import Any

from .. import _lightmlp
from . import settings
from .estimator import Estimator


class Report(Mapping[str, Any]):
    """Prints as the command's text, and holds what its `--json` does, by key or as attributes."""

    def __init__(self, data: dict[str, Any], text: str) -> None:
        self._data, self._text = data, text

    def __getitem__(self, key: str) -> Any:
        return self._data[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._data:
            raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")
        return self._data[name]

    def __repr__(self) -> str:
        return self._text


class Diagnosis(Report):
    """Its `findings` each have a `kind`, `evidence` and `advice`. A notebook shows it as a page with plots."""

    def __init__(self, found: _lightmlp.Diagnosis) -> None:
        super().__init__(found.data(), found.text())
        self._found = found

    def save(self, path: str | PathLike[str]) -> None:
        """Writes the page as one HTML file."""
        self._found.save(path)

    def _repr_html_(self) -> str:
        # A frame keeps the page's styles and the notebook's apart. The base keeps its links inside it.
        page = html.escape(f'<base href="about:srcdoc">{self._found.html()}')
        style = "width: 100%; height: 80vh; min-height: 600px; border: 0"
        return f'<iframe title="Diagnosis" style="{style}" srcdoc="{page}"></iframe>'


def diagnose(model: Estimator, X: Any, y: Any = None) -> Diagnosis:
    """Examines a fitted `Classifier` or `Regressor` on a table. New rows, with their targets `y`, show the most."""
    fitted = _fitted(model)
    return Diagnosis(_lightmlp.Diagnosis(fitted, model._scored(X, y), settings.threads(model.n_jobs)))


def compare(first: Estimator, second: Estimator, X: Any, y: Any = None) -> Report:
    """Aligns the hidden units of two fits of one table, and gives the loss on the line between them."""
    models = _fitted(first), _fitted(second)
    return Report(*_lightmlp.compare(*models, first._scored(X, y), settings.threads(first.n_jobs)))


def _fitted(model: object) -> _lightmlp.Model:
    if not isinstance(model, Estimator):
        raise TypeError(f"expected a lightmlp.Classifier or Regressor, not {type(model).__name__}")
    return model._fitted()
