"""`Classifier` and `Regressor` on tables as people hold them."""

import io
import json
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.metrics import r2_score

import lightmlp
from lightmlp import Classifier, DataWarning, Regressor

SMALL = {"hidden": 32, "epochs": 30, "members": 2}


def file_bytes(model, folder):
    model.save(folder / "python.safetensors")
    return (folder / "python.safetensors").read_bytes()


def test_the_defaults_give_the_commands_file(penguins, penguins_file, command, tmp_path):
    path = tmp_path / "command.safetensors"
    # pandas read the file's "NA" as a gap, and a model keeps the spellings that it saw.
    penguins.to_csv(tmp_path / "penguins.csv", index=False)
    command("train", tmp_path / "penguins.csv", "--target", "species", "--task", "classification", "-o", path)
    model = Classifier().fit(penguins.drop(columns="species"), penguins["species"])
    assert file_bytes(model, tmp_path) == path.read_bytes()
    assert model.score(penguins, penguins["species"]) > 0.98
    printed = pd.read_csv(io.StringIO(command("predict", path, penguins_file, "--probabilities")))
    assert_array_equal(lightmlp.load(path).predict(penguins), printed.pop("prediction"))
    assert_allclose(model.predict_proba(penguins), printed, atol=1e-6)
    scores = json.loads(command("evaluate", path, penguins_file, "--json"))
    assert model.evaluate(penguins, "species")["classification"] == scores["classification"]


def test_every_parameter_reaches_the_model_as_its_flag_does(sales, command, tmp_path):
    parameters = {
        "recipe": "plain", "hidden": [7], "activation": "gelu", "loss": "huber", "optimizer": "adamw",
        "learning_rate": 0.02, "epochs": 3, "batch_size": 64, "weight_decay": 0.1, "dropout": 0.2, "init_scale": 0.5,
        "members": 2, "patience": 2, "validation": 0.3, "ignore": ["price"], "use": ["product"], "group": "product",
        "categorical": ["shop"], "weight": "count",
    }  # fmt: skip
    sales.to_csv(tmp_path / "sales.csv", index=False)
    flags = [f"--{name.replace('_', '-')}={np.ravel(value)[0]}" for name, value in parameters.items()]
    path = tmp_path / "command.safetensors"
    command("train", tmp_path / "sales.csv", "--target=amount", "--task=regression", "--seed=4", "-o", path, *flags)
    model = Regressor(random_state=4, **parameters).fit(sales, "amount")
    assert file_bytes(model, tmp_path) == path.read_bytes()
    assert lightmlp.load(path).get_params() == model.get_params()


FORMS = {
    "objects": lambda frame: frame.astype(object),
    "nullable": lambda frame: frame.convert_dtypes(),
    "arrow-backed": lambda frame: frame.convert_dtypes(dtype_backend="pyarrow"),
    "categories": lambda frame: frame.astype({"shop": "category", "product": "category"}),
    "float32": lambda frame: frame.astype({"price": "float32"}),
    "time zone": lambda frame: frame.assign(when=frame.when.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo")),
    "text": lambda frame: pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype=str),
    "polars": pl.from_pandas,
    "polars categories": lambda frame: pl.from_pandas(frame).cast({"shop": pl.Categorical}).lazy(),
    "arrow": lambda frame: pa.concat_tables([pa.table(frame[:100]), pa.table(frame[100:])]),
    "arrow batch": lambda frame: pa.RecordBatch.from_pandas(frame.astype({"shop": "category"})),
    "arrow stream": lambda frame: pa.table(frame).to_reader(),
    "columns": lambda frame: frame.to_dict("list"),
    "records": lambda frame: frame.to_dict("records"),
    "structured": lambda frame: frame.to_records(index=False),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_table_gives_one_model(sales, form):
    settings = SMALL | {"epochs": 2}
    expected = Regressor(**settings).fit(sales, "amount").predict(sales)
    model = Regressor(**settings).fit(FORMS[form](sales), "amount")
    assert_array_equal(model.predict(FORMS[form](sales)), expected)
    assert_array_equal(model.predict(sales), expected)


def test_rows_alone_and_columns_in_any_order_give_the_same_predictions(sales):
    amount = sales.pop("amount")
    model = Regressor(**SMALL).fit(sales, amount)
    expected = model.predict(sales)
    assert r2_score(amount, expected) > 0.85
    assert_array_equal(model.predict(sales[sales.columns[::-1]].assign(extra=[{}] * len(sales))), expected)
    assert_array_equal(model.predict(sales.to_numpy()), expected)
    assert_allclose(np.concatenate([model.predict(row) for row in sales.to_dict("records")]), expected, rtol=1e-6)
    assert model.predict(sales[:0]).shape == (0,)
    with pytest.raises(ValueError, match='"shop".*"shops"'):
        model.predict(sales.rename(columns={"shop": "shops"}))
    with pytest.warns(DataWarning, match='"shop" has 600 cells with a level never seen') as caught:
        model.predict(sales.assign(shop="west"))
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    "labels",
    [
        ["b", "B ", "a"],
        ["None", "NA", "nan"],
        ["01", "1.5", "true"],
        ["=SUM(A1)", "10", "9"],
        [10, -3, 2],
        [0.5, 2.0, 1.0],
        [True, False, True],
    ],
    ids=str,
)
def test_labels_come_back_as_they_were_given(labels, tmp_path):
    x = np.repeat([[0.0], [1.0], [2.0]], 20, axis=0)
    y = np.repeat(labels, 20)
    model = Classifier(**SMALL).fit(x, y)
    assert_array_equal(model.classes_, np.unique(y), strict=True)
    assert_array_equal(model.predict(x), y, strict=True)
    assert_array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], y)
    model.save(tmp_path / "m")
    assert lightmlp.load(tmp_path / "m").predict(x).tolist() == [
        np.char.strip(v) if isinstance(v, str) else v for v in y
    ]


