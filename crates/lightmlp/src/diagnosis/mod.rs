//! Why a fit went wrong, and what would help. Everything here is plain data, for `lightmlp-report` to show.
//!
//! ```text
//! Table ──▶ Sample ──┐               ┌──▶ checks ──▶ Findings ──┐
//!                    ├──▶ Case ──────┼──▶ Importance, Insides ──┴──▶ Diagnosis
//!           Model ───┘               └──▶ Views, for plots
//! ```
//!
//! ```
//! use lightmlp::diagnosis::{Diagnosis, Kind};
//! use lightmlp::model::{Method, Model, Settings};
//! use lightmlp::table::{Column, Table};
//!
//! let table = Table::new([
//!     ("a", Column::from_numbers([0.0, 0.0, 1.0, 1.0])),
//!     ("b", Column::from_numbers([0.0, 1.0, 0.0, 1.0])),
//!     ("xor", Column::from_numbers([0.0, 1.0, 1.0, 0.0])),
//! ])?;
//! let settings = Settings { method: Method::Perceptron { epochs: None }, ..Settings::target("xor") };
//! let diagnosis = Diagnosis::new(&Model::fit(&table, &settings)?, &table, 1)?;
//! assert_eq!(diagnosis.findings[0].kind, Kind::NotConverged);
//! assert_eq!(diagnosis.findings[0].flags, ["--model", "mlp"]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod case;
mod checks;
mod compare;
mod error;
mod finding;
mod importance;
mod insides;
mod measure;
mod profile;
mod sample;
pub mod views;

use serde::Serialize;

pub use compare::{Comparison, Line, Pairing};
pub use error::DiagnosisError;
pub use finding::{Finding, Kind};
pub use importance::Importance;
pub use insides::{Insides, Layer};
pub use measure::Measure;
pub use profile::Profile;
pub use sample::Sample;

use crate::encoder::Unseen;
use crate::model::{Evaluation, Model};
use crate::table::Table;
use case::Case;
use views::Views;

type Result<T> = std::result::Result<T, DiagnosisError>;

/// What a model's record of its training, and its behaviour on a table, say about it.
#[derive(Clone, Debug, Serialize)]
pub struct Diagnosis {
    /// Causes come before their symptoms. A healthy fit has none.
    pub findings: Vec<Finding>,
    /// The scores on the whole table, if it has the target.
    pub evaluation: Option<Evaluation>,
    /// Whether the table is the one that the model was trained on.
    pub is_training_table: bool,
    /// How many rows all else comes from.
    pub sampled_rows: usize,
    /// What the [`importance`](Self::importance) is a rise in.
    pub measure: Measure,
    /// The columns that matter most come first. Empty without the target.
    pub importance: Vec<Importance>,
    /// The networks that weigh most, layer by layer.
    pub networks: Vec<Insides>,
    pub unseen: Vec<Unseen>,
    #[serde(skip)]
    sample: Sample,
}

impl Diagnosis {
    /// Examines `model` on `table`. Without the target column, there are no scores, and fewer checks are made.
    pub fn new(model: &Model, table: &Table, threads: usize) -> Result<Self> {
        let (evaluation, unseen, sample) = if model.target().names().iter().any(|name| table.find(name).is_ok()) {
            let evaluation = model.evaluate(table, threads)?;
            let unseen = evaluation.unseen.clone();
            (Some(evaluation), unseen, Sample::labelled(model, table)?)
        } else {
            (None, model.predict(table, threads)?.unseen, Sample::unlabelled(model, table)?)
        };
        Ok(Self { unseen, ..Self::of(model, sample, evaluation, threads)? })
    }

    /// Examines a model that has just been trained, on the sample that [its fit](crate::model::Fit::finish_with_sample)
    /// has kept.
    pub fn after_training(model: &Model, sample: Sample, threads: usize) -> Result<Self> {
        Self::of(model, sample, None, threads)
    }

    /// The data for a report's plots. `model` must be the one that was examined.
    pub fn views(&self, model: &Model, threads: usize) -> Result<Views> {
        Views::new(model, self, threads)
    }

    fn of(model: &Model, sample: Sample, evaluation: Option<Evaluation>, threads: usize) -> Result<Self> {
        let mut case = Case::new(model, &sample, evaluation.as_ref(), threads)?;
        case.importance = importance::by_permutation(&case)?;
        Ok(Self {
            findings: checks::all(&case, checks::Depth::WithTrials),
            is_training_table: case.is_training_table,
            sampled_rows: sample.rows(),
            measure: Measure::of(model),
            importance: case.importance,
            networks: case.subjects.into_iter().map(|subject| subject.insides).collect(),
            unseen: Vec::new(),
            evaluation,
            sample,
        })
    }
}

/// The findings that cost next to nothing, since they need no shuffled columns and no further training.
pub fn first_findings(model: &Model, sample: &Sample, threads: usize) -> Result<Vec<Finding>> {
    Ok(checks::all(&Case::new(model, &sample.head(insides::ROWS), None, threads)?, checks::Depth::AtAGlance))
}
