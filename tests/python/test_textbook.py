"""The lab's experiments, as a student would redo them."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import lightmlp
from lightmlp import LinearModel, Network, Perceptron, analysis

X, XOR = lightmlp.toy("xor")
MOONS = lightmlp.toy("moons", rows=100)


def test_a_network_is_its_formula_and_steps_down_its_gradient():
    net = Network([2, 3, 1])
    (w1, b1), (w2, b2) = net.layers
    hidden = np.tanh(X @ w1 + b1)
    assert_allclose(net.hidden_activations(X)[0], hidden)
    assert_allclose(net.logits(X), hidden @ w2 + b2)
    assert_allclose(net.predict(X), 1 / (1 + np.exp(-net.logits(X))))
    assert_array_equal(Network.from_layers(net.layers).parameters, net.parameters)
    stepped = net.copy().fit(X, XOR, learning_rate=0.5, epochs=1)
    assert_allclose(stepped.parameters, net.parameters - 0.5 * net.gradient(X, XOR).parameters)
    assert stepped.history["training"] == pytest.approx([net.loss(X, XOR)])
    assert max(analysis.check_gradient(net, X, XOR).values()) < 1e-7


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "nesterov", "adam", "adamw", "lbfgs", "lm"])
def test_a_network_learns_xor(optimizer):
    net = Network([2, 8, 1]).fit(X, XOR, optimizer=optimizer, epochs=2000)
    assert_array_equal(net.predict(X)[:, 0] > 0.5, XOR)


def test_early_stopping_restores_the_best_epoch():
    x, labels = MOONS
    noisy = np.where(np.arange(100) % 3, labels, 1 - labels)
    net = Network([2, 32, 1]).fit(x, noisy, optimizer="adam", epochs=5000, validation=MOONS, patience=30)
    assert len(net.history["validation"]) == net.history["best_epoch"] + 30
    assert net.loss(*MOONS) == pytest.approx(min(net.history["validation"]))


def test_the_perceptron_learns_and_but_not_xor():
    rule = Perceptron().fit(X, X.min(axis=1))
    assert rule.converged and rule.mistakes[-1] == 0
    assert_array_equal(rule.predict(X), X.min(axis=1))
    assert_allclose(rule.scores(X)[:, 0], X @ rule.weights[0, 1:] + rule.weights[0, 0])
    assert not Perceptron().fit(X, XOR).converged


def test_least_squares_is_the_pseudo_inverse():
    model = LinearModel("polynomial:2").fit(X, XOR)
    design = model.design(X)
    assert_allclose(lightmlp.pseudo_inverse(design), np.linalg.pinv(design), atol=1e-12)
    assert_allclose(model.weights[:, 0], np.linalg.pinv(design) @ XOR, atol=1e-12)
    assert_allclose(model.predict(X)[:, 0], XOR, atol=1e-12)
    assert model.rank == 4


def test_symmetries_keep_the_function_and_alignment_undoes_them():
    x, labels = MOONS
    net = Network([2, 4, 1]).fit(x, labels, learning_rate=0.8)
    twin = analysis.flip_units(analysis.permute_units(net, 0, [2, 0, 3, 1]), 0, [1])
    assert_allclose(twin.predict(x), net.predict(x))
    line = analysis.loss_along_line(net, twin, [0, 0.5, 1], x, labels)
    assert line[1] == pytest.approx(analysis.between(net, twin, 0.5).loss(x, labels)) and line[1] > line[0]
    assert_allclose(analysis.loss_over_plane(net, (twin, [0, 0.5, 1]), (net, [0]), x, labels), [line])
    aligned, (pairs,) = analysis.align(net, twin, x)
    assert_allclose(aligned.parameters, net.parameters)
    assert [(pair["unit"], pair["flipped"]) for pair in pairs] == [(1, True), (3, False), (0, False), (2, False)]
    linear = Network([2, 5, 1], "identity", "squared")
    assert_allclose(analysis.merge_linear_layers(linear).predict(x), linear.predict(x))


def test_the_hessian_tells_a_saddle():
    x = y = [-1.0, 1.0]
    net = Network([1, 2, 1], loss="squared", scale=0)
    hessian = analysis.Hessian(net, x, y)
    assert hessian.curvature()["terrain"] == "saddle"
    assert_allclose(hessian.spectrum(), np.linalg.eigvalsh(hessian.matrix()), atol=1e-12)
    assert_allclose(hessian.extremes(), hessian.spectrum()[[0, -1]])
    assert_allclose(hessian.times(np.arange(7)), hessian.matrix() @ np.arange(7))


def test_large_weights_saturate():
    layers = (analysis.hidden_layers(Network([2, 20, 1], scale=scale), MOONS[0])[0] for scale in (0.5, 20))
    small, large = layers
    assert small["saturated_share"] < 0.05 < 0.5 < large["saturated_share"]
    assert_allclose(analysis.derivatives("tanh", large["sums"])[1], large["slopes"].ravel())


@pytest.mark.parametrize("model", [Network([2, 4, 1]), Perceptron(), LinearModel("gaussian:5")], ids=type)
def test_models_pickle(model):
    model.fit(*MOONS)
    assert_array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda: Network([2, 1], "step"), "activation: unknown variant"),
        (lambda: Network([3, 1]).predict(X), "expected 3 input columns"),
        (lambda: Network([2, 1]).fit(X, XOR * 2), "targets must be from 0 to 1"),
        (lambda: Network([2, 9, 1], "relu", "squared").fit(X * 9, XOR, learning_rate=99), "diverged"),
        (lambda: analysis.permute_units(Network([2, 2, 1]), 5, [0, 1]), "layer"),
        (lambda: Perceptron().fit(X, XOR * 2 - 1), "labels must be 0, 1, 2"),
        (lambda: LinearModel().predict(X), "call fit first"),
        (lambda: lightmlp.toy("moon"), "moons"),
    ],
)
def test_a_mistake_is_named(mistake, words):
    with pytest.raises(ValueError, match=words):
        mistake()
