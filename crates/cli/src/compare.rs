//! `lightmlp compare`

use std::path::PathBuf;

use anyhow::Result;
use lightmlp::diagnosis::Comparison;
use lightmlp_report::fit::terminal;

use crate::flags::{Reading, Threads};
use crate::{evaluate, text};

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    #[arg(value_name = "MODEL")]
    first: PathBuf,
    /// Another of the same table and architecture, such as from another --seed
    #[arg(value_name = "MODEL")]
    second: PathBuf,
    /// A table with the models' columns and their target, or - for standard input
    file: PathBuf,
    /// Print the comparison as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    threads: Threads,
    #[command(flatten)]
    reading: Reading,
}

pub fn run(flags: &Flags) -> Result<()> {
    let (first, second) = (lightmlp_io::load_model(&flags.first)?, lightmlp_io::load_model(&flags.second)?);
    let threads = flags.threads.count();
    let table = evaluate::read(&first, &flags.file, &flags.reading, threads)?;
    let comparison = Comparison::new(&first, &second, &table, threads)?;
    if flags.json {
        return text::print_json(&comparison);
    }
    let names = [&flags.first, &flags.second].map(|path| path.to_string_lossy());
    text::print(terminal::comparison(first.target(), [&names[0], &names[1]], &comparison))
}
