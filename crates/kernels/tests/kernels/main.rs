//! The kernels on every level that the machine has. The library's tests compare whole networks with an oracle.

mod lockstep;
mod math;
mod product;
mod team;
mod training;
