"""Exports, run by ONNX Runtime beside `predict`."""

import json

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightmlp
from lightmlp import Classifier, Regressor

pytestmark = pytest.mark.filterwarnings("ignore::lightmlp.DataWarning")

SMALL = {"hidden": 16, "epochs": 5, "members": 2}


def as_input(column, kind):
    if kind == "tensor(string)":
        return column.astype(object).fillna("").astype(str).to_numpy(object)[:, None]
    if column.dtype.kind == "M":
        column = (column - pd.Timestamp(0)).dt.total_seconds()
    return column.to_numpy(float)[:, None]


def run(path, frame):
    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    feed = {given.name: as_input(frame[given.name], given.type) for given in session.get_inputs()}
    return dict(zip([output.name for output in session.get_outputs()], session.run(None, feed), strict=True))


def assert_close(theirs, ours):
    assert theirs.shape == ours.shape
    assert (abs(theirs - ours).max(axis=0) <= 1e-4 * ours.std(axis=0)).all()


@pytest.fixture
def assert_matches(tmp_path):
    def check(model, frame):
        model.to_onnx(tmp_path / "m.onnx")
        outputs = run(tmp_path / "m.onnx", frame)
        if isinstance(model, Regressor):
            return assert_close(outputs["prediction"], model.predict(frame))
        assert_array_equal(outputs["prediction"], model.predict(frame).astype(str))
        if hasattr(model, "predict_proba"):
            assert_close(outputs["probabilities"], model.predict_proba(frame))

    return check


@pytest.fixture
def strange(sales):
    """The same rows, with gaps in every column and with new levels."""
    frame = sales.astype({"member": object, "count": float})
    frame.loc[::7, ["shop", "product"]] = "unheard of"
    for start, name in enumerate(frame.columns):
        frame.loc[start::11, name] = None
    return frame


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"recipe": "plain", "epochs": 5},
        SMALL | {"hidden": []},
        SMALL | {"hidden": [2, 9, 4]},
        SMALL | {"loss": "poisson"},
        *(SMALL | {"activation": name} for name in ["identity", "sigmoid", "tanh", "leaky-relu", "gelu", "silu"]),
        *({"model": "linear", "basis": name} for name in ["plain", "polynomial:3", "gaussian", "sigmoid"]),
    ],
    ids=str,
)
def test_regressors(parameters, sales, strange, assert_matches):
    assert_matches(Regressor(**parameters).fit(sales, "amount"), strange)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize(
    "parameters", [SMALL, SMALL | {"loss": "squared"}, {"model": "perceptron"}, {"model": "linear"}], ids=str
)
def test_classifiers(parameters, classes, sales, strange, assert_matches):
    labels = pd.qcut(sales.pop("amount"), classes, labels=["bas", "moyen", "élevé"][:classes]).astype(str)
    model = Classifier(**parameters).fit(sales, labels)
    assert_matches(model, strange)


@pytest.mark.parametrize("columns", [["price"], ["shop"], ["product"], ["when"]], ids=str)
@pytest.mark.parametrize("parameters", [SMALL, {"model": "linear"}], ids=["mlp", "linear"])
def test_a_single_column_of_any_kind(columns, parameters, sales, strange, assert_matches):
    assert_matches(Regressor(**parameters).fit(sales[columns], sales.amount), strange)


def test_every_day_of_four_centuries(sales, assert_matches):
    days = pd.date_range("1800-01-01 23:59:59", "2200-12-31", freq="D")
    assert_matches(Regressor(**SMALL).fit(sales[["when"]], sales.amount), pd.DataFrame({"when": days}))


def test_large_offsets_and_a_code_for_missing(sales, assert_matches):
    sales = sales.assign(price=sales.price + 1.7e12, amount=sales.amount + 4e9)
    sales.loc[:2, "count"] = -9999999
    assert_matches(Regressor(**SMALL).fit(sales, "amount"), sales)


def test_a_straight_line_extrapolates(assert_matches):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(80, 2)), columns=["a", "b"])
    assert_matches(Regressor(effort="quick").fit(frame, frame.a - frame.b + rng.normal(size=80) / 20), frame * 50)


def test_several_targets_with_intervals(sales, tmp_path):
    sales = pd.concat([sales, sales.assign(price=sales.price + 0.001)], ignore_index=True)
    model = Regressor(**SMALL | {"members": 5}).fit(sales, ["amount", "count"])
    model.to_onnx(tmp_path / "m.onnx", interval=0.8)
    outputs = run(tmp_path / "m.onnx", sales)
    lower, upper = model.predict_interval(sales, 0.8)
    assert np.ptp(upper - lower, axis=0).min() > 1e-3
    for name, ours in ("prediction", model.predict(sales)), ("lower", lower), ("upper", upper):
        assert_close(outputs[name], ours)


def test_a_column_may_have_the_name_of_an_output(sales, tmp_path):
    sales = sales.rename(columns={"price": "prediction", "shop": "constant_9"})
    model = Regressor(**SMALL).fit(sales, "amount")
    model.to_onnx(tmp_path / "m.onnx")
    assert_close(run(tmp_path / "m.onnx", sales)["prediction_"], model.predict(sales))


def test_the_command_exports_what_python_does(penguins, command, tmp_path):
    saved, ours, theirs = (tmp_path / name for name in ("m.safetensors", "python.onnx", "command.onnx"))
    Regressor(**SMALL).fit(penguins, "body_mass_g").save(saved)
    lightmlp.load(saved).to_onnx(ours, interval=0.9)
    command("export", saved, "-o", theirs, "--interval", 0.9)
    assert ours.read_bytes() == theirs.read_bytes()
    assert list(run(theirs, penguins)) == ["prediction", "lower", "upper"]
    assert run(theirs, penguins[:0])["upper"].shape == (0,)


def test_a_classifier_lists_its_labels_and_has_no_interval(penguins, tmp_path):
    model = Classifier(model="perceptron").fit(penguins, "species")
    with pytest.raises(ValueError, match="intervals are for numbers"):
        model.to_onnx(tmp_path / "m.onnx", interval=0.9)
    model.to_onnx(tmp_path / "m.onnx")
    metadata = {entry.key: json.loads(entry.value) for entry in onnx.load(tmp_path / "m.onnx").metadata_props}
    assert metadata == {"targets": ["species"], "labels": list(model.classes_)}
    assert_allclose(run(tmp_path / "m.onnx", penguins)["scores"], model.decision_function(penguins), atol=1e-4)
