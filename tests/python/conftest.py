import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def penguins_file():
    return Path(__file__).parents[2] / "data" / "penguins.csv"


@pytest.fixture
def penguins(penguins_file):
    return pd.read_csv(penguins_file)


@pytest.fixture
def sales():
    """Every kind of column, with gaps. Each of them bears on `amount`."""
    rng, rows = np.random.default_rng(0), 600
    when = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 700 * 24, rows), unit="h")
    frame = pd.DataFrame(
        {
            "price": rng.normal(size=rows).round(2),
            "count": rng.integers(0, 30, rows),
            "shop": rng.choice(["north", "South", "east"], rows),
            "product": [f"p{number}" for number in rng.integers(0, 40, rows)],
            "member": rng.random(rows) < 0.4,
            "when": when,
        }
    )
    effects = [frame.price, frame["count"] / 10, 2 * (frame.shop == "north"), frame.member, 2 * (when.day_of_week > 4)]
    frame["amount"] = (100 + sum(effects) + 0.1 * rng.normal(size=rows)).round(2)
    for name in "price", "shop", "when":
        frame.loc[rng.random(rows) < 0.03, name] = None
    return frame


@pytest.fixture(scope="session")
def command():
    """Runs the package's `lightmlp` command, and returns its standard output."""

    def run(*arguments):
        done = subprocess.run([sys.executable, "-m", "lightmlp", *map(str, arguments)], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
