//! `H·v` is the rate at which the gradient changes as the parameters move along `v`. So this is backpropagation with
//! each matrix carrying its own rate of change, by the product and chain rules (Pearlmutter's method).

use ndarray::{Array2, ArrayView2, Axis, Zip};

use super::embedding::Embedded;
use crate::analysis::derivatives::{derivatives, sigmoid};
use crate::{Loss, Network};

/// A matrix of rows × width, and how fast it changes along the direction.
pub(super) struct Moving {
    pub value: Array2<f64>,
    pub rate: Array2<f64>,
}

impl Moving {
    fn dot(&self, value: ArrayView2<f64>, rate: ArrayView2<f64>) -> Self {
        Self { value: self.value.dot(&value), rate: self.rate.dot(&value) + self.value.dot(&rate) }
    }

    /// The product cell by cell; a factor of one row applies to every row.
    pub fn times(&self, value: ArrayView2<f64>, rate: ArrayView2<f64>) -> Self {
        Self { value: &self.value * &value, rate: &self.rate * &value + &self.value * &rate }
    }
}

/// Adds these rows' part of `H·direction` to `product`.
pub(super) fn add(
    network: &Network<f64>,
    direction: &Network<f64>,
    (x, y, weights): (ArrayView2<f64>, ArrayView2<f64>, &[f64]),
    product: &mut Network<f64>,
) {
    let architecture = network.architecture();
    let sums = |layer: usize, input: &Moving| {
        let Moving { value, rate } = input.dot(network.weights(layer), direction.weights(layer));
        Moving { value: value + network.biases(layer), rate: rate + direction.biases(layer) }
    };
    let embedded = architecture.embedding.as_ref().map(|embedding| Embedded::new(embedding, network, direction, x));
    let plain = || Moving { value: x.to_owned(), rate: Array2::zeros(x.dim()) };
    let (mut inputs, mut slopes) = (vec![embedded.as_ref().map_or_else(plain, Embedded::output)], Vec::new());
    let last = architecture.hidden.len();
    for layer in 0..last {
        let sums = sums(layer, &inputs[layer]);
        let units = sums.value.mapv(|sum| derivatives(architecture.activation, sum));
        let slope = Moving { value: units.mapv(|unit| unit.slope), rate: units.mapv(|unit| unit.bend) * &sums.rate };
        inputs.push(Moving { value: units.mapv(|unit| unit.value), rate: sums.rate * &slope.value });
        slopes.push(slope);
    }

    let Moving { value, rate } = loss_slopes(architecture.loss, sums(last, &inputs[last]), y);
    let weights = ndarray::aview1(weights).insert_axis(Axis(1));
    let mut deltas = Moving { value: value * weights, rate: rate * weights };
    for (layer, input) in inputs.iter().enumerate().rev() {
        let change = input.rate.t().dot(&deltas.value) + input.value.t().dot(&deltas.rate);
        product.weights_mut(layer).scaled_add(1.0, &change);
        product.biases_mut(layer).scaled_add(1.0, &deltas.rate.sum_axis(Axis(0)));
        deltas = deltas.dot(network.weights(layer).t(), direction.weights(layer).t());
        if let Some(slope) = slopes.pop() {
            deltas = deltas.times(slope.value.view(), slope.rate.view());
        }
    }
    if let Some(embedded) = embedded {
        embedded.add(deltas, product);
    }
}

/// The slope of each row's loss in each logit.
fn loss_slopes(loss: Loss, mut logits: Moving, y: ArrayView2<f64>) -> Moving {
    // Takes a function from (logit, target) to the loss's first and second derivatives.
    let mut separately = |derive: &dyn Fn(f64, f64) -> (f64, f64)| {
        Zip::from(&mut logits.value).and(&mut logits.rate).and(y).for_each(|value, rate, &target| {
            let (slope, bend) = derive(*value, target);
            (*value, *rate) = (slope, bend * *rate);
        });
    };
    match loss {
        Loss::Squared => separately(&|a, t| (a - t, 1.0)),
        Loss::Huber { delta } => separately(&|a, t| ((a - t).clamp(-delta, delta), f64::from((a - t).abs() <= delta))),
        Loss::Poisson => separately(&|a, t| (a.exp() - t, a.exp())),
        Loss::BinaryCrossEntropy => separately(&|a, t| (sigmoid(a).value - t, sigmoid(a).slope)),
        Loss::SquaredSigmoid => separately(&|a, t| {
            let y = sigmoid(a);
            ((y.value - t) * y.slope, y.slope * y.slope + (y.value - t) * y.bend)
        }),
        Loss::SoftmaxCrossEntropy => {
            for ((mut value, mut rate), &class) in
                logits.value.outer_iter_mut().zip(logits.rate.outer_iter_mut()).zip(y)
            {
                let top = value.fold(f64::MIN, |top, &logit| top.max(logit));
                value.mapv_inplace(|logit| (logit - top).exp());
                value /= value.sum();
                rate -= value.dot(&rate);
                rate *= &value;
                value[class as usize] -= 1.0;
            }
        }
    }
    logits
}
