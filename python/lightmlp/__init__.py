"""Fast multilayer perceptrons for tables, on a CPU."""

from ._lightmlp import __version__

__all__ = ["__version__"]
