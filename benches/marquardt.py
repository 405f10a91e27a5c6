"""Seconds to fit a smooth function to a mean squared error of 1e-6: Levenberg–Marquardt, Adam, and SciPy.

All start from the same weights, and each is timed for just the steps that it needs. Adam gets the best of three rates,
and SciPy the better of its two methods, with an exact Jacobian.
"""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
from scipy.optimize import least_squares

from lightmlp import Network

GOAL = 1e-6
SEEDS = 5
ADAM_STEPS = 200_000


class Reached(Exception):
    """Stops SciPy at the goal."""


def ours(start: Callable[[], Network], x: np.ndarray, y: np.ndarray, optimizer: str, most: int, **rate: float) -> float:
    """Where the goal is never reached, this is the time of `most` steps, negated."""
    begun = time.perf_counter()
    losses = np.array(start().fit(x, y, optimizer=optimizer, epochs=most, **rate).history["training"])
    if not (below := np.flatnonzero(2 * losses <= GOAL)).size:
        return begun - time.perf_counter()
    begun = time.perf_counter()
    start().fit(x, y, optimizer=optimizer, epochs=int(below[0]) + 1, **rate)
    return time.perf_counter() - begun


def scipy(network: Network, x: np.ndarray, y: np.ndarray, method: str) -> float:
    inputs, units, _ = network.widths
    padded = np.c_[x, np.ones(len(x))]

    def hidden(parameters: np.ndarray) -> np.ndarray:
        return np.tanh(padded @ parameters[: (inputs + 1) * units].reshape(-1, units))

    def residuals(parameters: np.ndarray) -> np.ndarray:
        errors = hidden(parameters) @ parameters[-units - 1 : -1] + parameters[-1] - y
        if np.mean(errors**2) <= GOAL:
            raise Reached
        return errors

    def jacobian(parameters: np.ndarray) -> np.ndarray:
        values = hidden(parameters)
        slopes = (1 - values**2) * parameters[-units - 1 : -1]
        return np.c_[(padded[:, :, None] * slopes[:, None, :]).reshape(len(x), -1), values, padded[:, -1]]

    begun = time.perf_counter()
    try:
        least_squares(residuals, network.parameters, jacobian, method=method, max_nfev=1000, gtol=1e-14)
    except Reached:
        return time.perf_counter() - begun
    return begun - time.perf_counter()


def best(tries: list[float]) -> float:
    """The quickest success; or else the quickest failure, as a time that would not have been enough."""
    return min((seconds for seconds in tries if seconds > 0), default=max(tries))


def main() -> None:
    line, square = np.linspace(-1, 1, 200)[:, None], np.random.default_rng(0).uniform(-1, 1, (400, 2))
    problems = {
        "sin 4x, 1-10-1": (line, np.sin(4 * line[:, 0]), 10),
        "1 / (1 + 25x²), 1-15-1": (line, 1 / (1 + 25 * line[:, 0] ** 2), 15),
        "sin 2a · cos 2b, 2-20-1": (square, np.sin(2 * square[:, 0]) * np.cos(2 * square[:, 1]), 20),
    }
    for name, (x, y, units) in problems.items():
        times: dict[str, list[float]] = {"lm": [], "adam": [], "scipy": []}
        for seed in range(SEEDS):

            def start(widths: tuple[int, ...] = (x.shape[1], units, 1), seed: int = seed) -> Network:
                return Network(widths, "tanh", "squared", seed=seed)

            times["lm"].append(ours(start, x, y, "lm", 1000))
            times["adam"].append(
                best([ours(start, x, y, "adam", ADAM_STEPS, learning_rate=r) for r in (3e-2, 1e-2, 1e-3)])
            )
            times["scipy"].append(best([scipy(start(), x, y, method) for method in ("lm", "trf")]))
        print(name)
        for entrant, seconds in times.items():
            typical, reached = median(map(abs, seconds)), sum(time > 0 for time in seconds)
            ratio = typical / median(map(abs, times["lm"]))
            print(f"  {entrant:6}{1e3 * typical:9.1f} ms{ratio:7.1f}×   reached from {reached} of {SEEDS} starts")


if __name__ == "__main__":
    main()
