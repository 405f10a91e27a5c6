"""Measures the command on large files: reading, start-up, memory, and growth with a table's size.

    cargo build --release && python benches/files.py [read] [start] [memory] [growth]

It needs GNU time, NumPy, pandas and Polars, and 2.2 GB in `--folder`, where the tables stay for the next run.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import polars as pl

ROOT = Path(__file__).resolve().parents[1]
COMMAND = ROOT / "target/release/lightmlp"
MB = 1e6


class Cost(NamedTuple):
    seconds: float
    megabytes: float


def run(line: str) -> float:
    """The seconds that `lightmlp` takes with these arguments."""
    silent = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(COMMAND, [COMMAND, *line.split()], {}, file_actions=silent), 0)
    assert status == 0, f"lightmlp {line} failed"
    return time.perf_counter() - start


def cost(line: str) -> Cost:
    """The time and the peak resident memory, from GNU time."""
    timed = ["time", "--format", "%e %M", COMMAND, *line.split()]
    said = subprocess.run(timed, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True).stderr
    seconds, kibibytes = said.split()[-2:]
    return Cost(float(seconds), int(kibibytes) * 1024 / MB)


def numbers(rows: int, columns: int = 50, decimals: int = 6) -> pl.DataFrame:
    """Columns `column_0` and so on, the last of which is the target `y`."""
    x = np.random.default_rng(0).normal(size=(rows, columns))
    x[:, -1] = x[:, 0] * x[:, 1] + np.sin(x[:, 2]) + 0.1 * x[:, -1]
    return pl.DataFrame(x.round(decimals) if decimals < 16 else x).rename({f"column_{columns - 1}": "y"})


def mixed(rows: int, levels: int = 1000) -> pl.DataFrame:
    """A business table: an id, dates, categories, quoted text, counts, and prices with gaps."""
    rng = np.random.default_rng(0)

    def words(stem: str, count: int) -> pl.Series:
        return pl.Series([f"{stem} {level}" for level in range(count)]).gather(rng.integers(count, size=rows))

    prices = np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(3, 1, rows).round(2))
    return numbers(rows, 5, 3).with_columns(
        id=np.arange(rows),
        sold=np.datetime64("2020-01-01") + rng.integers(2000, size=rows),
        shop=words("shop", levels),
        region=words("region", 12),
        product=words("bolt, steel, size", 300),
        count=rng.poisson(20, rows),
        price=pl.Series(prices, nan_to_null=True),
    )


def saved(make: Callable[..., pl.DataFrame], *size: int) -> str:
    path = Path("-".join([make.__name__, *map(str, size)]) + ".csv")
    if not path.exists():
        make(*size).write_csv("part")
        Path("part").rename(path)
    return str(path)


def pandas_seconds(path: str) -> float:
    start = time.perf_counter()
    pd.read_csv(path)
    return time.perf_counter() - start


def our_seconds(path: str, threads: int) -> float:
    bench = ["cargo", "bench", "--quiet", "--bench", "read", "--", os.path.abspath(path), str(threads)]
    return float(subprocess.check_output(bench, cwd=ROOT))


def read() -> None:
    """A whole file into memory, the best of three. pandas uses every core."""
    tables = {
        "6 decimals": saved(numbers, 1_070_000),
        "17 digits": saved(numbers, 510_000, 50, 17),
        "mixed": saved(mixed, 5_100_000),
    }
    for name, path in tables.items():
        peer = min(pandas_seconds(path) for _ in range(3))
        print(f"read {name}, {os.path.getsize(path) / MB:.0f} MB: pandas {pd.__version__} {peer:.2f} s", end="")
        for threads in (1, len(os.sched_getaffinity(0))):
            ours = min(our_seconds(path, threads) for _ in range(3))
            print(f"; ours on {threads} {ours:.2f} s, {peer / ours:.1f}x", end="")
        print()


def start() -> None:
    """The default model of two tables, each asked about one row."""
    penguins = ROOT / "data/penguins.csv"
    for name, table, target in [("penguins", penguins, "species"), ("50 columns", saved(numbers, 2000), "y")]:
        run(f"train {table} --target {target} -o start.safetensors")
        Path("row.csv").write_text("\n".join(Path(table).read_text().splitlines()[:2]))
        pairs = [(run("--version"), run("predict start.safetensors row.csv")) for _ in range(500)]
        idle, row = (1000 * statistics.median(times) for times in zip(*pairs, strict=True))
        size = os.path.getsize("start.safetensors") / MB
        print(f"one row, {name}, model of {size:.1f} MB: {row:.2f} ms; --version {idle:.2f} ms; {row / idle:.1f}x")


def memory() -> None:
    """Training holds all that it will by the end of its first epoch."""
    rows = 1_000_000
    peak = cost(f"train {saved(numbers, rows)} --target y --epochs 1 -o memory.safetensors").megabytes
    table = rows * 50 * 4 / MB
    print(f"training on {rows} x 50: {peak:.0f} MB, which is {(peak - 100) / table:.2f}x the table as f32, + 100 MB")
    few, many = (cost(f"predict memory.safetensors {saved(numbers, n)}").megabytes for n in (rows // 10, rows))
    print(f"predicting {rows // 10} rows: {few:.0f} MB; {rows} rows: {many:.0f} MB; {many / few:.2f}x")


def growth() -> None:
    """The default recipe, at a fixed number of epochs."""
    pairs = {
        "rows, from 15,000": (saved(mixed, 15_000), saved(mixed, 150_000)),
        "columns, from 100": (saved(numbers, 5000, 100), saved(numbers, 5000, 1000)),
        "levels, from 2,000": (saved(mixed, 100_000, 2000), saved(mixed, 100_000, 20_000)),
    }
    for name, paths in pairs.items():
        small, large = (cost(f"train {path} --target y --epochs 2 -o growth.safetensors") for path in paths)
        print(
            f"10x the {name}: {small.seconds:.2f} to {large.seconds:.2f} s, {large.seconds / small.seconds:.1f}x;"
            f" {small.megabytes:.0f} to {large.megabytes:.0f} MB, {large.megabytes / small.megabytes:.1f}x"
        )


def main() -> None:
    parts = {part.__name__: part for part in (read, start, memory, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "lightmlp-files"))
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    os.chdir(arguments.folder)
    for name in arguments.parts:
        parts[name]()


if __name__ == "__main__":
    main()
