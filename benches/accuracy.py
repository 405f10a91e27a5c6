"""Trains the `lightmlp` command on each table, and prints its test errors beside the peers'.

The error is log loss or RMSE, as a geometric mean over seeds. Times are of the whole `train` command on one thread.
"""

import argparse
import io
import json
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

LEVEL = 0.9


def command(*words: object) -> bytes:
    return subprocess.run(["lightmlp", *map(str, words)], check=True, capture_output=True).stdout


def score(folder: Path, target: str, task: str, flags: list[str]) -> dict[str, float]:
    """The error, the seconds, and for numbers the share of test rows inside their interval."""
    truth = pd.read_csv(folder / "test.csv", dtype=str, keep_default_na=False)[target]
    with tempfile.TemporaryDirectory() as scratch:
        model, start = f"{scratch}/model.safetensors", time.perf_counter()
        command("train", folder / "train.csv", "--target", target, "--task", task, "--threads", 1, "-o", model, *flags)
        seconds = time.perf_counter() - start
        extra = ["--probabilities"] if task == "classification" else ["--interval", LEVEL]
        out = pd.read_csv(io.BytesIO(command("predict", model, folder / "test.csv", *extra)), keep_default_na=False)
    if task == "regression":
        values = truth.astype(float)
        error = np.sqrt(np.mean((out["prediction"] - values) ** 2))
        return {"error": error, "seconds": seconds, "covered": values.between(out["lower"], out["upper"]).mean()}
    chances = np.array([out.at[row, f"p_{label}"] for row, label in enumerate(truth)])
    return {"error": -np.log(chances.clip(1e-15)).mean(), "seconds": seconds}


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values).mean()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to `lightmlp train`.")
    parser.add_argument("tables", type=Path, help="a folder that tables.py wrote")
    parser.add_argument("peers", type=Path, help="results from peers.py; its times count only if from this machine")
    parser.add_argument("--seeds", type=int, default=3)
    own, flags = parser.parse_known_args()
    results = {}
    for table in json.loads((own.tables / "tables.json").read_text()):
        job = own.tables / table["name"], table["target"], table["task"]
        runs = pd.DataFrame([score(*job, ["--seed", str(seed), *flags]) for seed in range(own.seeds)])
        results[table["name"]] = {**runs.mean(), "error": geometric_mean(runs["error"])}
    ours, summary = pd.DataFrame.from_dict(results, orient="index"), {}
    for peer, theirs in pd.read_csv(own.peers, index_col="table").loc[ours.index].groupby("peer"):
        ratios = ours[f"/ {peer}"] = ours["error"] / theirs["error"]
        speed = theirs["fit_seconds"].sum() / ours["seconds"].sum()
        summary[peer] = geometric_mean(ratios), ratios.max(), (ratios < 1).sum(), speed
    print(ours.to_string(float_format="%.4g", na_rep=""), f"\n\n{ours['seconds'].sum():.1f} seconds in all\n")
    columns = ["error ratio", "worst", "wins", "times as fast"]
    print(pd.DataFrame.from_dict(summary, orient="index", columns=columns).round(3))


if __name__ == "__main__":
    main()
