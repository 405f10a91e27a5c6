"""Times each feature through the command and Python, on a table and on ten times its rows, to show up any cliff."""

import argparse
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import lightmlp
from lightmlp import analysis

TARGET = "price"
OPTIMIZERS = "sgd", "nesterov", "adam", "adamw", "lbfgs", "lm", "bayes"


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def command(line: str) -> Callable[[], object]:
    return partial(subprocess.run, ["lightmlp", *line.split()], check=True, capture_output=True)


def features(frame: pd.DataFrame, folder: Path) -> dict[tuple[str, str], Callable[[], object]]:
    table, file = folder / "table.csv", folder / "model.safetensors"
    frame.to_csv(table, index=False)
    model = lightmlp.Regressor().fit(frame, TARGET)
    model.save(file)
    numbers = model.encode(frame)[:, :6]
    trainings: dict[str, dict[str, object]] = {"": {}, "quick": {"effort": "quick"}, "linear": {"model": "linear"}}
    trainings |= {name: {"optimizer": name, "members": 1, "epochs": 10} for name in OPTIMIZERS}
    trainings["dropout"] = trainings["adam"] | {"dropout": 0.3}
    pairs = {}
    for name, settings in trainings.items():
        flags = " ".join(f"--{flag} {value}" for flag, value in settings.items())
        line = f"train {table} --target {TARGET} -o {folder}/new.safetensors {flags}"
        pairs[f"train {name}"] = command(line), partial(lightmlp.Regressor(**settings).fit, frame, TARGET)
    pairs |= {
        "load": (command(f"show {file}"), partial(lightmlp.load, file)),
        "predict": (command(f"predict {file} {table}"), partial(model.predict, frame)),
        "interval": (command(f"predict {file} {table} --interval 0.9"), partial(model.predict_interval, frame)),
        "diagnose": (command(f"diagnose {file} {table}"), partial(lightmlp.diagnose, model, frame, TARGET)),
        "report": (
            command(f"diagnose {file} {table} --report {folder}/page.html"),
            lambda: lightmlp.diagnose(model, frame, TARGET).save(folder / "page.html"),
        ),
        "export": (command(f"export {file} -o {folder}/m.onnx"), partial(model.to_onnx, folder / "m.onnx")),
    }
    work = {
        (name, way): run for name, pair in pairs.items() for way, run in zip(("command", "Python"), pair, strict=True)
    }
    network = lightmlp.Network([6, 20, 1], "tanh", "squared")
    work["encode", "Python"] = partial(model.encode, frame)
    work["Hessian's spectrum", "Python"] = lambda: analysis.Hessian(network, numbers, np.sin(numbers[:, 0])).spectrum()
    return work


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that tables.py wrote")
    diamonds = pd.read_csv(parser.parse_args().tables / "diamonds" / "train.csv")
    warnings.simplefilter("ignore")
    times = {}
    for rows in 4000, 40_000:
        with tempfile.TemporaryDirectory() as folder:
            for (name, way), work in features(diamonds[:rows], Path(folder)).items():
                times.setdefault(f"{way}, {rows} rows", {})[name] = 1e3 * seconds(work)
    print("Milliseconds", pd.DataFrame(times).to_string(float_format="%.1f", na_rep=""), sep="\n")


if __name__ == "__main__":
    main()
