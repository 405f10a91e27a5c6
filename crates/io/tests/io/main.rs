//! Tests of reading and writing files.

mod formats;
mod forms;
mod large;
mod layouts;
mod tables;
