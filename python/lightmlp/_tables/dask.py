"""Work on Dask: members on a cluster, and frames or arrays by partition. Imported only when it is used."""

import warnings
from collections.abc import Callable, Iterator
from typing import Any
from uuid import uuid4

import dask
import numpy as np

from .._lightmlp import Fit
from .._typing import Array
from .job import Job


def train_members(client: Any, job: Job, fit: Fit, progress: Callable[[float], None] | None) -> None:
    """Trains each member of `fit` in a task of its own."""
    from distributed import as_completed

    # Part of the graph and not scattered, so that the scheduler still has it when a worker is lost.
    shared = dask.delayed(job, name=f"lightmlp-table-{uuid4().hex}", traverse=False)
    tasks = [dask.delayed(_train_member)(shared, member) for member in range(fit.members)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        futures = client.compute(tasks, optimize_graph=False)
    try:
        for done, future in enumerate(as_completed(futures, loop=client.loop), 1):
            fit.resume(future.result())
            if progress:
                progress(done / len(futures))
    finally:
        client.cancel(futures)


def _train_member(job: Job, member: int) -> bytes:
    return job.begin(threads=1).run_member(member)


def by_partition(method: Callable[[Any], Array], data: Any, names: list[Any] | None, dtype: Any) -> Any:
    """Applies `method` lazily. It gives a column for each of `names`, or else a vector."""
    if not hasattr(data, "map_partitions"):
        whole_rows = data.rechunk({1: -1})
        shape = {"drop_axis": 1} if names is None else {"chunks": (whole_rows.chunks[0], (len(names),))}
        return whole_rows.map_blocks(method, meta=np.empty((0,) if names is None else (0, 0), dtype), **shape)
    meta = _like(np.empty(0 if names is None else (0, len(names)), dtype), data._meta.index, names)
    return data.map_partitions(_on_partition, method, names, meta=meta)


def _on_partition(partition: Any, method: Callable[[Any], Array], names: list[Any] | None) -> Any:
    return _like(method(partition), partition.index, names)


def _like(values: Array, index: Any, names: list[Any] | None) -> Any:
    import pandas

    if names is None:
        return pandas.Series(values, index, name="prediction", dtype=object if values.dtype.kind in "OU" else None)
    return pandas.DataFrame(values, index, names)


def partitions(data: Any, *others: Any) -> Iterator[tuple[Any, ...]]:
    """Computes one partition at a time, with its part of each of `others`. A column's name, or `None`, is kept."""

    def parts(collection: Any) -> Any:
        is_matrix = not hasattr(collection, "map_partitions") and collection.ndim == 2
        return np.ravel((collection.rechunk({1: -1}) if is_matrix else collection).to_delayed())

    first = parts(data)
    columns = [first]
    for other in others:
        if not dask.is_dask_collection(other) and not (other is None or np.asarray(other).dtype.kind == "U"):
            raise TypeError("with X on Dask, y and the weights must be on Dask too, or be columns of X")
        columns.append(parts(other) if dask.is_dask_collection(other) else [other] * len(first))
        if len(columns[-1]) != len(first):
            raise ValueError(f"X has {len(first)} partitions, but y or the weights have {len(columns[-1])}")
    for part in zip(*columns, strict=True):
        computed = dask.compute(*part)
        if len(computed[0]):
            yield computed
