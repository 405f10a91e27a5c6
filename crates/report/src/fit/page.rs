//! The report: what goes on it, in which order, and with which words.

use lightmlp::Model;
use lightmlp::diagnosis::views::{Agreement, Plane, Views};
use lightmlp::diagnosis::{Diagnosis, DiagnosisError, Insides};
use lightmlp::model::{Note, Predictor};
use lightmlp::table::text::{count, excerpt};

use super::plots;
use super::scores::{HEALTHY, Scoreboard, blind_spot};
use crate::Page;

/// With more of anything, the page would be long and large, and say no more.
const MOST_TABLES: usize = 20;
const MOST_LAYERS: usize = 30;
const MOST_BYTES_OF_MAPS: usize = 400_000;

/// The whole report on `model`, which `diagnosis` must be of.
pub fn page(model: &Model, diagnosis: &Diagnosis, threads: usize) -> Result<Page, DiagnosisError> {
    let Views { agreement, dependence, activations, plane } = diagnosis.views(model, threads)?;
    let mut page = Page::new(&format!("A model of {}", excerpt(&model.target().names().join(", "))));
    page.paragraph(&introduction(model));
    findings(&mut page, model, diagnosis);

    page.section("scores", "Scores");
    for Scoreboard { heading, tables } in Scoreboard::all(model, diagnosis) {
        page.paragraph(&format!("{heading}:"));
        for table in tables.iter().take(MOST_TABLES) {
            page.table(&table[0], &table[1..]);
        }
    }
    training(&mut page, model, diagnosis);
    if let Some(agreement) = &agreement {
        predictions(&mut page, model, diagnosis, agreement);
    }
    if !diagnosis.importance.is_empty() {
        let rows = if diagnosis.is_training_table { "training row" } else { "row" };
        page.section("columns", "Columns").paragraph(&format!(
            "A column's importance is how much worse the model does when its cells are shuffled, in a sample of {}. \
             Columns that say the same can stand in for each other. For those that matter most, the other plots give \
             the mean prediction when the column is set to one value in every row (partial dependence).",
            count(diagnosis.sampled_rows, rows)
        ));
        let dependence = dependence.iter().map(|dependence| plots::dependence(model, dependence));
        page.figures(&Vec::from_iter([plots::importance(diagnosis)].into_iter().chain(dependence)));
    }
    if let Some(insides) = diagnosis.networks.first().filter(|insides| !insides.layers.is_empty()) {
        layers(&mut page, insides, &activations);
    }
    if let Some(plane) = &plane {
        maps(&mut page, model, diagnosis, plane);
    }
    Ok(page)
}

fn introduction(model: &Model) -> String {
    let kind = match model.predictor() {
        Predictor::Mlp(_) if model.summary().notes.contains(&Note::Straight) => "A straight line".to_owned(),
        Predictor::Mlp(ensemble) => count(ensemble.members().len(), "network"),
        Predictor::Perceptron(_) => "A perceptron".to_owned(),
        Predictor::Linear(_) => "A linear model".to_owned(),
    };
    let (rows, columns) = (count(model.summary().rows, "row"), count(model.encoder().features.len(), "column"));
    format!("{kind} for {}, trained on {rows} of {columns}.", model.target().task())
}

fn findings(page: &mut Page, model: &Model, diagnosis: &Diagnosis) {
    page.section("findings", "Findings");
    for finding in &diagnosis.findings {
        page.callout(finding.kind.name(), &[&finding.evidence, &finding.advice]);
    }
    for line in diagnosis.findings.is_empty().then_some(HEALTHY).into_iter().chain(blind_spot(model, diagnosis)) {
        page.paragraph(line);
    }
}

fn training(page: &mut Page, model: &Model, diagnosis: &Diagnosis) {
    let (words, figures) = match model.predictor() {
        Predictor::Mlp(ensemble) => (
            "The loss of the networks that weigh most. On the training rows it is measured during each epoch, with any \
             dropout and penalty. A validation loss that turns upwards means that the network has begun to memorise.",
            diagnosis.networks.iter().map(|at| plots::losses(at.member, &ensemble.members()[at.member])).collect(),
        ),
        Predictor::Perceptron(perceptron) => {
            ("The perceptron's rule ends after an epoch with no mistake.", vec![plots::mistakes(perceptron)])
        }
        Predictor::Linear(_) => return,
    };
    page.section("training", "Training").paragraph(words).figures(&figures);
}

fn predictions(page: &mut Page, model: &Model, diagnosis: &Diagnosis, agreement: &Agreement) {
    let rows =
        if diagnosis.evaluation.is_some() { "on this table".into() } else { model.summary().scored_on.to_string() };
    let hint = match agreement {
        Agreement::Classes { calibration: None, .. } => "Mistakes lie off the diagonal.",
        Agreement::Classes { .. } => "Mistakes lie off the matrix's diagonal, and honest probabilities on the plot's.",
        Agreement::Numbers { .. } => "A bend in the residuals is a pattern that was missed; a fan means uneven noise.",
    };
    page.section("predictions", "Predictions")
        .paragraph(&format!("The model's answers {rows}, against the truth. {hint}"));
    page.figures(&plots::agreement(model, agreement));
}

fn layers(page: &mut Page, insides: &Insides, activations: &[Vec<(f64, f64)>]) {
    let rows = insides.layers.iter().take(MOST_LAYERS).enumerate().map(|(index, layer)| {
        let shares = [layer.dead, layer.saturated, layer.duplicates].map(|share| format!("{:.0}%", 100.0 * share));
        [&[(index + 1).to_string(), layer.units.to_string()], shares.as_slice()].concat()
    });
    page.section("layers", "Layers").paragraph(&format!(
        "The hidden layers of network {}, on {}. A good fit can have some idle units; it is a fault when few others \
         are left, or when the gradient fades on its way back to the first layer.",
        insides.member + 1,
        count(insides.rows, "row")
    ));
    page.table(&["layer", "units", "dead", "saturated", "alike"], &rows.collect::<Vec<_>>());
    let gradients = (!insides.gradients.is_empty()).then(|| plots::gradients(&insides.gradients));
    page.figures([plots::activations(activations)].iter().chain(&gradients));
}

fn maps(page: &mut Page, model: &Model, diagnosis: &Diagnosis, plane: &Plane) {
    page.section("plane", "The plane").paragraph("With two inputs, the whole model can be seen at once.");
    page.figures([&plots::decisions(model, plane)]);
    let mut bytes = 0;
    let figures = plane.units.iter().map(|unit| plots::unit(model, plane, unit)).take_while(|figure| {
        bytes += figure.svg().len();
        bytes <= MOST_BYTES_OF_MAPS
    });
    let figures: Vec<_> = figures.collect();
    let units: usize = diagnosis.networks.iter().take(1).flat_map(|at| &at.layers).map(|layer| layer.units).sum();
    let which = match figures.len() {
        0 => return,
        shown if shown < units => format!("{shown} of its {units} hidden units, among those that pass on the most"),
        _ => "each of its hidden units".to_owned(),
    };
    let network = diagnosis.networks[0].member + 1;
    page.paragraph(&format!("Network {network} builds its answer from these shapes: the outputs of {which}."));
    page.figures(&figures);
}
