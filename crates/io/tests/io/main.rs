//! Tests of reading and writing files.

mod formats;
mod forms;
mod large;
mod layouts;
mod model_file;
mod tables;
