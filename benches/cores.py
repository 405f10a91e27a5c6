"""What all cores gain over one, for ensembles."""

import argparse
import timeit
from functools import partial
from pathlib import Path

import pandas as pd

import lightmlp

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("tables", type=Path, help="the folder that tables.py wrote")
diamonds = pd.read_csv(parser.parse_args().tables / "diamonds" / "train.csv")
for name, settings in {"five members": {"members": 5, "epochs": 40}, "the default": {}}.items():
    fits = (partial(lightmlp.Regressor(n_jobs=jobs, **settings).fit, diamonds, "price") for jobs in (1, -1))
    alone, together = (min(timeit.repeat(fit, number=1, repeat=3)) for fit in fits)
    print(f"{name}: {alone:.2f} s on one core, {together:.2f} s on all: {alone / together:.2f}×")
