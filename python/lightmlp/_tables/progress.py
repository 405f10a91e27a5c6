"""A progress bar of plain text, which a terminal and a notebook both redraw in place."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WIDTH = 30


@contextmanager
def bar(*, shown: bool) -> Iterator[Callable[[float], None] | None]:
    """Gives a function to call with the share that is done, or `None`."""
    started = time.monotonic()

    def draw(share: float) -> None:
        elapsed = time.monotonic() - started
        remark = f"{elapsed:.1f} s" if share == 1 else f"{elapsed * (1 - share) / share:.0f} s left" if share else ""
        print(f"\r[{'#' * int(share * WIDTH):{WIDTH}}] {share:4.0%} {remark:16}", end="", file=sys.stderr, flush=True)

    if not shown:
        yield None
        return
    try:
        yield draw
        draw(1)
    finally:
        print(file=sys.stderr)