@pytest.mark.parametrize(
    "series", [pd.Series, lambda cells: pd.Series(cells, dtype="category"), pl.Series, pa.array, list]
)
def test_rows_without_a_label_are_left_out(series):
    x, labels = np.arange(60.0)[:, None], ["low"] * 25 + [None] * 10 + ["high"] * 25
    with pytest.warns(DataWarning, match="10"):
        model = Classifier(**SMALL).fit(x, series(labels))
    assert (model.summary_["rows"], list(model.predict([[0], [59]]))) == (50, ["low", "high"])


def test_a_loaded_model_reads_an_array_that_had_a_constant_column(tmp_path):
    x = np.random.default_rng(0).normal(size=(50, 3)) * [1, 0, 1]
    model = Regressor(**SMALL).fit(x, x[:, 0] * x[:, 2])
    model.save(tmp_path / "m")
    assert_array_equal(lightmlp.load(tmp_path / "m").predict(x), model.predict(x))


def test_a_categorical_type_makes_numbers_categories(sales):
    model = Regressor(**SMALL).fit(sales.astype({"count": "category"}), "amount")
    assert "category, 30 levels" in model.describe()


def test_weights_tip_a_tie():
    x, y = np.tile([[0.0], [1.0]], (100, 1)), np.repeat(["a", "b"], 100)
    by_rows = Classifier(**SMALL).fit(x, y, np.where(y == "b", 4, 1))
    by_class = Classifier(class_weight={"b": 4}, **SMALL).fit(x, y)
    balanced = Classifier(class_weight="balanced", **SMALL).fit(x[:120], y[:120])
    shares = [model.predict_proba([[0]])[0, 1] for model in (by_rows, by_class, balanced)]
    assert_allclose(shares, [0.8, 0.8, 0.5], atol=0.08)


def test_copies_of_a_row_do_not_validate_one_another():
    rng = np.random.default_rng(0)
    x, noise = rng.normal(size=(60, 8)), rng.integers(0, 2, 60)
    model = Classifier(members=5, epochs=100).fit(x.repeat(5, axis=0), noise.repeat(5))
    assert model.summary_["scores"]["classification"]["accuracy"] < 0.75
    assert "240 of the rows are exact copies" in model.describe()


def test_a_validation_set_or_groups_replace_the_folds(sales):
    y = sales.pop("amount")
    model = Regressor(**SMALL).fit(sales[:500], y[:500], X_val=sales[500:], y_val=y[500:])
    assert (model.summary_["scored_on"], model.summary_["scored_rows"]) == ("validation_set", 100)
    assert model.summary_["scores"]["regression"][0]["r2"] == pytest.approx(model.score(sales[500:], y[500:]), abs=1e-4)
    grouped = Regressor(**SMALL).fit(sales, y, groups=np.arange(600) < 100)
    assert {member["training_rows"] for member in grouped.members_} == {100, 500}


