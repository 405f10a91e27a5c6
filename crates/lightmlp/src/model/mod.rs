//! A model of a table as it comes: a fitted encoder, one or more networks, and the labels.
//!
//! ```
//! use lightmlp::model::{Model, Settings};
//! use lightmlp::table::{Column, Table};
//!
//! let table = Table::new([
//!     ("switch", Column::from_texts(["off", "off", "on", "on"])),
//!     ("door", Column::from_numbers([0.0, 1.0, 0.0, 1.0])),
//!     ("light", Column::from_texts(["dark", "lit", "lit", "dark"])),
//! ])?;
//! let model = Model::fit(&table, &Settings::target("light"))?;
//! let classes = model.predict(&table, 1)?.classes();
//! assert_eq!(model.labels()[classes[1]], "lit");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Model::fit`] does everything at once. A [`Fit`] does the same with progress, checkpoints and a validation table.

mod copies;
mod data;
mod error;
mod fit;
mod interval;
mod leak;
mod predict;
mod predictor;
mod scoring;
mod settings;
mod straight;
mod summary;
mod update;

use std::ops::ControlFlow;

use serde::{Deserialize, Serialize};

pub(crate) use copies::merge as merge_copies;
pub(crate) use data::{class_factors, goal, own_weights};
pub use error::ModelError;
pub use fit::{Checkpoint, Fit};
pub use interval::Reach;
pub use leak::revealing_features;
pub use predict::{Evaluation, Predictions};
pub use predictor::Predictor;
pub use settings::{ClassWeights, Method, Settings};
pub use summary::{Note, ScoredOn, Summary};
pub use update::with_labels;

use crate::encoder::{Encoder, Target};
use crate::ensemble::{Ensemble, Tensors};
use crate::table::Table;
use crate::threads;
use interval::Residuals;

type Result<T> = std::result::Result<T, ModelError>;

/// A fitted model. It never changes, and threads can share it.
#[derive(Clone, Debug)]
pub struct Model(Description);

/// All of a model that is stored as text: everything but its networks' [tensors](Model::tensors).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Description {
    encoder: Encoder,
    target: Target,
    settings: Settings,
    summary: Summary,
    predictor: Predictor,
    /// One for each target that is a number, if any rows were held out.
    intervals: Vec<Residuals>,
}

impl Model {
    /// Trains on all cores.
    pub fn fit(table: &Table, settings: &Settings) -> Result<Self> {
        let mut fit = Fit::new(table, None, settings, threads::available())?;
        fit.run(|_| ControlFlow::Continue(()))?;
        fit.finish()
    }

    /// Puts a stored model together again, and checks that its parts fit each other.
    pub fn restore(mut description: Description, tensors: Tensors) -> Result<Self> {
        let Description { encoder, target, predictor, intervals, .. } = &mut description;
        encoder.check()?;
        target.check()?;
        predictor.restore(tensors, &encoder.layout(), data::goal(target))?;
        if ![0, target.outputs()].contains(&intervals.len()) || !intervals.iter().all(Residuals::is_sound) {
            return Err(ModelError::Unsound("its residuals for intervals are out of order".into()));
        }
        Ok(Self(description))
    }

    pub fn description(&self) -> &Description {
        &self.0
    }

    /// The networks' weights, by name.
    pub fn tensors(&self) -> Tensors<'_> {
        self.ensemble().map(Ensemble::tensors).unwrap_or_default()
    }

    pub fn encoder(&self) -> &Encoder {
        &self.0.encoder
    }

    pub fn target(&self) -> &Target {
        &self.0.target
    }

    /// The labels as they were typed, in the order of the classes. Regression has none.
    pub fn labels(&self) -> &[String] {
        match self.target() {
            Target::Classes { labels, .. } => labels.names(),
            Target::Numbers(_) => &[],
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.0.settings
    }

    pub fn summary(&self) -> &Summary {
        &self.0.summary
    }

    pub fn predictor(&self) -> &Predictor {
        &self.0.predictor
    }

    /// The networks and their histories, unless this is a perceptron or a linear model.
    pub fn ensemble(&self) -> Option<&Ensemble> {
        if let Predictor::Mlp(ensemble) = self.predictor() { Some(ensemble) } else { None }
    }
}
