//! Tests of the real binary, each in a folder of its own.

mod cells;
mod classical;
mod diagnosis;
#[cfg(unix)]
mod faults;
mod first_steps;
mod folder;
mod lab;
#[cfg(target_os = "linux")]
mod limits;
mod networks;
mod new_rows;
mod outputs;
mod reports;
mod saved;
mod stored;
mod validation;
