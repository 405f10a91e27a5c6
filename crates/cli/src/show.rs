//! `lightmlp show`

use std::path::PathBuf;

use anyhow::Result;
use lightmlp::ensemble::Ensemble;
use lightmlp::model::{Model, Predictor};
use serde::Serialize;
use serde_json::Value;

use crate::text::{self, Align, count, figure};

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    model: PathBuf,
    /// Print everything that the file holds besides the weights, as JSON
    #[arg(long)]
    json: bool,
}

pub fn run(flags: &Flags) -> Result<()> {
    let model = lightmlp_io::load_model(&flags.model)?;
    if flags.json {
        return text::print_json(model.description());
    }
    text::print(format_args!("Trained on {}.", count(model.summary().rows, "row")))?;
    text::print(text::columns(model.encoder(), model.target(), usize::MAX))?;
    for note in &model.summary().notes {
        text::print(format_args!("note: {note}"))?;
    }
    text::print(format_args!("\n{}", architecture(&model)))?;
    text::print(format_args!("\nSettings:\n{}", values(model.settings())?))?;
    if let Some(first) = model.ensemble().and_then(|ensemble| ensemble.members().first()) {
        text::print(format_args!("\nThe first network's training:\n{}", values(&first.plan.training)?))?;
    }
    text::print(format_args!("\n{}", text::training_scores(&model)))
}

fn architecture(model: &Model) -> String {
    match model.predictor() {
        Predictor::Mlp(ensemble) => format!("{}:\n{}", count(ensemble.members().len(), "network"), members(ensemble)),
        Predictor::Perceptron(perceptron) => {
            let end = if perceptron.converged() { "separated the classes" } else { "had not separated the classes" };
            format!("A perceptron, which {end} after {}.", count(perceptron.mistakes().len(), "epoch"))
        }
        Predictor::Linear(linear) => {
            format!(
                "A linear model with {} per output, of rank {}.",
                count(linear.feature_count(), "weight"),
                linear.rank()
            )
        }
    }
}

fn members(ensemble: &Ensemble) -> String {
    let header =
        ["widths", "activation", "parameters", "weight", "rows", "epochs", "kept", "validation loss"].map(String::from);
    let rows = ensemble.members().iter().zip(ensemble.networks()).map(|(member, network)| {
        let (architecture, curve) = (network.architecture(), &member.curve);
        let kept = curve.epochs.iter().position(|&epoch| epoch == member.kept_epoch);
        vec![
            architecture.widths().iter().map(usize::to_string).collect::<Vec<_>>().join("-"),
            format!("{:?}", architecture.activation).to_lowercase(),
            network.parameter_count().to_string(),
            format!("{:.3}", member.weight),
            member.training_rows.to_string(),
            curve.epochs.last().unwrap_or(&0).to_string(),
            member.kept_epoch.to_string(),
            kept.and_then(|point| curve.validation.get(point)).map_or("-".into(), |&loss| figure(loss.into())),
        ]
    });
    text::grid([header.into()].into_iter().chain(rows), Align::Right)
}

/// A line for each field that is set, under its name in the model file.
fn values(settings: &impl Serialize) -> Result<String> {
    let mut rows = Vec::new();
    list_values("", &serde_json::to_value(settings)?, &mut rows);
    Ok(text::grid(rows, Align::Left))
}

fn list_values(name: &str, value: &Value, rows: &mut Vec<Vec<String>>) {
    match value {
        Value::Null => {}
        Value::Array(items) if items.is_empty() => {}
        Value::Object(fields) => {
            fields.iter().for_each(|(field, value)| list_values(&format!("{name} {field}"), value, rows))
        }
        Value::String(text) => rows.push(vec![name.trim().replace('_', " "), text.clone()]),
        other => rows.push(vec![name.trim().replace('_', " "), other.to_string()]),
    }
}
