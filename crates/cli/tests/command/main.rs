//! Tests of the real binary, each in a folder of its own.

mod classical;
#[cfg(unix)]
mod faults;
mod first_steps;
mod folder;
mod networks;
mod outputs;
mod validation;