def test_several_targets(sales):
    sales["discount"] = sales["count"] * 1e-4 + np.random.default_rng(0).normal(size=600) * 1e-4
    targets = sales[["amount", "discount"]]
    model = Regressor(**SMALL).fit(sales, ["amount", "discount"])
    assert r2_score(targets, model.predict(sales), multioutput="raw_values").min() > 0.8
    same = Regressor(**SMALL).fit(sales.drop(columns=targets.columns), targets.to_numpy())
    assert_array_equal(same.predict(sales), model.predict(sales))


def test_threads_and_pickling_change_nothing(sales, tmp_path):
    one, two = (Regressor(n_jobs=jobs, **SMALL).fit(sales, "amount") for jobs in (1, 2))
    assert (
        file_bytes(one, tmp_path) == file_bytes(two, tmp_path) == file_bytes(pickle.loads(pickle.dumps(two)), tmp_path)
    )


@pytest.mark.parametrize(
    "parameters", [{"model": "perceptron"}, {"model": "linear", "basis": "polynomial:2", "ridge": 1}]
)
def test_the_models_before_the_mlp(penguins, parameters, tmp_path):
    model = Classifier(**parameters).fit(penguins, "species")
    assert model.score(penguins, penguins.species) > 0.95
    assert not hasattr(model, "predict_proba")
    assert_array_equal(model.classes_[model.decision_function(penguins).argmax(axis=1)], model.predict(penguins))
    model.save(tmp_path / "m")
    assert lightmlp.load(tmp_path / "m").get_params() == model.get_params()


def test_hidden_activations_lead_to_the_prediction(penguins):
    model = Classifier(recipe="plain", hidden=(6, 4), epochs=5).fit(penguins, "species")
    first, last = model.hidden_activations(penguins)
    weights, biases = model.networks_[0].layers[-1]
    assert first.shape == (len(penguins), 6)
    odds = np.exp(last @ weights + biases)
    assert_allclose(odds / odds.sum(axis=1, keepdims=True), model.predict_proba(penguins), atol=1e-5)


def test_streaming_gets_near_a_whole_fit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(42_000, 6))
    y = np.sin(2 * x[:, 0]) * x[:, 1] + abs(x[:, 2] - x[:, 3]) + 0.3 * rng.normal(size=len(x))
    model = Regressor(**SMALL).partial_fit(x[:200], y[:200])
    first = model.score(x[40_000:], y[40_000:])
    for rows in np.array_split(np.arange(200, 40_000), 20):
        model = pickle.loads(pickle.dumps(model.partial_fit(x[rows], y[rows])))
    whole = Regressor(**SMALL | {"epochs": 10}).fit(x[:40_000], y[:40_000]).score(x[40_000:], y[40_000:])
    assert first + 0.05 < whole - 0.03 < model.score(x[40_000:], y[40_000:])
    assert model.summary_["rows"] == 40_000


@pytest.mark.filterwarnings("ignore::lightmlp.DataWarning")
def test_a_stream_can_learn_a_class_that_its_first_chunk_lacks():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 3, 12_000)
    x = np.eye(3)[y] * 5 + rng.normal(size=(len(y), 3))
    first = np.flatnonzero(y < 2)[:300]
    model = Classifier(**SMALL).partial_fit(x[first], y[first], classes=[0, 1, 2])
    for rows in np.array_split(np.arange(len(y)), 4):
        model.partial_fit(x[rows], y[rows])
    assert model.score(x, y) > 0.95
    with pytest.raises(ValueError, match='label "7" is not among'):
        model.partial_fit(x[:2], [0, 7])


def test_verbose_shows_progress_and_scores(penguins, capsys):
    Classifier(**SMALL).fit(penguins, "species")
    assert capsys.readouterr() == ("", "")
    Classifier(verbose=True, **SMALL).fit(penguins, "species")
    shown = capsys.readouterr().err
    assert "100%" in shown and "constant guess" in shown


