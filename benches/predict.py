"""Races `predict` against ONNX Runtime on the model's own export, and checks that the two agree.

    python benches/predict.py TABLES [NAME ...] [--models FOLDER]

TABLES has a `tables.json` with each table's name, task and target, and a `NAME/train.csv` and `NAME/test.csv`.
lightmlp is timed from a dict or a pandas frame. ONNX Runtime is given its arrays ready made, and the better of two
ways: one thread or all for one row, and one call or batches that stay in cache for many.
"""

import argparse
import json
import tempfile
import timeit
import warnings
from collections.abc import Callable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import onnxruntime
import pandas as pd

import lightmlp

MANY_ROWS = 100_000
BATCH_ROWS = 1000
SINGLE_ROWS = 100


def fitted(table: dict[str, Any], folder: Path, models: Path) -> Any:
    models.mkdir(exist_ok=True)
    path = models / f"{table['name']}.safetensors"
    if not path.exists():
        estimator = lightmlp.Classifier() if table["task"] == "classification" else lightmlp.Regressor()
        estimator.fit(pd.read_csv(folder / "train.csv"), table["target"]).save(path)
    return lightmlp.load(path)


def session(path: Path, threads: int) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(path, options)


def feed(session: Any, frame: pd.DataFrame) -> dict[str, Any]:
    def array(column: pd.Series, kind: str) -> Any:
        if kind == "tensor(string)":
            return column.astype(object).fillna("").astype(str).to_numpy(object)
        return column.to_numpy(float, na_value=np.nan)

    return {given.name: array(frame[given.name], given.type)[:, None] for given in session.get_inputs()}


def disagreement(model: Any, session: Any, frame: pd.DataFrame) -> float:
    """The largest difference, in standard deviations of the output, once gaps and unseen levels are sown."""
    rng = np.random.default_rng(0)
    for given in session.get_inputs():
        column = frame[given.name].astype(object)
        if given.type == "tensor(string)":
            column = column.mask(rng.random(len(frame)) < 0.05, "unheard of")
        frame = frame.assign(**{given.name: column.mask(rng.random(len(frame)) < 0.05)})
    theirs = session.run(None, feed(session, frame))
    if hasattr(model, "predict_proba"):
        assert list(theirs[0]) == list(map(str, model.predict(frame))), "the labels differ"
    ours = getattr(model, "predict_proba", model.predict)(frame)
    return float(abs(theirs[-1] - ours).max() / ours.std())


def seconds(predict: Callable[[Any], object], inputs: list[Any], repeats: int) -> float:
    """For the quickest pass over `inputs`."""
    return min(timeit.repeat(lambda: list(map(predict, inputs)), number=1, repeat=repeats))


def their_seconds(runtime: Any, frame: pd.DataFrame, batch: int, repeats: int) -> float:
    """For the whole frame, fed in batches."""
    feeds = [feed(runtime, frame[start : start + batch]) for start in range(0, len(frame), batch)]
    return seconds(lambda arrays: runtime.run(None, arrays), feeds, repeats)


def race(model: Any, export: Path, test: pd.DataFrame) -> list[tuple[float, float]]:
    """Our seconds and theirs, for one row and for many."""
    few, many = (test.sample(rows, replace=True, random_state=0) for rows in (SINGLE_ROWS, MANY_ROWS))
    ours = seconds(model.predict, few.to_dict("records"), 7) / len(few), seconds(model.predict, [many], 3)
    theirs = (
        min(their_seconds(session(export, threads), few, 1, 7) for threads in (0, 1)) / len(few),
        min(their_seconds(session(export, 0), many, batch, 2) for batch in (BATCH_ROWS, MANY_ROWS)),
    )
    return list(zip(ours, theirs, strict=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", type=Path)
    parser.add_argument("names", nargs="*", help="the tables to race on (default: all)")
    parser.add_argument("--models", type=Path, help="keep the fitted models here, and reuse them")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", lightmlp.DataWarning)

    ratios = []
    print(f"{'':18}{'one row, µs':>25}{f'{MANY_ROWS:,} rows, ms':>25}")
    print(f"{'table':18}" + f"{'ours':>9}{'ORT':>9}{'ratio':>7}" * 2 + f"{'difference':>12}")
    with tempfile.TemporaryDirectory() as scratch:
        for table in json.loads((arguments.tables / "tables.json").read_text()):
            if arguments.names and table["name"] not in arguments.names:
                continue
            folder, export = arguments.tables / table["name"], Path(scratch, "model.onnx")
            model = fitted(table, folder, arguments.models or Path(scratch))
            model.to_onnx(export)
            test = pd.read_csv(folder / "test.csv").drop(columns=table["target"])
            difference, times = disagreement(model, session(export, 1), test), race(model, export, test)
            ratios.append([theirs / ours for ours, theirs in times])
            cells = (
                f"{ours * unit:9.0f}{theirs * unit:9.0f}{theirs / ours:6.1f}×"
                for (ours, theirs), unit in zip(times, (1e6, 1e3), strict=True)
            )
            print(f"{table['name']:18}{''.join(cells)}{difference:12.0e}", flush=True)
    print(
        f"{'geometric mean':18}" + "".join(f"{geometric_mean(column):24.1f}×" for column in zip(*ratios, strict=True))
    )


if __name__ == "__main__":
    main()
