//! Tables in; predictions, model files and ONNX out.

mod model_file;
mod onnx;
mod output;
mod read;
mod write;

pub use model_file::{
    FORMAT_VERSION, FormatError, ModelFileError, checkpoint_from_bytes, checkpoint_to_bytes, load_checkpoint,
    load_model, model_from_bytes, model_to_bytes, save_checkpoint, save_model,
};
pub use onnx::{OnnxError, model_to_onnx};
pub use output::{Output, OutputError};
pub use read::{Oddity, ReadError, ReadNote, ReadOptions, TableReader, Verbatim, read_table};
pub use write::{Field, OutputFormat, TableWriter};
