//! `--report`, which `train` and `diagnose` share.

use std::path::{Path, PathBuf};

use anyhow::Result;
use lightmlp::Model;
use lightmlp::diagnosis::Diagnosis;
use lightmlp_io::Output;

use crate::flags::{WrongCall, is_standard_stream};
use crate::text;

#[derive(clap::Args)]
pub struct Report {
    /// Also write a page with the findings and plots, which needs no other file
    #[arg(long, value_name = "PAGE.html")]
    report: Option<PathBuf>,
}

impl Report {
    pub fn file(&self) -> Option<&Path> {
        self.report.as_deref()
    }

    /// Refuses a page that cannot be written, or that would replace one of `inputs`.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        match self.file() {
            Some(path) if is_standard_stream(path) || path == Path::new("/dev/stdout") => {
                Err(WrongCall::new("a report is written to a file; give --report a name such as report.html").into())
            }
            Some(path) => Ok(Output::check(path, inputs)?),
            None => Ok(()),
        }
    }

    pub fn write(&self, model: &Model, diagnosis: &Diagnosis, threads: usize) -> Result<()> {
        let Some(path) = self.file() else { return Ok(()) };
        Output::save(path, lightmlp_report::fit::page(model, diagnosis, threads)?.html().as_bytes())?;
        text::say(format_args!("Wrote {}; open it in a browser.\n", path.display()));
        Ok(())
    }
}
