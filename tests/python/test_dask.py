"""Dask, on a real cluster of two worker processes on this machine."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor
from time import sleep

import dask.array as da
import dask.dataframe as dd
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_array_equal
from sklearn.model_selection import GridSearchCV

from lightmlp import Classifier, Regressor
from lightmlp.sklearn import MLPRegressor

SMALL = {"hidden": 32, "epochs": 30}


@pytest.fixture(scope="module")
def client():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def file_bytes(model, folder):
    model.save(folder / "m")
    return (folder / "m").read_bytes()


def tasks_run(client):
    return sum(client.run(lambda dask_worker: dask_worker.state.executed_count).values())


def test_a_cluster_gives_the_bytes_of_a_local_fit(client, sales, tmp_path):
    before = tasks_run(client)
    spread = Regressor(**SMALL).fit(sales, "amount", client=client)
    assert tasks_run(client) >= before + len(spread.members_)
    assert file_bytes(spread, tmp_path) == file_bytes(Regressor(**SMALL).fit(sales, "amount"), tmp_path)


def test_frames_and_arrays_are_predicted_by_partition(client, penguins):
    model = Classifier(**SMALL).fit(penguins, "species")
    frame = dd.from_pandas(penguins, npartitions=3)
    labels, chances = model.predict(frame), model.predict_proba(frame)
    assert labels.npartitions == 3 and list(chances.columns) == list(model.classes_)
    assert_array_equal(labels.compute(scheduler=client), model.predict(penguins))
    assert_array_equal(chances.compute(scheduler=client), model.predict_proba(penguins))

    x = np.random.default_rng(0).normal(size=(90, 4))
    for y in x[:, 0] * x[:, 1], x[:, :2] * x[:, 2:]:
        model = Regressor(**SMALL).fit(x, y)
        assert_array_equal(model.predict(da.from_array(x, (40, 2))).compute(scheduler=client), model.predict(x))


def test_partial_fit_streams_partitions(sales):
    frame = dd.from_pandas(sales, npartitions=2)
    streamed = Regressor(**SMALL).partial_fit(frame.drop(columns="amount"), frame.amount)
    by_hand = Regressor(**SMALL).partial_fit(sales[:300], "amount").partial_fit(sales[300:], "amount")
    assert_array_equal(streamed.predict(sales), by_hand.predict(sales))
    assert_array_equal(Regressor(**SMALL).partial_fit(frame, "amount").predict(sales), by_hand.predict(sales))


@pytest.mark.parametrize(
    ("model", "rate"), [(Regressor(**SMALL), "learning_rate"), (MLPRegressor(random_state=0), "learning_rate_init")]
)
def test_a_grid_search_runs_on_joblibs_back_end(client, model, rate):
    x = np.random.default_rng(0).normal(size=(200, 3))
    before = tasks_run(client)
    with joblib.parallel_config(backend="dask", client=client):
        search = GridSearchCV(model, {rate: [1e-6, 0.03]}, cv=2, n_jobs=-1).fit(x, x[:, 0] * x[:, 1])
    assert search.best_params_ == {rate: 0.03} and tasks_run(client) > before


def test_a_fit_survives_the_loss_of_a_worker(client, sales, tmp_path):
    def training(dask_worker):
        return os.getpid() if any("train_member" in str(task.key) for task in dask_worker.state.executing) else None

    local = Regressor(epochs=300, members=4).fit(sales, "amount")
    with ThreadPoolExecutor(1) as pool:
        fit = pool.submit(Regressor(epochs=300, members=4).fit, sales, "amount", client=client)
        while not (busy := [pid for pid in client.run(training).values() if pid]):
            assert not fit.done(), fit.result()
            sleep(0.005)
        os.kill(busy[0], signal.SIGKILL)
        assert file_bytes(fit.result(), tmp_path) == file_bytes(local, tmp_path)
