"""Whatever users call a table, as columns by name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.sparse import issparse

from .._lightmlp import Table
from . import cells


@dataclass(frozen=True)
class Frame:
    """Columns that have not been converted yet."""

    names: list[str]
    # A matrix of numbers counts for all of its columns, and comes first.
    matrix: Any
    columns: list[Any]
    # Whether the names are the user's. If not, they are `x0`, `x1` and so on.
    named: bool

    @classmethod
    def of(cls, data: Any) -> Self:
        if issparse(data):
            raise TypeError("Sparse input is not supported: give categories as one column, or use lightmlp.sklearn")
        if isinstance(data, str | bytes) or hasattr(data, "__fspath__"):
            raise TypeError("expected a table, not a file's name: read it first, for example with pandas.read_csv")
        data = data.compute() if cells.is_lazy(data) else data
        columns = _named_columns(data)
        if columns is not None:
            return cls([str(name) for name, _ in columns], None, [column for _, column in columns], named=True)
        array = data if np.ma.is_masked(data) else cells.as_array(data)
        if array.ndim != 2:
            raise ValueError(
                f"Expected rows × columns, but got the shape {array.shape}. Reshape your data with reshape(-1, 1) if "
                "it is one column, or reshape(1, -1) if it is one row."
            )
        matrix = None if np.ma.is_masked(array) else cells.numbers(array)
        names = [f"x{index}" for index in range(array.shape[1])]
        return cls(names, matrix, list(array.T) if matrix is None else [], named=False)

    @property
    def rows(self) -> int:
        return len(self.matrix if self.matrix is not None else self.columns[0] if self.columns else ())

    def column(self, index: int) -> Any:
        in_matrix = len(self.names) - len(self.columns)
        return self.matrix[:, index] if index < in_matrix else self.columns[index - in_matrix]

    def select(self, indices: Sequence[int]) -> Self:
        columns = [self.column(index) for index in indices]
        return replace(self, names=[self.names[index] for index in indices], matrix=None, columns=columns)

    def with_column(self, name: str, column: Any) -> Self:
        """Adds a column, or replaces the one with this name."""
        if name in self.names:
            return self.select([index for index, old in enumerate(self.names) if old != name]).with_column(name, column)
        if self.names and len(column) != self.rows:
            raise ValueError(f"X has {self.rows} rows, but {name!r} has {len(column)}")
        return replace(self, names=[*self.names, name], columns=[*self.columns, column])

    def emptied(self, names: list[str]) -> Self:
        """With gaps for the cells of these columns, which may then hold anything."""
        pairs = zip(self.names[len(self.names) - len(self.columns) :], self.columns, strict=True)
        return replace(self, columns=[np.full(self.rows, np.nan) if name in names else old for name, old in pairs])

    def unused_name(self, name: str) -> str:
        """`name`, or something like it that no column can be taken for."""
        taken = {" ".join(old.lower().split()) for old in self.names}
        while " ".join(name.lower().split()) in taken:
            name += "_"
        return name

    def categorical(self) -> list[str]:
        names = self.names[len(self.names) - len(self.columns) :]
        return [name for name, column in zip(names, self.columns, strict=True) if cells.is_categorical(column)]

    def blocks(self) -> list[cells.Block]:
        return [*([] if self.matrix is None else [self.matrix]), *map(cells.block, self.columns)]

    def table(self, threads: int = 0) -> Table:
        return Table(self.names, self.blocks(), threads)


def _named_columns(data: Any) -> list[tuple[Any, Any]] | None:
    match cells.library(data):
        case "pandas":
            if data.ndim == 2:
                return list(data.items())
            # A row of a frame, as `iloc` and `iterrows` give it.
            return _named_columns(data.to_dict()) if data.index.inferred_type == "string" else None
        case "polars":
            frame = data.collect() if hasattr(data, "collect") else data
            return list(frame.to_dict().items()) if hasattr(frame, "to_dict") else None
        case "pyarrow" if hasattr(data, "column_names"):
            return list(zip(data.column_names, data.columns, strict=True))
    if isinstance(data, Mapping):
        is_row = any(isinstance(cell, str | bytes) or not hasattr(cell, "__len__") for cell in data.values())
        return [(name, np.fromiter([cell], object) if is_row else cell) for name, cell in data.items()]
    if isinstance(data, list) and data and isinstance(data[0], Mapping):
        names = dict.fromkeys(name for row in data for name in row)
        return [(name, np.fromiter((row.get(name) for row in data), object)) for name in names]
    if isinstance(data, np.ndarray) and data.dtype.names:
        return [(name, data[name]) for name in data.dtype.names]
    if hasattr(data, "__arrow_c_stream__"):
        import pyarrow

        return _named_columns(pyarrow.table(data))
    return None


def as_column(values: Any) -> Any:
    """A series stays one, since it knows its gaps and its type. Anything else becomes an array."""
    if cells.is_lazy(values):
        values = values.compute()
    is_series = cells.library(values) != "numpy" and not hasattr(values, "columns")
    if not is_series and (values := cells.as_array(values)).ndim == 0:
        raise ValueError(f"expected a value for each row, not {values.item()!r}")
    return values