@pytest.mark.parametrize(
    ("parameters", "words"),
    [
        ({"activation": "swish"}, "activation: unknown variant `swish`, expected one of"),
        ({"epochs": -1}, "epochs: invalid value"),
        ({"learning_rate": np.nan}, "learning_rate must be finite"),
        ({"dropout": 1.5}, "dropout must be at least 0 and below 1"),
        ({"hidden": [10**6] * 2}, "the limit is"),
        ({"model": "linear", "dropout": 0.1}, "does not take dropout"),
        ({"ignore": "prize"}, '"prize".*"price"'),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_a_wrong_parameter_is_named(sales, parameters, words):
    with pytest.raises(ValueError, match=words):
        clone(Regressor(**parameters)).fit(sales, "amount")


def test_a_wrong_cell_or_file_is_named(sales, tmp_path):
    sales.loc[6, "price"] = np.inf
    with pytest.raises(ValueError, match='row 7, column "price".*infinite'):
        Regressor().fit(sales, "amount")
    with pytest.raises(FileNotFoundError, match="absent"):
        lightmlp.load(tmp_path / "absent")
    (tmp_path / "junk").write_text("junk")
    with pytest.raises(ValueError, match="junk"):
        lightmlp.load(tmp_path / "junk")


def test_an_array_may_lie_at_any_address():
    x = np.random.default_rng(0).normal(size=(50, 3))
    shifted = np.frombuffer(b"." + x.tobytes(), offset=1).reshape(x.shape)
    assert not shifted.flags.aligned
    assert_array_equal(*(Regressor(**SMALL).fit(x, x.prod(axis=1)).predict(x) for x in (x, shifted)))


def test_intervals_cover_new_rows_as_asked():
    rng = np.random.default_rng(0)
    x = rng.uniform(1, 5, size=(7000, 1))
    y = x[:, 0] ** 2 + x[:, 0] * rng.normal(size=len(x))
    lower, upper = Regressor(**SMALL | {"members": 5}).fit(x[:2000], y[:2000]).predict_interval(x[2000:], 0.8)
    assert np.mean((lower <= y[2000:]) & (y[2000:] <= upper)) == pytest.approx(0.8, abs=0.03)


@pytest.mark.parametrize("parameters", [{"effort": "quick"}, {"optimizer": "lm"}, {"optimizer": "bayes"}], ids=str)
def test_efforts_and_second_order_optimizers(parameters, tmp_path):
    x = np.linspace(-3, 3, 80)[:, None]
    y = np.sin(2 * x[:, 0])
    model = Regressor(**parameters).fit(x, y)
    assert model.score(x, y) > 0.95
    model.save(tmp_path / "m")
    assert lightmlp.load(tmp_path / "m").get_params() == model.get_params()


def test_one_row_in_any_form(penguins):
    model = Classifier(**SMALL).fit(penguins, "species")
    row = penguins.iloc[200]
    forms = row, row.to_dict() | {"tags": [1, 2]}, {name.upper(): cell for name, cell in row.items()} | {"tags": {}}
    for form in forms:
        assert_allclose(model.predict_log_proba(form), np.log(model.predict_proba(penguins[200:201])))
    with pytest.raises(TypeError, match='column "sex".*not list'):
        model.predict(row.to_dict() | {"sex": ["male"]})


def test_an_ignored_column_may_hold_anything(sales):
    expected = Regressor(**SMALL).fit(sales, "amount").predict(sales)
    sales["tags"] = [["new"]] * len(sales)
    assert_array_equal(Regressor(ignore="tags", **SMALL).fit(sales, "amount").predict(sales), expected)


@pytest.mark.parametrize("parameters", [{"optimizer": "lm", "members": 2}, {"batch_size": "full"}], ids=str)
def test_a_step_on_all_of_a_chunk_does_no_harm(parameters):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(2000, 4))
    y = np.sin(2 * x[:, 0]) * x[:, 1] + x[:, 2] + 0.2 * rng.normal(size=len(x))
    model = Regressor(**parameters).partial_fit(x[:300], y[:300])
    first = model.score(x[1000:], y[1000:])
    assert model.partial_fit(x[300:1000], y[300:1000]).score(x[1000:], y[1000:]) > first - 0.01


@pytest.mark.parametrize("optimizer", ["momentum", "nesterov"])
def test_momentum_starts_with_steps_no_longer_than_plain_descents(optimizer):
    x = np.random.default_rng(0).normal(size=(200, 3))
    fits = (Regressor(optimizer=optimizer, learning_rate=rate, **SMALL) for rate in (None, 0.01))
    assert_array_equal(*(model.fit(x, np.exp(x[:, 0] + x[:, 1])).predict(x) for model in fits))
