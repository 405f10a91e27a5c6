"""The default recipe on very few rows, beside a cross-validated linear model; and where it stops on very many."""

import argparse
import json
import time
import warnings
from pathlib import Path
from statistics import geometric_mean
from typing import Any

import numpy as np
import pandas as pd
from peers import dense
from sklearn.linear_model import LogisticRegressionCV, RidgeCV
from sklearn.metrics import log_loss, root_mean_squared_error

import lightmlp

FEW_ROWS = 30, 100, 500
MANY_ROWS = 1_000_000
# The linear model's three folds each need a row of every class.
LEAST_OF_A_CLASS = 3


def ratio_to_linear(folder: Path, target: str, classify: bool, rows: int) -> float | None:
    """Our test error over the linear model's, from a sample of the training rows, if one holds every class."""
    train, test = (pd.read_csv(folder / f"{part}.csv") for part in ("train", "test"))
    samples = (train.sample(min(rows, len(train)), random_state=seed) for seed in range(50))
    for x in samples:
        y = x.pop(target)
        if not classify or (y.value_counts() >= LEAST_OF_A_CLASS).sum() == train[target].nunique():
            break
    else:
        return None
    truth, text = test.pop(target), list(x.select_dtypes(exclude="number"))

    def error(model: Any) -> float:
        model.fit(x, y)
        if classify:
            return float(log_loss(truth, model.predict_proba(test), labels=model.classes_))
        return float(root_mean_squared_error(truth, model.predict(test)))

    logistic = LogisticRegressionCV(Cs=np.logspace(-3, 2, 8), cv=LEAST_OF_A_CLASS, scoring="neg_log_loss")
    linear = dense(logistic if classify else RidgeCV(np.logspace(-3, 3, 13)), text)
    return error(lightmlp.Classifier() if classify else lightmlp.Regressor()) / error(linear)


def few_rows(folders: list[Path]) -> None:
    index = [(folder, table) for folder in folders for table in json.loads((folder / "tables.json").read_text())]
    for task in "classification", "regression":
        for rows in FEW_ROWS:
            jobs = [(folder / table["name"], table["target"]) for folder, table in index if table["task"] == task]
            ratios = [ratio for job in jobs if (ratio := ratio_to_linear(*job, task == "classification", rows))]
            wins = sum(ratio < 1 for ratio in ratios)
            print(f"{task}, {rows} rows: {geometric_mean(ratios):.3f} of the linear error, wins {wins}/{len(ratios)}")


def many_rows() -> None:
    """Two made-up targets with noise of 0.5, one soon learned and one not."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(MANY_ROWS + 100_000, 20))
    targets = {
        "easy": x[:, 0] * x[:, 1] + np.sin(x[:, 2]),
        "hard": np.sin(x @ rng.normal(size=(20, 12)) / 2).sum(axis=1),
    }
    for name, signal in targets.items():
        y = signal + 0.5 * rng.normal(size=len(x))
        for settings in {}, {"patience": 1000}:
            start = time.perf_counter()
            model = lightmlp.Regressor(**settings).fit(x[:MANY_ROWS], y[:MANY_ROWS])
            seconds = time.perf_counter() - start
            epochs = [member["curve"]["epochs"][-1] for member in model.members_]
            error = root_mean_squared_error(y[MANY_ROWS:], model.predict(x[MANY_ROWS:]))
            print(
                f"{name}, {'never stopping early' if settings else 'default'}: {seconds:.1f} s, {epochs=}, {error=:.4f}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="*", help="folders that tables.py wrote")
    warnings.simplefilter("ignore")
    if folders := parser.parse_args().tables:
        few_rows(folders)
    many_rows()
