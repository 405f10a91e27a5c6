//! `lightmlp diagnose`

use std::path::PathBuf;

use anyhow::Result;
use lightmlp::diagnosis::Diagnosis;
use lightmlp_report::fit::terminal;

use crate::flags::{Reading, Threads};
use crate::report::Report;
use crate::{evaluate, text};

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    model: PathBuf,
    /// A table with the model's columns, or - for standard input; new rows with their target show the most
    file: PathBuf,
    #[command(flatten)]
    report: Report,
    /// Print the diagnosis as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(flags: &Flags) -> Result<()> {
    flags.report.check(&[&flags.model, &flags.file])?;
    let (model, threads) = (lightmlp_io::load_model(&flags.model)?, flags.threads.count());
    let diagnosis = Diagnosis::new(&model, &evaluate::read(&model, &flags.file, &flags.reading, threads)?, threads)?;
    match &diagnosis.evaluation {
        Some(evaluation) => evaluate::say_notes(evaluation),
        None => text::say_notes(&diagnosis.unseen),
    }
    flags.report.write(&model, &diagnosis, threads)?;
    if flags.json { text::print_json(&diagnosis) } else { text::print(terminal::diagnosis(&model, &diagnosis)) }
}
