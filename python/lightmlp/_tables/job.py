"""A fit as plain data, which can be run here or sent to a cluster."""

from collections.abc import Callable
from typing import Any, NamedTuple

from .._lightmlp import Fit, Model, Table
from .cells import Block

Blocks = tuple[list[str], list[Block]]


class Job(NamedTuple):
    table: Blocks
    validation: Blocks | None
    settings: str
    # Classes to make room for, although the table may have no row of them.
    labels: Blocks | None

    def begin(self, threads: int) -> Fit:
        validation, labels = (blocks and Table(*blocks, threads) for blocks in (self.validation, self.labels))
        return Fit(Table(*self.table, threads), validation, self.settings, labels, threads)

    def run(self, threads: int, client: Any, progress: Callable[[float], None] | None) -> Model:
        fit = self.begin(threads)
        if client is not None:
            from .dask import train_members

            train_members(client, self, fit, progress)
        return fit.finish(progress if client is None else None)
