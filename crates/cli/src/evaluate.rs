//! `lightmlp evaluate`

use std::path::{Path, PathBuf};

use anyhow::Result;
use lightmlp::model::{Evaluation, Model};
use lightmlp::table::Table;
use serde_json::json;

use crate::flags::{Reading, Threads};
use crate::text::{self, Align, count};

/// A larger confusion matrix would not fit a terminal.
const MOST_CLASSES_SHOWN: usize = 30;

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    model: PathBuf,
    /// A table with the model's columns and its target, or - for standard input
    file: PathBuf,
    /// Print the scores as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (model, threads) = (lightmlp_io::load_model(&flags.model)?, flags.threads.count());
    let evaluation = model.evaluate(&read(&model, &flags.file, &flags.reading, threads)?, threads)?;
    say_notes(&evaluation);
    if flags.json {
        let mut report = serde_json::to_value(&evaluation)?;
        report["targets"] = json!(model.target().names());
        report["labels"] = json!(model.labels());
        return text::print_json(&report);
    }

    let weighted = if evaluation.weighted { ", weighted" } else { "" };
    let scores = text::scores(model.target(), &[("this model", &evaluation.scores)]);
    text::print(format_args!("Scores on {}{weighted}:\n{scores}", count(evaluation.rows, "row")))?;
    match &evaluation.confusion {
        Some(counts) if counts.len() <= MOST_CLASSES_SHOWN => text::print(confusion(model.labels(), counts))?,
        Some(_) => text::say_notes(["--json gives the confusion matrix, which is too large to print"]),
        None => {}
    }
    Ok(())
}

/// Reads a table that should have the model's columns and its target.
pub fn read(model: &Model, file: &Path, reading: &Reading, threads: usize) -> Result<Table> {
    reading.table(file, &[model.encoder().names(), model.target().names()].concat(), threads)
}

pub fn say_notes(evaluation: &Evaluation) {
    text::say_notes(&evaluation.unseen);
    if evaluation.rows_without_target > 0 {
        text::say_notes([format!("left out {} with no target", count(evaluation.rows_without_target, "row"))]);
    }
    if evaluation.unknown_labels > 0 {
        let rows = count(evaluation.unknown_labels, "row");
        text::say_notes([format!("counted as wrong {rows} with a label never seen in training")]);
    }
}

fn confusion(labels: &[String], counts: &[Vec<usize>]) -> String {
    let header = [&[String::new()], labels].concat();
    let rows = (labels.iter().zip(counts))
        .map(|(label, counts)| [label.clone()].into_iter().chain(counts.iter().map(usize::to_string)).collect());
    let grid = text::grid([header].into_iter().chain(rows), Align::Right);
    format!("\nConfusion matrix (true class down, predicted across):\n{grid}")
}
