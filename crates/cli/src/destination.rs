//! Where a subcommand writes a table: standard output, or a file that appears only once it is whole.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::Result;
use lightmlp_io::{Output, OutputError, OutputFormat, TableWriter};

use crate::flags::{WrongCall, is_standard_stream};

pub type Writer<'a> = TableWriter<&'a mut (dyn Write + Send)>;

#[derive(clap::Args)]
pub struct Destination {
    /// Write to this file: CSV, or as its ending .tsv or .parquet says [default: standard output]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

impl Destination {
    pub fn file(&self) -> Option<&Path> {
        // Where standard output is being appended to a file, `/dev/stdout` must not replace that file.
        self.output.as_deref().filter(|&path| !is_standard_stream(path) && path != Path::new("/dev/stdout"))
    }

    /// Lets `fill` write the table. The file must not be one of `inputs`.
    pub fn write(&self, inputs: &[&Path], fill: impl FnOnce(&mut Writer) -> Result<()>) -> Result<()> {
        let write = |stream: &mut (dyn Write + Send), format| -> Result<()> {
            let mut writer = Writer::new(stream, format);
            fill(&mut writer)?;
            Ok(writer.finish().map(drop)?)
        };
        let Some(path) = self.file() else { return write(&mut io::stdout(), OutputFormat::Csv) };
        if path.extension().is_some_and(|end| ["xlsx", "xls", "gz"].iter().any(|other| end.eq_ignore_ascii_case(other)))
        {
            return Err(WrongCall::new("-o writes a .csv, .tsv or .parquet file; choose one of those endings").into());
        }
        Output::check(path, inputs)?;
        let mut output = Output::create(path)?;
        write(&mut output, OutputFormat::of(path)).map_err(|error| match error.downcast() {
            Ok(cause) => OutputError::Write { path: path.into(), cause }.into(),
            Err(other) => other,
        })?;
        Ok(output.commit()?)
    }
}
