"""The training jobs that race.py times."""

import gzip
import json
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

FASHION = Path("/usr/share/datasets/fashion-mnist")


class Job(NamedTuple):
    name: str
    x: np.ndarray
    y: np.ndarray  # integer classes, or a float target
    hidden: tuple[int, ...]
    batch: int
    epochs: int
    activation: str = "relu"
    solver: str = "adam"
    rate: float = 1e-3
    momentum: float = 0.0

    @property
    def classify(self) -> bool:
        return self.y.dtype.kind == "i"

    @property
    def widths(self) -> list[int]:
        classes = int(self.y.max()) + 1 if self.classify else 0
        return [self.x.shape[1], *self.hidden, classes if classes > 2 else 1]

    @property
    def steps(self) -> int:
        return self.epochs * (len(self.x) // self.batch)

    @property
    def operations(self) -> int:
        """In a step, counted as dense: three products a layer, but two in the first."""
        weights = [inputs * units for inputs, units in pairwise(self.widths)]
        return 2 * self.batch * (3 * sum(weights) - weights[0])

    def in_float64(self) -> "Job":
        return self._replace(x=self.x.astype("f8"), y=self.y if self.classify else self.y.astype("f8"))


def job(name: str, data: tuple[np.ndarray, np.ndarray], hidden: tuple[int, ...], batch: int, *rest: Any) -> Job:
    """A job of whole batches only, so that all entrants do the same work."""
    rows = len(data[0]) // batch * batch
    return Job(name, np.ascontiguousarray(data[0][:rows], "f4"), data[1][:rows], hidden, batch, *rest)


def table(tables: Path, name: str) -> tuple[np.ndarray, np.ndarray]:
    """One table's training rows: one-hot, standardised, gaps filled with the mean."""
    import pandas as pd

    entry = next(t for t in json.loads((tables / "tables.json").read_text()) if t["name"] == name)
    frame = pd.read_csv(tables / name / "train.csv")
    y = frame.pop(entry["target"])
    x = pd.get_dummies(frame).astype(float)
    x = ((x - x.mean()) / x.std()).fillna(0).to_numpy()
    if entry["task"] == "classification":
        return x, pd.factorize(y)[0]
    return x, ((y - y.mean()) / y.std()).to_numpy("f4")


def standard(tables: Path) -> list[Job]:
    """From the textbook's smallest network to images."""
    from sklearn.datasets import make_moons

    moons = make_moons(210, noise=0.15, random_state=42)
    pixels = np.frombuffer(gzip.decompress((FASHION / "train-images-idx3-ubyte.gz").read_bytes()), "u1", offset=16)
    kinds = np.frombuffer(gzip.decompress((FASHION / "train-labels-idx1-ubyte.gz").read_bytes()), "u1", offset=8)
    return [
        job("moons", moons, (6,), 210, 4000, "tanh", "sgd", 0.8),
        job("moons-wide", moons, (64,), 210, 4000, "tanh", "sgd", 0.3),
        job("default", table(tables, "health_insurance"), (100,), 200, 20),
        job("small-batch", table(tables, "digits"), (64, 64), 32, 40),
        job("deep", table(tables, "diamonds"), (256, 256, 256), 256, 2),
        job("images", (pixels.reshape(-1, 784) / np.float32(255), kinds.astype(int)), (256, 128), 128, 1),
    ]


def drawn(tables: Path, seed: int, count: int) -> list[Job]:
    """Random shapes: 1 to 6 layers of 5 to 500 units, batches of 1 to 4,096, every activation and optimiser."""
    rng = np.random.default_rng(seed)
    names = [entry["name"] for entry in json.loads((tables / "tables.json").read_text())]
    jobs = []
    for index in range(count):
        name, width = rng.choice(names), 5 * 100 ** rng.random()
        hidden = tuple(min(500, round(width * 1.5 ** rng.uniform(-1, 1))) for _ in range(rng.integers(1, 7)))
        batch = round(4096 ** ((index + rng.random()) / count))
        x, y = table(tables, name)
        rows = np.arange(max(len(x), 2 * batch)) % len(x)
        activation = rng.choice(["relu", "relu", "relu", "tanh", "logistic", "identity"])
        solver, momentum = [("adam", 0.0), ("adam", 0.0), ("sgd", 0.0), ("sgd", 0.9)][rng.integers(4)]
        whole = job("", (x[rows], y[rows]), hidden, batch, 1, str(activation), solver, 1e-3, momentum)
        # Up to a twentieth of a second for the fastest entrant.
        steps = min(3000, max(10, round(0.05 / (whole.operations * (1 + 10 / batch) / 2e11))))
        x, y = whole.x[: steps * batch], whole.y[: steps * batch]
        y = np.unique(y, return_inverse=True)[1] if whole.classify else y
        cut = whole._replace(x=x, y=y, epochs=steps * batch // len(x))
        shape = "-".join(map(str, cut.widths))
        jobs.append(cut._replace(name=f"{shape}:{batch} {activation} {'nesterov' if momentum else solver}"))
    return jobs
