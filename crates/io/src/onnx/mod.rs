//! A whole model as one ONNX graph, in standard operators. `docs/onnx.md` describes its inputs and outputs.
//!
//! ```text
//! an input per column ──encoder──▶ numbers, flags, codes ──networks or classical──▶ outputs ──▶ prediction
//! ```

mod classical;
mod encoder;
mod graph;
mod networks;
mod proto;
mod value;

use lightmlp::Model;
use lightmlp::classical::ClassicalError;
use lightmlp::encoder::{Output, Target};
use lightmlp::model::{ModelError, Predictor, Reach};
use lightmlp::ndarray::{Array1, aview1};
use prost::Message;
use serde_json::json;

use encoder::Encoded;
use graph::Graph;
use proto::{Attribute, DataType, Entry, OperatorSet};
use value::Value;

/// The versions of ONNX 1.15, the first with `Gelu`.
const IR_VERSION: i64 = 9;
const OPERATOR_SETS: [(&str, i64); 2] = [("", 20), ("ai.onnx.ml", 3)];
/// Protocol Buffers reads no longer message.
const MOST_BYTES: usize = i32::MAX as usize;

#[derive(Debug, thiserror::Error)]
pub enum OnnxError {
    #[error("the graph would take {0} bytes, and an ONNX file holds at most 2 GiB; train fewer or smaller members")]
    TooLarge(usize),
    #[error(transparent)]
    Classical(#[from] ClassicalError),
    #[error(transparent)]
    Interval(#[from] ModelError),
}

/// The bytes of an ONNX file that predicts what `model` does, from a table's raw columns.
///
/// With the level of an `interval`, such as 0.9, a regression model also gets the outputs `lower` and `upper`.
pub fn model_to_onnx(model: &Model, interval: Option<f64>) -> Result<Vec<u8>, OnnxError> {
    let reach = interval.map(|level| model.reach(level)).transpose()?;
    let graph = Graph::default();
    let outputs = outputs(&graph, model)?;
    match model.target() {
        Target::Classes { .. } => add_classes(outputs, model),
        Target::Numbers(targets) => add_numbers(outputs, targets, reach.as_deref()),
    }

    let graph = graph.finish("lightmlp");
    let is_used = |domain: &str| graph.node.iter().any(|node| node.domain == domain);
    let operator_sets = OPERATOR_SETS.into_iter().filter(|(domain, _)| is_used(domain));
    let metadata = [("targets", json!(model.target().names())), ("labels", json!(model.labels()))];
    let file = proto::Model {
        ir_version: IR_VERSION,
        producer_name: "lightmlp".into(),
        producer_version: env!("CARGO_PKG_VERSION").into(),
        opset_import: operator_sets.map(|(domain, version)| OperatorSet { domain: domain.into(), version }).collect(),
        metadata_props: metadata.map(|(key, value)| Entry { key: key.into(), value: value.to_string() }).into(),
        graph,
    };
    match file.encoded_len() {
        ..=MOST_BYTES => Ok(file.encode_to_vec()),
        bytes => Err(OnnxError::TooLarge(bytes)),
    }
}

/// What [`Predictor::predict`] gives.
fn outputs<'g>(graph: &'g Graph, model: &Model) -> Result<Value<'g>, OnnxError> {
    let (x, layout) = (Encoded::new(graph, model.encoder()), model.encoder().layout());
    Ok(match model.predictor() {
        Predictor::Mlp(ensemble) => networks::predict(graph, &x, ensemble, !model.labels().is_empty()),
        Predictor::Perceptron(perceptron) => classical::perceptron(graph, &x, &layout, perceptron),
        Predictor::Linear(linear) => classical::linear(graph, &x, &layout, linear)?,
    })
}

fn add_classes(by_class: Value, model: &Model) {
    let (graph, labels) = (by_class.graph, model.labels());
    let along_rows = vec![Attribute::int("axis", 1), Attribute::int("keepdims", 0)];
    let likeliest = graph.node("ArgMax", &[by_class], along_rows, DataType::Int64);
    graph.output("prediction", graph.constant(&aview1(labels)).rows(likeliest), None);
    let name = if model.predictor().gives_probabilities() { "probabilities" } else { "scores" };
    graph.output(name, by_class, Some(labels.len()));
}

fn add_numbers(standardised: Value, targets: &[Output], reach: Option<&[Reach]>) {
    let graph = standardised.graph;
    let output = |name, values: Value| match targets.len() {
        1 => graph.output(name, values.reshape(&[-1]), None),
        several => graph.output(name, values, Some(several)),
    };
    let each = |field: fn(&Output) -> f64| graph.constant(&Array1::from_iter(targets.iter().map(field)));
    let values = standardised * each(|target| target.scale) + each(|target| target.centre);
    output("prediction", values);

    let distances = reach.into_iter().flatten().enumerate().map(|(target, Reach { edges, distances })| {
        // The first step begins at minus infinity, and the steps are counted from 1.
        let edges = graph.constant(&Array1::from([&[f64::NEG_INFINITY], &edges[..]].concat()));
        let is_past = graph.node("GreaterOrEqual", &[values.columns([target]), edges], Vec::new(), DataType::Bool);
        let step = is_past.cast(DataType::Int64).sum().reshape(&[-1, 1]);
        graph.constant(&Array1::from([&[f64::NAN], &distances[..]].concat())).rows(step)
    });
    if let Some(distances) = Value::beside(distances) {
        output("lower", values - distances);
        output("upper", values + distances);
    }
}
