//! What the command prints. Results go to standard output, and everything else to standard error.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;
use lightmlp::encoder::{Encoder, Target};
pub use lightmlp::table::text::{count, figure};
pub use lightmlp_report::fit::terminal::{Align, grid, scores, training_scores};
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
