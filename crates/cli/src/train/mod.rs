//! `lightmlp train`

mod flags;
mod watch;

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use lightmlp::diagnosis::{Diagnosis, Finding, Sample, first_findings};
use lightmlp::model::{Fit, Model, Settings};
use lightmlp_io::Output;
use lightmlp_report::fit::terminal;
use serde_json::json;

pub use flags::Flags;

use crate::flags::{WrongCall, is_standard_stream, possible_columns};
use crate::interrupt::Grace;
use crate::text::{self, count};

/// More features than this would scroll the notes out of sight.
const FEATURES_SHOWN: usize = 100;

pub fn run(flags: &Flags) -> Result<()> {
    let settings = flags.settings()?;
    check_outputs(flags)?;
    let checkpoint = flags.checkpoints.resume.as_ref().map(lightmlp_io::load_checkpoint).transpose()?;
    let mut fit = prepare(flags, settings)?;
    if let Some(checkpoint) = checkpoint {
        fit.resume(checkpoint)?;
        text::say(format_args!("Resuming at {:.0}%.", 100.0 * fit.progress().share()));
    }
    // It lasts until the model is saved, so that a Ctrl-C just after the last epoch loses nothing.
    let grace = (fit.members() > 0).then(Grace::begin).transpose()?;
    if let Some(grace) = &grace {
        watch::train(&mut fit, &flags.checkpoints, &flags.output, grace)?;
    }
    let said = fit.notes().len();
    let (model, sample) = fit.finish_with_sample()?;
    text::say_notes(&model.summary().notes[said..]);
    lightmlp_io::save_model(&model, &flags.output)?;
    text::say(format_args!("Saved {}.\n", flags.output.display()));
    drop(grace);

    let findings = examine(flags, &model, sample)?;
    if flags.json {
        return text::print_json(&report(&model, &findings));
    }
    text::print(text::training_scores(&model))?;
    if findings.is_empty() { Ok(()) } else { text::print(format_args!("\n{}", terminal::findings(&findings))) }
}

/// The findings that cost little; with a report, all of them.
fn examine(flags: &Flags, model: &Model, sample: Sample) -> Result<Vec<Finding>> {
    let threads = flags.threads.count();
    if flags.report.file().is_none() {
        return Ok(first_findings(model, &sample, threads)?);
    }
    let diagnosis = Diagnosis::after_training(model, sample, threads)?;
    flags.report.write(model, &diagnosis, threads)?;
    Ok(diagnosis.findings)
}

fn check_outputs(flags: &Flags) -> Result<()> {
    let checkpoints = &flags.checkpoints;
    let tables: Vec<&Path> = [flags.file.as_path()].into_iter().chain(flags.validation_file()).collect();
    if is_standard_stream(&flags.output) {
        return Err(WrongCall::new("a model is written to a file; give -o a name such as model.safetensors").into());
    }
    let inputs = [&tables, checkpoints.resume.as_deref().as_slice()].concat();
    Output::check(&flags.output, &inputs)?;
    flags.report.check(&inputs)?;
    if let Some(checkpoint) = &checkpoints.checkpoint {
        Output::check(checkpoint, &tables)?;
    }
    let (model, page) = (Some(flags.output.as_path()), flags.report.file());
    let mut taken = HashMap::new();
    for (flag, path) in [("-o", model), ("--checkpoint", checkpoints.checkpoint.as_deref()), ("--report", page)] {
        if let Some(other) = path.and_then(|path| taken.insert(Output::destination(path).ok()?, flag)) {
            return Err(WrongCall::new(format!("{flag} and {other} must name different files")).into());
        }
    }
    Ok(())
}

/// Reads and encodes the tables, which are freed before training, and says what was understood.
fn prepare(flags: &Flags, settings: Settings) -> Result<Fit> {
    let threads = flags.threads.count();
    let read = |path| flags.reading.table(path, &possible_columns(&flags.target), threads);
    let (table, validation) = (read(&flags.file)?, flags.validation_file().map(read).transpose()?);
    let fit =
        Fit::new(&table, validation.as_ref(), &Settings { roles: flags.roles(table.names()), ..settings }, threads)?;
    text::say(format_args!("Read {} from {}.", count(table.rows(), "row"), table.origin().title()));
    text::say(text::columns(fit.encoder(), fit.target(), FEATURES_SHOWN));
    text::say_notes(fit.notes());
    Ok(fit)
}

fn report(model: &Model, findings: &[Finding]) -> serde_json::Value {
    let summary = model.summary();
    let features = model.encoder().features.iter().map(|f| json!({ "name": f.name, "kind": f.kind.to_string() }));
    json!({
        "task": model.target().task(),
        "targets": model.target().names(),
        "labels": model.labels(),
        "features": features.collect::<Vec<_>>(),
        "rows": summary.rows,
        "notes": summary.notes.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "scored_on": summary.scored_on,
        "scored_rows": summary.scored_rows,
        "scores": summary.scores,
        "linear": summary.linear,
        "constant": summary.constant,
        "findings": findings,
    })
}
