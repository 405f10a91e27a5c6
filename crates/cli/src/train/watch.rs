//! Runs a fit under a progress bar, with checkpoints at intervals and on Ctrl-C.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use lightmlp::model::Fit;

use super::flags::Checkpoints;
use crate::interrupt::{Grace, Interrupted};
use crate::text;

const BAR_STEPS: u64 = 1000;

pub fn train(fit: &mut Fit, flags: &Checkpoints, model_path: &Path, grace: &Grace) -> Result<()> {
    let path = flags.checkpoint.clone().unwrap_or_else(|| model_path.with_added_extension("checkpoint"));
    text::say(format_args!("Training {}.", text::count(fit.members(), "network")));
    // The bar hides itself where standard error is not a terminal.
    let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left")?;
    let bar = ProgressBar::new(BAR_STEPS).with_style(style).with_finish(ProgressFinish::AndClear);
    loop {
        let started = Instant::now();
        let progress = fit.run(|progress| {
            bar.set_position((progress.share() * BAR_STEPS as f64) as u64);
            let is_due = flags.checkpoint.is_some() && started.elapsed() >= flags.checkpoint_every;
            if is_due || grace.was_pressed() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        })?;
        if progress.is_done() && !grace.was_pressed() {
            return Ok(());
        }
        let saved = lightmlp_io::save_checkpoint(&fit.checkpoint(), &path);
        if grace.was_pressed() {
            saved?;
            let (percent, path) = (100.0 * progress.share(), path.display());
            let advice = format!("To go on, repeat the command with --resume {path}");
            return Err(Interrupted(format!("Stopped at {percent:.0}% and saved a checkpoint. {advice}")).into());
        }
        // To stop here would lose the very work that a checkpoint is there to keep.
        bar.suspend(|| text::say_notes(saved.err().map(|error| format!("{error}; training goes on"))));
    }
}
