"""`diagnose` and `compare`, beside the command's."""

import html
import json
import re

import pytest

import lightmlp
from lightmlp import Classifier, Regressor
from lightmlp.sklearn import MLPRegressor

SMALL = {"hidden": 16, "epochs": 20, "members": 2}


def test_a_diagnosis_is_the_commands(sales, command, tmp_path):
    model = Regressor(recipe="plain", epochs=1).fit(sales, "amount")
    saved, table, page = (tmp_path / name for name in ("m.safetensors", "sales.csv", "command.html"))
    model.save(saved)
    sales.to_csv(table, index=False)
    found = lightmlp.diagnose(model, sales.drop(columns="amount"), sales.amount)
    assert found.findings and found.findings[0]["evidence"] in " ".join(str(found).split())
    assert dict(found) == json.loads(command("diagnose", saved, table, "--json"))
    assert str(found).strip() == command("diagnose", saved, table, "--report", page).strip()
    found.save(tmp_path / "python.html")
    assert (tmp_path / "python.html").read_text() == page.read_text()
    assert lightmlp.diagnose(model, sales) == lightmlp.diagnose(model, sales, "amount") == found


def test_drift_shows_without_targets(sales):
    amount = sales.pop("amount")
    found = lightmlp.diagnose(Regressor(**SMALL).fit(sales, amount), sales.assign(price=sales.price + 20))
    assert found.evaluation is None and "drift" in [finding["kind"] for finding in found.findings]


def test_a_notebook_gets_the_page_with_names_as_text(penguins):
    penguins = penguins.rename(columns={"island": '"><script>'})
    shown = lightmlp.diagnose(Classifier(**SMALL).fit(penguins, "species"), penguins)._repr_html_()
    page = html.unescape(re.fullmatch(r'<iframe [^<>]* srcdoc="([^"<>]*)"></iframe>', shown)[1])
    assert "<svg" in page and "<script>" not in page and "<script>" in html.unescape(page)


def test_aligning_two_fits_lowers_the_barrier():
    x, labels = lightmlp.toy("moons")
    settings = {"recipe": "plain", "hidden": 16, "activation": "tanh", "learning_rate": 0.03}
    first, second = (Classifier(random_state=seed, **settings).fit(x, labels) for seed in (0, 1))
    found = lightmlp.compare(first, second, x, labels)
    assert found.aligned["barrier"] < found.direct["barrier"] / 2 and "barrier" in str(found).lower()
    with pytest.raises(ValueError, match="architectures differ"):
        lightmlp.compare(first, Classifier(**settings | {"hidden": 3}).fit(x, labels), x, labels)


def test_only_table_estimators_are_diagnosed():
    with pytest.raises(TypeError, match="not MLPRegressor"):
        lightmlp.diagnose(MLPRegressor(), [[0]], [0])
