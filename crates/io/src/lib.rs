//! Tables in; predictions, model files and ONNX out.

mod output;
mod read;
mod write;

pub use output::{Output, OutputError};
pub use read::{Oddity, ReadError, ReadNote, ReadOptions, TableReader, Verbatim, read_table};
pub use write::{Field, OutputFormat, TableWriter};
