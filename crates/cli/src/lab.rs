//! `lightmlp lab`

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use clap::builder::{PossibleValue, PossibleValuesParser};
use lightmlp_io::Output;
use lightmlp_lab::{EXPERIMENTS, Lab};

use crate::text;

#[derive(clap::Args)]
pub struct Flags {
    /// One experiment [default: all of them]
    #[arg(value_parser = PossibleValuesParser::new(EXPERIMENTS.map(|it| PossibleValue::new(it.name).help(it.title))))]
    name: Option<String>,
    /// The folder for index.html, results.json and the plots; files of those names are replaced
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// Start from fresh random weights instead of the stored ones
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
}

pub fn run(flags: &Flags) -> Result<()> {
    let folder = &flags.output;
    std::fs::create_dir_all(folder).map_err(|cause| anyhow!("cannot make the folder {}: {cause}", folder.display()))?;
    for (name, content) in Lab::run(flags.name.as_deref(), flags.seed)?.files() {
        Output::save(folder.join(name), content.as_bytes())?;
    }
    text::say(format_args!("Wrote {}; open it in a browser.", folder.join("index.html").display()));
    Ok(())
}
