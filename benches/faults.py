"""Plant each fault on real tables, and see whether `lightmlp diagnose` names it and whether its advice helps.

Usage: python benches/faults.py TABLES [--binary PATH] [--tables NAME ...] [--faults KIND ...]

TABLES holds tables.json, and a train.csv and a test.csv in a folder for each table. Faults are planted on the tables
of up to 5,000 rows, and the defaults are fitted to all. Errors are the log loss or the RMSE on the test rows.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

MOST_ROWS_TO_PLANT = 5000
PLAIN = "--recipe plain"
AUTO = "--effort quick --members 1"
DEEP = "--hidden " + ",".join(["16"] * 10)
# A finding on a default fit counts as true only if its advice lowers the error by this share.
CONFIRMING_GAIN = 0.02


@dataclass(frozen=True)
class Job:
    """The rows and flags for one fit. `shown` goes to `diagnose`, and `test` gives the error."""

    train: pd.DataFrame
    shown: pd.DataFrame
    test: pd.DataFrame
    target: str
    flags: list[str]
    # What to train on, where the advice is to get new rows.
    newer: pd.DataFrame | None = None


@dataclass(frozen=True)
class Command:
    binary: str
    scratch: Path

    def run(self, *arguments: str | Path) -> dict[str, Any]:
        done = subprocess.run([self.binary, *arguments, "--json"], capture_output=True, check=False)
        if done.returncode:
            raise RuntimeError(done.stderr.decode())
        result: dict[str, Any] = json.loads(done.stdout)
        return result

    def on(self, subcommand: str, rows: pd.DataFrame) -> dict[str, Any]:
        """Run a subcommand on the last model."""
        rows.to_csv(self.scratch / "rows.csv", index=False)
        return self.run(subcommand, self.scratch / "model", self.scratch / "rows.csv")

    def fit(self, job: Job) -> float:
        """Train, and return the test error."""
        job.train.to_csv(self.scratch / "train.csv", index=False)
        self.run("train", self.scratch / "train.csv", "--target", job.target, "-o", self.scratch / "model", *job.flags)
        scores = self.on("evaluate", job.test)
        return float(
            scores["regression"][0]["rmse"] if "regression" in scores else scores["classification"]["log_loss"]
        )

    def follow(self, job: Job, finding: dict[str, Any]) -> float:
        """Train again as a finding advises, and return the test error."""
        if not finding["flags"]:
            return self.fit(replace(job, train=job.train if job.newer is None else job.newer))
        pairs = dict(zip(job.flags[::2], job.flags[1::2], strict=True))
        pairs |= zip(finding["flags"][::2], finding["flags"][1::2], strict=True)
        return self.fit(replace(job, flags=[word for pair in pairs.items() for word in pair]))


Planting = Callable[[Job, Command], Job | None]


def flags(line: str) -> Planting:
    return lambda job, _: replace(job, flags=job.flags + line.split())


def few_rows(line: str) -> Planting:
    return lambda job, _: replace(job, train=job.train.sample(200, random_state=0), flags=job.flags + line.split())


def leak(wrong_share: float) -> Planting:
    """A renamed copy of the target, wrong in some rows, that is still empty when predictions are wanted."""

    def plant(job: Job, _: Command) -> Job:
        def with_copy(rows: pd.DataFrame) -> pd.DataFrame:
            random = np.random.default_rng(0)
            others = random.permutation(rows[job.target].to_numpy())
            return rows.assign(outcome=rows[job.target].where(random.random(len(rows)) >= wrong_share, others))

        rows = {"train": with_copy(job.train), "shown": with_copy(job.shown), "test": job.test.assign(outcome="")}
        return Job(**rows, target=job.target, flags=job.flags + AUTO.split(), newer=None)

    return plant


def drift(change: Callable[[pd.Series], pd.Series]) -> Planting:
    """The most important of the columns with many numbers changes after training."""

    def plant(job: Job, command: Command) -> Job | None:
        job = replace(job, flags=job.flags + AUTO.split())
        command.fit(job)
        numbers = job.train.apply(pd.to_numeric, errors="coerce")
        ranked = [entry["column"] for entry in command.on("diagnose", job.test)["importance"]]
        column = next(name for name in ranked if numbers[name].nunique() > 10)

        def changed(rows: pd.DataFrame) -> pd.DataFrame:
            both = pd.to_numeric(pd.concat([rows[column], job.train[column]]), errors="coerce")
            return rows.assign(**{column: change(both).iloc[: len(rows)]})

        return replace(job, shown=changed(job.test), test=changed(job.test), newer=changed(job.train))

    return plant


def bad_start(line: str) -> Planting:
    """The worst of twelve seeds for a tiny network, if it fits its own rows clearly worse than the median seed."""

    def plant(job: Job, command: Command) -> Job | None:
        seeded = [replace(job, flags=[*job.flags, *line.split(), "--seed", str(seed)]) for seed in range(12)]
        errors = np.array([command.fit(replace(one, test=job.train)) for one in seeded])
        losses = errors**2 if "regression" in job.flags else errors
        return seeded[losses.argmax()] if losses.max() > 1.3 * np.median(losses) else None

    return plant


FAULTS: dict[str, list[Planting]] = {
    "saturated": [
        flags(f"{PLAIN} --activation tanh --init-scale 30"),
        flags(f"{PLAIN} --activation sigmoid --init-scale 50 --hidden 32,32"),
    ],
    "dead-units": [
        flags(f"{PLAIN} --hidden 64,64 --learning-rate 0.5"),
        flags(f"{AUTO} --learning-rate 2 --activation relu"),
    ],
    "duplicate-units": [
        flags(f"{PLAIN} --activation sigmoid --init-scale 0"),
        flags(f"{PLAIN} --activation tanh --init-scale 0 --hidden 32,32"),
    ],
    "vanishing-gradient": [
        flags(f"{PLAIN} --activation sigmoid {DEEP} --optimizer sgd --learning-rate 0.05"),
        flags(f"{PLAIN} --activation sigmoid {DEEP}"),
    ],
    "unstable": [
        flags(f"{PLAIN} --learning-rate 2"),
        flags(f"{PLAIN} --learning-rate 0.3 --activation tanh --batch-size 32"),
        flags(f"{AUTO} --learning-rate 3"),
    ],
    "not-converged": [
        flags(f"{PLAIN} --epochs 3"),
        flags(f"{PLAIN} --learning-rate 0.00001"),
        flags(f"{AUTO} --learning-rate 0.0003"),
    ],
    "overfit": [
        few_rows(f"{PLAIN} --hidden 128,128 --epochs 1500"),
        few_rows(f"{PLAIN} --hidden 128,128 --epochs 1500 --validation 0.3"),
    ],
    "underfit": [flags(f"{PLAIN} --activation identity"), flags(f"{PLAIN} --weight-decay 0.2")],
    "constant-output": [flags(f"{PLAIN} --weight-decay 10"), flags(f"{PLAIN} --init-scale 0")],
    "poor-minimum": [
        bad_start(f"{PLAIN} --hidden 2,2 --learning-rate 0.01"),
        bad_start(f"{PLAIN} --hidden 3,3,3 --learning-rate 0.01"),
    ],
    "leak": [leak(0), leak(0.01)],
    "drift": [drift(lambda cells: cells + cells.std()), drift(lambda cells: 2.54 * cells)],
}


def plant(command: Command, name: str, job: Job, kind: str, planting: Planting) -> dict[str, Any] | None:
    planted = planting(job, command)
    if planted is None:
        return None
    try:
        before = command.fit(planted)
    except RuntimeError as error:
        if "training diverged" not in str(error):
            raise
        print(f"{kind:19}{name:11}no model: `train` itself reports that it diverged")
        return None
    findings = command.on("diagnose", planted.shown)["findings"]
    named = [finding for finding in findings if finding["kind"] == kind]
    after = command.follow(planted, named[0]) if named else np.nan
    kinds = ", ".join(finding["kind"] for finding in findings)
    verdict = "MISSED" if not named else "helped" if after < before else "NO HELP"
    print(f"{kind:19}{name:11}{verdict:8}{before:10.4g} -> {after:<10.4g}{' '.join(planted.flags[2:])}  [{kinds}]")
    return {"fault": kind, "planted": 1, "named": bool(named), "helped": after < before, "ratio": after / before}


def has_untrue_finding(command: Command, name: str, job: Job) -> bool:
    """Fit the defaults, and diagnose them on the training rows and on the test rows."""
    start = time.perf_counter()
    before = command.fit(job)
    trained = time.perf_counter()
    findings = command.on("diagnose", job.train)["findings"]
    diagnosed = time.perf_counter()
    findings += command.on("diagnose", job.test)["findings"]
    print(f"default {name:17}training {trained - start:5.1f} s, diagnosing {diagnosed - trained:4.1f} s")
    verdicts = []
    for finding in findings:
        verdicts.append(command.follow(job, finding) < (1 - CONFIRMING_GAIN) * before)
        print(f"  {'true' if verdicts[-1] else 'UNTRUE'} {finding['kind']}: {finding['evidence']}")
    return not all(verdicts)


def load(folder: Path, entry: dict[str, Any]) -> Job:
    train, test = (
        pd.read_csv(folder / entry["name"] / f"{part}.csv", dtype=str, keep_default_na=False)
        for part in ("train", "test")
    )
    return Job(train, test, test, entry["target"], ["--task", entry["task"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--binary", default=str(Path(__file__).parents[1] / "target/release/lightmlp"))
    parser.add_argument("--tables", nargs="+")
    parser.add_argument("--faults", nargs="+", choices=[*FAULTS, "none"], default=[*FAULTS, "none"])
    asked = parser.parse_args()
    index = json.loads((asked.folder / "tables.json").read_text())
    index = [entry for entry in index if not asked.tables or entry["name"] in asked.tables]
    jobs = {entry["name"]: load(asked.folder, entry) for entry in index}
    small = [entry["name"] for entry in index if entry["rows"] <= MOST_ROWS_TO_PLANT]

    with tempfile.TemporaryDirectory() as scratch:
        command = Command(asked.binary, Path(scratch))
        plantings = [(kind, planting) for kind in asked.faults for planting in FAULTS.get(kind, [])]
        outcomes = [plant(command, name, jobs[name], kind, planting) for kind, planting in plantings for name in small]
        if planted := [outcome for outcome in outcomes if outcome]:
            by_fault = pd.DataFrame(planted).groupby("fault", sort=False)
            table = by_fault.agg({"planted": "sum", "named": "sum", "helped": "sum", "ratio": "median"})
            total = table.sum()
            print(f"\n{table.round(2)}\n\nNamed {total.named:.0f} of {total.planted:.0f}", end=" ")
            print(
                f"({total.named / total.planted:.1%}); the advice lowered the error for {total.helped:.0f} of those.\n"
            )
        if "none" in asked.faults:
            untrue = sum(has_untrue_finding(command, name, job) for name, job in jobs.items())
            print(f"\n{untrue} of {len(jobs)} default fits drew an untrue finding.")


if __name__ == "__main__":
    main()
