//! What the command prints. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use lightmlp::encoder::{Encoder, Target};
use lightmlp::metrics::Scores;
use lightmlp::model::{Method, Model, ScoredOn};
pub use lightmlp::table::text::count;
use serde::Serialize;

/// A line to standard error. There is nowhere to report that it failed.
pub fn say(line: impl Display) {
    writeln!(io::stderr(), "{line}").ok();
}

pub fn say_notes(notes: impl IntoIterator<Item = impl Display>) {
    notes.into_iter().for_each(|note| say(format_args!("note: {note}")));
}

/// A result to standard output.
pub fn print(text: impl Display) -> Result<()> {
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn print_json(value: &impl Serialize) -> Result<()> {
    print(serde_json::to_string_pretty(value)?)
}

/// Four significant digits.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-3..1e9 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Align {
    Left,
    Right,
}

/// Indented rows in columns. The first column is aligned left, and the others as `rest` says.
pub fn grid(rows: impl IntoIterator<Item = Vec<String>>, rest: Align) -> String {
    // A name from a table may hold a line break, or an escape that the terminal would obey.
    let printable = |cell: &String| cell.replace(char::is_control, " ");
    let rows: Vec<Vec<String>> = rows.into_iter().map(|row| row.iter().map(printable).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| Some(row.get(column)?.chars().count())).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(100)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| match rest {
            Align::Right if column > 0 => format!("  {cell:>width$}"),
            _ => format!("  {cell:width$}"),
        });
        cells.collect::<String>().trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// The target and the task, then up to `most` features with their kinds.
pub fn columns(encoder: &Encoder, target: &Target, most: usize) -> String {
    const LABELS_SHOWN: usize = 10;
    let quoted = |name: &str| format!("{name:?}");
    let names: Vec<_> = target.names().into_iter().map(quoted).collect();
    let mut text = format!("Target {}: {}", names.join(", "), target.task());
    if let Target::Classes { labels, .. } = target {
        let shown: Vec<_> = labels.names().iter().take(LABELS_SHOWN).map(|label| quoted(label)).collect();
        let more = if labels.len() > LABELS_SHOWN { ", ..." } else { "" };
        text += &format!(" into {} classes ({}{more})", labels.len(), shown.join(", "));
    }
    let features = &encoder.features;
    let rows = features.iter().take(most).map(|feature| vec![feature.name.clone(), feature.kind.to_string()]);
    text += &format!("\n{}:\n{}", count(features.len(), "feature"), grid(rows, Align::Left));
    if features.len() > most {
        text += &format!("\n  and {} more, which `lightmlp show` lists", features.len() - most);
    }
    text
}

/// A line of scores for each named predictor, and for each target if there are several.
pub fn scores(target: &Target, predictors: &[(&str, &Scores)]) -> String {
    let share = |value: Option<f64>| value.map_or("-".to_owned(), |v| format!("{v:.4}").replace("-0.0000", "0.0000"));
    let (names, mut rows) = (target.names(), Vec::new());
    for (index, name) in names.iter().enumerate() {
        let corner = if names.len() > 1 { name } else { "" };
        rows.push(match target {
            Target::Classes { .. } => [corner, "accuracy", "log loss", "ROC AUC"].map(String::from).into(),
            Target::Numbers(_) => [corner, "RMSE", "MAE", "R²"].map(String::from).into(),
        });
        for &(predictor, scores) in predictors {
            let figures = match scores {
                Scores::Classification(s) => Some([share(Some(s.accuracy)), share(s.log_loss), share(s.roc_auc)]),
                Scores::Regression(all) => all.get(index).map(|s| [figure(s.rmse), figure(s.mae), share(s.r2)]),
            };
            rows.push([predictor.to_owned()].into_iter().chain(figures.into_iter().flatten()).collect());
        }
    }
    grid(rows, Align::Right)
}

/// The scores from training beside the baselines', under a line that says which rows they come from.
pub fn training_scores(model: &Model) -> String {
    let summary = model.summary();
    let mut predictors = vec![("this model", &summary.scores)];
    predictors.extend(summary.linear.as_ref().map(|scores| ("linear model", scores)));
    predictors.push(("constant guess", &summary.constant));
    let caution = match (summary.scored_on, &model.settings().method) {
        (ScoredOn::Training, _) => "; expect worse on new rows",
        (_, Method::Mlp(options)) if options.keeps_best_epoch() => "; a little optimistic, since they chose the epoch",
        _ => "",
    };
    let rows = count(summary.scored_rows, "row");
    format!("Scores {} ({rows}{caution}):\n{}", summary.scored_on, scores(model.target(), &predictors))
}
