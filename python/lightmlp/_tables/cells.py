"""Columns of NumPy, pandas, Polars and Arrow as blocks that Rust reads. None of the last three is imported unasked."""

import datetime
from collections.abc import Collection
from typing import Any

import numpy as np

from .._typing import Array

# A matrix of numbers, a vector of Unix milliseconds, a list of cells, or levels with each row's index into them.
Block = Array | list[Any] | tuple[list[Any], Array]


def library(values: Any) -> str:
    """The package that a frame or a column comes from, whatever subclass it is."""
    packages = (kind.__module__.partition(".")[0] for kind in type(values).__mro__)
    return next((package for package in packages if package in ("pandas", "polars", "pyarrow")), "numpy")


def is_lazy(values: Any) -> bool:
    return hasattr(type(values), "__dask_graph__")


def block(column: Any) -> Block:
    return _CONVERTERS.get(library(column), _from_numpy)(column)


def is_categorical(column: Any) -> bool:
    """Whether the column's type says so, whatever its cells look like."""
    kind = getattr(column, "dtype", getattr(column, "type", None))
    return type(kind).__name__ in ("CategoricalDtype", "Categorical", "Enum", "DictionaryType")


def as_array(values: Any) -> Array:
    """A list's cells keep their types, where NumPy would turn `[1, "a"]` into two strings."""
    array = np.asarray(values)
    return np.asarray(values, dtype=object) if array.dtype.kind in "US" and isinstance(values, list | tuple) else array


def take(column: Any, rows: list[Any]) -> Array:
    """Some cells, in the type that they have where there are no gaps."""
    return np.asarray(column.gather(rows) if library(column) == "polars" else column.take(rows))


def numbers(matrix: Array) -> Array | None:
    """A matrix as one block, if it holds numbers."""
    if matrix.dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if matrix.dtype.kind == "f":
        return np.asarray(matrix, np.float32 if matrix.itemsize <= 4 else np.float64)
    return np.asarray(matrix, np.int64) if matrix.dtype.kind in "iu" and np.can_cast(matrix, np.int64) else None


def plain_cell(cell: Any) -> str | float | None:
    """A cell of any other type than the built-in ones, as a file would spell it. Rust calls this."""
    if type(cell).__name__ in ("NAType", "NaTType", "MaskedConstant"):
        return None
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return float(cell / np.timedelta64(1, "s"))
    if isinstance(cell, bytes):
        return cell.decode()
    if isinstance(cell, Collection | complex):
        raise TypeError(
            f"each cell of the argument must be a string, a number, a date or None, not {type(cell).__name__}"
        )
    return str(cell) if cell == cell else None


def _from_numpy(column: Any) -> Block:
    array = as_array(column)
    if array.ndim != 1:
        raise ValueError(f"a column must have one dimension, but this one has the shape {array.shape}")
    if np.ma.is_masked(column):
        return list(column.tolist())
    match array.dtype.kind:
        case "b":
            return [False, True], array.astype(np.int64)
        case "M":
            return array.astype("datetime64[ms]").view(np.int64)
        case "m":
            array = array / np.timedelta64(1, "s")
    matrix = numbers(array[:, None])
    return list(array.tolist()) if matrix is None else matrix


def _from_pandas(column: Any) -> Block:
    if isinstance(column.dtype, np.dtype):
        return _from_numpy(column.to_numpy())
    if column.dtype.kind == "M":
        return _from_numpy(column.to_numpy("datetime64[ms]", na_value=np.datetime64("NaT", "ms")))
    if column.dtype.kind in "iuf":
        single = column.dtype.kind == "f" and getattr(column.dtype, "itemsize", 8) == 4
        gaps = {"dtype": np.float32 if single else np.float64, "na_value": np.nan} if column.hasnans else {}
        return _from_numpy(column.to_numpy(**gaps))
    codes, levels = column.array.factorize()
    return list(np.asarray(levels, object)), codes.astype(np.int64, copy=False)


def _from_polars(column: Any) -> Block:
    import polars

    if column.dtype in (polars.String, polars.Categorical, polars.Enum):
        texts = column.cast(polars.String)
        levels = texts.drop_nulls().unique()
        return levels.to_list(), texts.cast(polars.Enum(levels)).to_physical().cast(polars.Int64).fill_null(
            -1
        ).to_numpy()
    return _from_numpy(column.to_numpy())


def _from_arrow(column: Any) -> Block:
    import pyarrow

    if is_categorical(column):
        column = column.cast(column.type.value_type)
    if column.type not in (pyarrow.string(), pyarrow.large_string()):
        return _from_numpy(column.to_numpy(zero_copy_only=False))
    coded = (
        pyarrow.chunked_array(column if hasattr(column, "chunks") else [column]).dictionary_encode().combine_chunks()
    )
    return coded.dictionary.to_pylist(), coded.indices.cast("int64").fill_null(-1).to_numpy()


_CONVERTERS = {"pandas": _from_pandas, "polars": _from_polars, "pyarrow": _from_arrow}
