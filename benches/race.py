"""Times the same training jobs in lightmlp's drop-in and its peers, in one run, and prints the ratios.

Every entrant trains the same network on the same rows for the same number of steps, in a process of its own, on one
core and on all. A peer's better time counts; lightmlp counts as it runs by default, on all cores.
"""

import argparse
import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import jobs
import numpy as np
import pandas as pd


def run(entrant: str, todo: list[jobs.Job], cores: list[int]) -> np.ndarray:
    """Microseconds a step in the first row, and final losses in the second."""
    script = Path(__file__).with_name("entrants.py")
    command = ["taskset", "-c", ",".join(map(str, cores)), sys.executable, str(script), entrant]
    done = subprocess.run(command, input=pickle.dumps(todo), stdout=subprocess.PIPE, check=True)
    return np.array(json.loads(done.stdout), float).T


def race(todo: list[jobs.Job], peers: list[str]) -> pd.DataFrame:
    cores = sorted(os.sched_getaffinity(0))
    results = pd.DataFrame(index=[job.name for job in todo])
    results["lightmlp"], our_losses = run("lightmlp", todo, cores)
    results["GFLOP/s"] = [job.operations / 1e3 for job in todo] / results["lightmlp"]
    results["vs one core"] = run("lightmlp", todo, cores[:1])[0] / results["lightmlp"]
    for peer in peers:
        (alone, _), (together, losses) = run(peer, todo, cores[:1]), run(peer, todo, cores)
        results[peer] = np.minimum(alone, together)
        if peer == "sklearn":
            results["loss / sklearn's"], results["vs sklearn"] = (
                our_losses / losses,
                results[peer] / results["lightmlp"],
            )
    if peers:
        results["vs best peer"] = results[peers].min(axis=1) / results["lightmlp"]
    results.loc["geometric mean"] = np.exp(np.log(results.filter(like="vs ")).mean())
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="the folder that tables.py wrote")
    parser.add_argument("--peers", nargs="*", default=["jax", "pytorch", "sklearn"])
    parser.add_argument("--drawn", type=int, metavar="SEED", help="race on 16 random shapes")
    parser.add_argument("--float64", action="store_true", help="race in double precision, against scikit-learn")
    flags = parser.parse_args()
    todo = jobs.standard(flags.tables) if flags.drawn is None else jobs.drawn(flags.tables, flags.drawn, 16)
    results = race([job.in_float64() for job in todo], ["sklearn"]) if flags.float64 else race(todo, flags.peers)
    print("Microseconds a step", results.to_string(float_format="%.2f", na_rep=""), sep="\n")


if __name__ == "__main__":
    main()
