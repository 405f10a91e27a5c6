//! An ensemble: a matrix product for each layer, and a few more for what an embedding feeds the first.

use lightmlp::ensemble::Ensemble;
use lightmlp::ndarray::{Array2, ArrayView2, Axis, arr1, concatenate, s, stack};
use lightmlp::network::{LEAK, Role};
use lightmlp::{Activation, Embedding, Loss, Network};

use super::encoder::Encoded;
use super::graph::Graph;
use super::proto::{Attribute, DataType};
use super::value::Value;

/// Rows × classes of probabilities, or rows × targets, in double precision.
pub fn predict<'g>(graph: &'g Graph, x: &Encoded<'g>, ensemble: &Ensemble, classes: bool) -> Value<'g> {
    let members = ensemble.networks().iter().zip(ensemble.members());
    let members = Vec::from_iter(members.map(|(network, member)| logits(graph, x, network, member.weight as f32)));
    let logits = members[0].op("Sum", &members[1..], Vec::new()).cast(DataType::Double);
    let architecture = ensemble.networks()[0].architecture();
    match architecture.loss {
        Loss::Poisson => logits.map("Exp"),
        _ if !classes => logits,
        // σ(a) is the softmax of 0 and a, which runtimes compute more exactly than their sigmoid.
        _ if architecture.outputs == 1 => (logits * graph.constant(&arr1(&[0.0, 1.0]))).map("Softmax"),
        Loss::SoftmaxCrossEntropy => logits.map("Softmax"),
        _ => {
            let chances = ((logits * -1.0).map("Exp") + 1.0).map("Reciprocal") + f64::MIN_POSITIVE;
            chances / chances.sum().reshape(&[-1, 1])
        }
    }
}

/// A network's logits, times `share`.
fn logits<'g>(graph: &'g Graph, x: &Encoded<'g>, network: &Network, share: f32) -> Value<'g> {
    let architecture = network.architecture();
    let layer = |layer| {
        let factor = if layer == architecture.hidden.len() { share } else { 1.0 };
        (&network.weights(layer) * factor, graph.constant(&(&network.biases(layer) * factor)))
    };
    let (weights, biases) = layer(0);
    let first = first_layer(x, network, weights, biases);
    (1..architecture.depth()).map(layer).fold(first, |sums, (weights, biases)| {
        activate(sums, architecture.activation).times(graph.constant(&weights), biases)
    })
}

/// The embedded row is never put together: each piece meets its own rows of `weights`, which take in the scales.
fn first_layer<'g>(x: &Encoded<'g>, network: &Network, mut weights: Array2<f32>, biases: Value<'g>) -> Value<'g> {
    let (graph, architecture) = (biases.graph, network.architecture());
    let plain = Embedding::one_hot(architecture.inputs, 0, Vec::new());
    let embedding = architecture.embedding.as_ref().unwrap_or(&plain);
    let tensor = |wanted| network.tensors().find_map(|(role, tensor)| (role == wanted).then_some(tensor));
    if let Some(scales) = tensor(Role::Scales) {
        weights *= &scales.t();
    }
    let mut rest = weights.view();
    let mut take = |rows| {
        let taken;
        (taken, rest) = rest.split_at(Axis(0), rows);
        taken
    };
    let (for_numbers, for_waves) = (take(embedding.numbers), take(embedding.numbers * embedding.mixed));
    let mut for_dense = vec![for_numbers, take(embedding.flags)];
    let (mut one_hot, mut vectors, mut for_vectors, mut looked_up) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for (category, &levels) in embedding.levels.iter().enumerate() {
        if let Some(table) = tensor(Role::Vectors(category)) {
            vectors.push((category, table));
            for_vectors.push(take(embedding.vector));
        } else if levels > weights.ncols() {
            // A row of weights is then shorter than the one-hot row that would pick it.
            looked_up.push((category, take(levels)));
        } else {
            one_hot.push(category);
            for_dense.push(take(levels));
        }
    }

    let joined =
        |pieces: &[ArrayView2<f32>]| graph.constant(&concatenate(Axis(0), pieces).expect("they are one layer's"));
    let mut sums = x.look_up(&looked_up).map_or(biases, |rows| rows.sum() + biases);
    if let Some(vectors) = x.look_up(&vectors) {
        sums = vectors.map("Flatten").times(joined(&for_vectors), sums);
    }
    if let (Some(numbers), Some(parameters)) = (x.numbers, tensor(Role::Waves)) {
        // `waves` gives them number by number, and the network has them output by output.
        let order = (0..for_waves.nrows()).map(|row| row % embedding.mixed * embedding.numbers + row / embedding.mixed);
        let for_waves = graph.constant(&for_waves.select(Axis(0), &Vec::from_iter(order)));
        sums = waves(numbers, parameters, embedding.mixed).op(
            "Gemm",
            &[for_waves, sums],
            vec![Attribute::int("transA", 1)],
        );
    }
    let dense = Value::beside([x.numbers, x.flags, x.one_hot(&one_hot)].into_iter().flatten());
    dense.map_or(sums, |dense| dense.times(joined(&for_dense), sums))
}

/// (numbers · mixed) × rows. With the rows innermost, every operator runs along whole vectors.
fn waves<'g>(numbers: Value<'g>, parameters: ArrayView2<f32>, mixed: usize) -> Value<'g> {
    let graph = numbers.graph;
    // Numbers × (frequency, phase, mixing weights) × waves.
    let each_wave = Vec::from_iter(parameters.axis_chunks_iter(Axis(0), 2 + mixed).map(ArrayView2::reversed_axes));
    let parameters = stack(Axis(2), &each_wave).expect("every wave has the same rows");
    let [frequencies, phases] =
        [0, 1].map(|at| graph.constant(&parameters.index_axis(Axis(1), at).insert_axis(Axis(2))));
    let turns =
        (numbers * std::f64::consts::TAU).map("Transpose").op("Unsqueeze", &[numbers.integers([1])], Vec::new());
    let cosines = (turns * frequencies + phases).map("Cos");
    let mixes = graph.constant(&parameters.slice(s![.., 2.., ..])).op("MatMul", &[cosines], Vec::new());
    mixes.op("Flatten", &[], vec![Attribute::int("axis", 2)])
}

fn activate(sums: Value, activation: Activation) -> Value {
    match activation {
        Activation::Identity => sums,
        Activation::Sigmoid => sums.map("Sigmoid"),
        Activation::Tanh => sums.map("Tanh"),
        Activation::Relu => sums.map("Relu"),
        Activation::LeakyRelu => sums.op("LeakyRelu", &[], vec![Attribute::float("alpha", LEAK as f32)]),
        Activation::Gelu => sums.op("Gelu", &[], vec![Attribute::string("approximate", "tanh")]),
        Activation::Silu => sums * sums.map("Sigmoid"),
    }
}
