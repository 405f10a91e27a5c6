//! Fast multilayer perceptrons for tables, on a CPU.
//!
//! There are two levels, on one engine.
//!
//! A [`Model`] takes a [table] as it comes, with text, dates and gaps, and its defaults need no tuning:
//!
//! ```
//! use lightmlp::table::{Column, Table};
//! use lightmlp::{Model, Settings};
//!
//! let table = Table::new([
//!     ("mass", Column::from_numbers([3700.0, 3450.0, f64::NAN, 5000.0, 5700.0, 5400.0])),
//!     ("island", Column::from_texts(["Dream", "Dream", "Dream", "Biscoe", "Biscoe", "Biscoe"])),
//!     ("species", Column::from_texts(["Adelie", "Adelie", "Adelie", "Gentoo", "Gentoo", "Gentoo"])),
//! ])?;
//! let model = Model::fit(&table, &Settings::target("species"))?;
//!
//! let new = Table::new([("mass", Column::from_numbers([5200.0])), ("island", Column::from_texts(["Biscoe"]))])?;
//! let class = model.predict(&new, 1)?.classes()[0];
//! assert_eq!(model.labels()[class], "Gentoo");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! A [`Network`] takes matrices, in `f32` or `f64`, and does exactly what it is told:
//!
//! ```
//! use lightmlp::ndarray::Array1;
//! use lightmlp::{Activation, Architecture, Dataset, Loss, Network, Optimizer, Start, Training};
//!
//! let x = Array1::linspace(-3.0, 3.0, 50).into_shape_with_order((50, 1))?;
//! let y = x.sin();
//! let data = Dataset::<f64>::new(x.view(), y.view())?;
//!
//! let architecture = Architecture::new(&[1, 8, 1], Activation::Tanh, Loss::Squared);
//! let training = Training { optimizer: Optimizer::LBFGS, ..Training::default() };
//! let network = Network::new(architecture, Start::default(), 0)?.fit(&data, training)?;
//! assert!(network.loss(&data)? < 1e-3);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | To | See |
//! |---|---|
//! | Watch, stop or resume training | [`model::Fit`] for a model, [`Trainer`] for a network |
//! | Change a model's recipe | [`Settings`], [`ensemble::Options`] |
//! | Learn what becomes of each column | [`encoder`] |
//! | Look at gradients, hidden units and the Hessian | [`analysis`] |
//! | Fit a perceptron or a linear model | [`classical`] |
//! | Read tables from files, and save or load models | the crate `lightmlp-io` |
//!
//! The same data, settings and seed give the same weights on any number of threads, on one instruction set.

pub mod analysis;
pub mod classical;
pub mod diagnosis;
pub mod encoder;
mod engine;
pub mod ensemble;
mod linalg;
pub mod memory;
pub mod metrics;
pub mod model;
pub mod network;
pub mod table;
pub mod threads;
pub mod toy;
pub mod train;

pub use model::{Model, Settings};
pub use ndarray;
pub use network::{Activation, Architecture, Dataset, Embedding, Loss, Network, NetworkError, Real, Start};
pub use train::{Decay, EarlyStopping, Optimizer, Schedule, Trainer, Training};
