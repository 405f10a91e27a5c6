//! `lightmlp export`

use std::path::PathBuf;

use anyhow::Result;
use lightmlp_io::Output;

use crate::predict::probability;

#[derive(clap::Args)]
pub struct Flags {
    /// A file from `lightmlp train`
    model: PathBuf,
    /// Where to write the graph, which takes a table's raw columns
    #[arg(short, long, value_name = "MODEL.onnx")]
    output: PathBuf,
    /// For numbers, add the outputs lower and upper, which hold the truth for this share of rows, such as 0.9
    #[arg(long, value_name = "LEVEL", value_parser = probability)]
    interval: Option<f64>,
}

pub fn run(flags: &Flags) -> Result<()> {
    Output::check(&flags.output, &[&flags.model])?;
    let model = lightmlp_io::load_model(&flags.model)?;
    Ok(Output::save(&flags.output, &lightmlp_io::model_to_onnx(&model, flags.interval)?)?)
}
