"""Each entrant's way to train a job. Run as a script, it times one entrant on the jobs on standard input.

JAX gets its best case: the whole loop is compiled, and compiling and shuffling stay off the clock.
"""

import json
import pickle
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from itertools import pairwise
from typing import Any

import numpy as np
from jobs import Job

# Trains from the start, and returns the last epoch's loss if the entrant keeps one.
Fit = Callable[[], float | None]


def estimator(module: str, j: Job) -> Fit:
    kind = getattr(import_module(module), "MLPClassifier" if j.classify else "MLPRegressor")
    settings = {
        "hidden_layer_sizes": j.hidden, "activation": j.activation, "solver": j.solver,
        "learning_rate_init": j.rate, "momentum": j.momentum, "alpha": 0, "batch_size": j.batch,
        "shuffle": j.batch < len(j.x), "max_iter": j.epochs, "n_iter_no_change": j.epochs, "random_state": 0,
    }  # fmt: skip

    def fit() -> float:
        fitted = kind(**settings).fit(j.x, j.y)
        assert fitted.n_iter_ == j.epochs
        return float(fitted.loss_)

    return fit


def pytorch(j: Job) -> Fit:
    import torch
    from torch import nn

    torch.set_flush_denormal(True)
    single = j.widths[-1] == 1
    x, y = torch.tensor(j.x), torch.tensor(j.y).float()[:, None] if single else torch.tensor(j.y)
    loss = nn.MSELoss() if not j.classify else nn.BCEWithLogitsLoss() if single else nn.CrossEntropyLoss()
    unit = {"relu": nn.ReLU, "tanh": nn.Tanh, "logistic": nn.Sigmoid, "identity": nn.Identity}[j.activation]
    descent = partial(torch.optim.SGD, momentum=j.momentum, nesterov=j.momentum > 0)
    solver = {"adam": torch.optim.Adam, "sgd": descent}[j.solver]

    def fit() -> None:
        net = nn.Sequential(*[part for pair in pairwise(j.widths) for part in (nn.Linear(*pair), unit())][:-1])
        optimizer = solver(net.parameters(), j.rate, fused=True)
        for _ in range(j.epochs):
            for rows in torch.randperm(len(x)).split(j.batch):
                optimizer.zero_grad()
                loss(net(x[rows]), y[rows]).backward()
                optimizer.step()

    return fit


def compiled_jax(j: Job) -> Fit:
    import jax
    import jax.numpy as jnp
    import optax

    unit = {"relu": jax.nn.relu, "tanh": jnp.tanh, "logistic": jax.nn.sigmoid, "identity": lambda x: x}[j.activation]
    descent = partial(optax.sgd, momentum=j.momentum or None, nesterov=True)
    optimizer = {"adam": optax.adam, "sgd": descent}[j.solver](j.rate)

    def loss(layers: Any, x: Any, y: Any) -> Any:
        for w, b in layers[:-1]:
            x = unit(x @ w + b)
        out = x @ layers[-1][0] + layers[-1][1]
        if j.widths[-1] > 1:
            return optax.softmax_cross_entropy_with_integer_labels(out, y).mean()
        return (optax.sigmoid_binary_cross_entropy if j.classify else optax.l2_loss)(out[:, 0], y).mean()

    @jax.jit
    def fit(layers: Any, x: Any, y: Any, batches: Any) -> Any:
        def step(state: Any, rows: Any) -> Any:
            batch = (x, y) if j.batch == len(x) else (x[rows], y[rows])
            change, moments = optimizer.update(jax.grad(loss)(state[0], *batch), state[1])
            return (optax.apply_updates(state[0], change), moments), None

        return jax.lax.scan(step, (layers, optimizer.init(layers)), batches)[0][0]

    rng = np.random.default_rng(0)
    layers = [(jnp.array(rng.normal(size=(i, o)) / i**0.5, "f4"), jnp.zeros(o)) for i, o in pairwise(j.widths)]
    order = np.concatenate([rng.permutation(len(j.x)) for _ in range(j.epochs)]).reshape(-1, j.batch)
    inputs = layers, jnp.array(j.x), jnp.array(j.y), jnp.array(order)

    def run() -> None:
        jax.block_until_ready(fit(*inputs))

    return run


ENTRANTS: dict[str, Callable[[Job], Fit]] = {
    "lightmlp": partial(estimator, "lightmlp.sklearn"),
    "jax": compiled_jax,
    "pytorch": pytorch,
    "sklearn": partial(estimator, "sklearn.neural_network"),
}


def measure(fit: Fit, steps: int) -> tuple[float, float | None]:
    """The median microseconds a step of three runs after a first, and the final loss."""
    loss, seconds = fit(), []
    for _ in range(3):
        start = time.perf_counter()
        fit()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds) / steps * 1e6, loss


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    print(json.dumps([measure(ENTRANTS[sys.argv[1]](j), j.steps) for j in pickle.load(sys.stdin.buffer)]))
