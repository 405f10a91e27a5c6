//! Tests of the real binary, each in a folder of its own.

mod first_steps;
mod folder;
