//! Fast multilayer perceptrons for tables, on a CPU.
