//! Other networks that compute the same function.

use ndarray::Axis;

use super::{AnalysisError, Result};
use crate::network::Role;
use crate::{Activation, Architecture, Network, Real};

/// Multiplies the layers of an identity network into one: `W = W₀·W₁` and `b = b₀·W₁ + b₁`. An embedding stays.
pub fn merge_linear_layers<T: Real>(network: &Network<T>) -> Result<Network<T>> {
    let architecture = network.architecture();
    if architecture.activation != Activation::Identity && architecture.depth() > 1 {
        return Err(AnalysisError::NotLinear(architecture.activation));
    }
    let mut merged = Network::<T>::zeros(Architecture { hidden: Vec::new(), ..architecture.clone() })?;
    for (role, tensor) in network.tensors().filter(|(role, _)| !matches!(role, Role::Weights(_) | Role::Biases(_))) {
        merged.tensor_mut(role).expect("the embedding is the same").assign(&tensor);
    }
    let (mut weights, mut biases) = (network.weights(0).mapv(T::wide), network.biases(0).mapv(T::wide));
    for layer in 1..architecture.depth() {
        let next = network.weights(layer).mapv(T::wide);
        (weights, biases) = (weights.dot(&next), biases.dot(&next) + network.biases(layer).mapv(T::wide));
    }
    merged.weights_mut(0).assign(&weights.mapv(T::of));
    merged.biases_mut(0).assign(&biases.mapv(T::of));
    Ok(merged)
}

/// Reorders a hidden layer, so that unit `i` of the result is unit `order[i]` of `network`.
pub fn permute_units<T: Real>(network: &Network<T>, layer: usize, order: &[usize]) -> Result<Network<T>> {
    let units = width(network, layer)?;
    let mut sorted = order.to_vec();
    sorted.sort_unstable();
    if !sorted.into_iter().eq(0..units) {
        return Err(AnalysisError::Units { units, rule: "an order must name each of them once" });
    }
    let mut twin = network.clone();
    twin.weights_mut(layer).assign(&network.weights(layer).select(Axis(1), order));
    twin.biases_mut(layer).assign(&network.biases(layer).select(Axis(0), order));
    twin.weights_mut(layer + 1).assign(&network.weights(layer + 1).select(Axis(0), order));
    Ok(twin)
}

/// Negates the weights into and out of some hidden units, which changes nothing since `tanh(−x) = −tanh(x)`.
///
/// It works for the identity too, and for the sigmoid, where `σ(−x) = 1 − σ(x)` also moves the next biases.
pub fn flip_units<T: Real>(network: &Network<T>, layer: usize, flipped: &[usize]) -> Result<Network<T>> {
    let (units, activation) = (width(network, layer)?, network.architecture().activation);
    if flipped.iter().any(|&unit| unit >= units) {
        return Err(AnalysisError::Units { units, rule: "only those can be flipped" });
    }
    let mut twin = network.clone();
    for &unit in flipped {
        let centre = centre(activation).ok_or(AnalysisError::NotOdd(activation))?;
        let outgoing = twin.weights(layer + 1).row(unit).to_owned();
        twin.biases_mut(layer + 1).zip_mut_with(&outgoing, |bias, &weight| *bias += T::of(2.0 * centre) * weight);
        twin.weights_mut(layer + 1).row_mut(unit).mapv_inplace(|weight| -weight);
        twin.weights_mut(layer).column_mut(unit).mapv_inplace(|weight| -weight);
        twin.biases_mut(layer)[unit] = -twin.biases(layer)[unit];
    }
    Ok(twin)
}

/// The value about which an activation is odd, if there is one.
pub(super) fn centre(activation: Activation) -> Option<f64> {
    match activation {
        Activation::Identity | Activation::Tanh => Some(0.0),
        Activation::Sigmoid => Some(0.5),
        Activation::Relu | Activation::LeakyRelu | Activation::Gelu | Activation::Silu => None,
    }
}

fn width<T: Real>(network: &Network<T>, layer: usize) -> Result<usize> {
    let hidden = &network.architecture().hidden;
    hidden.get(layer).copied().ok_or(AnalysisError::Layer { layer, layers: hidden.len() })
}
