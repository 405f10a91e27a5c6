//! Tables in; predictions, model files and ONNX out.

mod output;

pub use output::{Output, OutputError};
