//! A fit in progress, as a value that can be run, stopped, saved and resumed.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::ControlFlow;

use ndarray::Axis;
use serde::{Deserialize, Serialize};

use super::data::Data;
use super::scoring::in_target_units;
use super::{Description, Method, Model, ModelError, Note, Predictor, Result, ScoredOn, Settings, Summary};
use crate::diagnosis::{Profile, Sample};
use crate::encoder::{Encoder, Target, Task};
use crate::ensemble::{HeldOut, MemberState, Members, Plan, Progress, Recipe, linear_baseline};
use crate::table::Table;

/// Training, between reading the table and having a [`Model`].
///
/// However the work is cut up (by threads, stops, checkpoints, or members trained elsewhere), the model is the same.
#[derive(Debug)]
pub struct Fit {
    data: Data,
    settings: Settings,
    /// Empty for a perceptron or a linear model, which are solved in [`finish`](Self::finish).
    members: Members,
    threads: usize,
}

/// The state of the members of a [`Fit`] that have begun to train. It holds none of the table.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    settings: Settings,
    fingerprint: u64,
    members: Vec<MemberState>,
}

impl Fit {
    /// Understands and encodes the table, which is not needed afterwards. A job too large is refused here.
    pub fn new(table: &Table, validation: Option<&Table>, settings: &Settings, threads: usize) -> Result<Self> {
        settings.check()?;
        let threads = crate::threads::or_all(threads);
        let data = Data::new(table, validation, settings, threads)?;
        let members = match &settings.method {
            Method::Mlp(options) => {
                let plans = Plan::all(&data.problem, &data.splits, options, settings.seed)?;
                Members::new(&data.problem, &data.splits, plans)?
            }
            Method::Perceptron { .. } if data.target.task() == Task::Regression => {
                return Err(ModelError::Setting(
                    "a perceptron predicts classes; for numbers use --model linear".into(),
                ));
            }
            _ => Members::default(),
        };
        Ok(Self { data, settings: settings.clone(), members, threads })
    }

    pub fn encoder(&self) -> &Encoder {
        &self.data.encoder
    }

    pub fn target(&self) -> &Target {
        &self.data.target
    }

    pub fn notes(&self) -> &[Note] {
        &self.data.notes
    }

    /// The number of networks being trained.
    pub fn members(&self) -> usize {
        self.members.len()
    }

    pub fn progress(&self) -> Progress {
        self.members.progress()
    }

    /// Trains until all members are done, or `observer` breaks; [`Progress::is_done`] says which.
    ///
    /// `observer` is called many times a second, by one thread at a time, the caller's among them.
    pub fn run(&mut self, observer: impl FnMut(Progress) -> ControlFlow<()> + Send) -> Result<Progress> {
        Ok(self.members.run(&self.data.problem, &self.data.splits, 0..self.members(), self.threads, observer)?)
    }

    /// As [`run`](Self::run), for one member alone. A [checkpoint](Self::checkpoint) then carries it to another fit.
    pub fn run_member(
        &mut self,
        member: usize,
        observer: impl FnMut(Progress) -> ControlFlow<()> + Send,
    ) -> Result<Progress> {
        if member >= self.members() {
            return Err(ModelError::Setting(format!("there is no member {member} among {}", self.members())));
        }
        Ok(self.members.run(&self.data.problem, &self.data.splits, member..member + 1, self.threads, observer)?)
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint { settings: self.settings.clone(), fingerprint: self.fingerprint(), members: self.members.states() }
    }

    /// Takes over the members in `checkpoint`, which must come from the same table and settings.
    pub fn resume(&mut self, checkpoint: Checkpoint) -> Result<()> {
        if checkpoint.settings != self.settings {
            return Err(ModelError::OtherFit("other settings"));
        }
        if checkpoint.fingerprint != self.fingerprint() {
            return Err(ModelError::OtherFit("other data"));
        }
        Ok(checkpoint.members.into_iter().try_for_each(|state| self.members.resume(state))?)
    }

    /// Trains whatever is left, and scores the model beside its baselines.
    pub fn finish(self) -> Result<Model> {
        Ok(self.finish_with_sample()?.0)
    }

    /// As [`finish`](Self::finish), with what a [diagnosis](crate::diagnosis) needs of the table.
    pub fn finish_with_sample(mut self) -> Result<(Model, Sample)> {
        self.run(|_| ControlFlow::Continue(()))?;
        let Self { mut data, settings, members, threads } = self;
        let (problem, splits, seed) = (&data.problem, &data.splits, settings.seed);
        let (predictor, held_out, linear) = match &settings.method {
            Method::Mlp(options) => {
                let mut fitted = members.finish(problem, splits, options.recipe == Recipe::Auto, threads)?;
                let baseline = linear_baseline(problem, splits, threads)?;
                if options.is_untouched() {
                    fitted = data.straighten(&fitted.1, &baseline, threads)?.unwrap_or(fitted);
                }
                (Predictor::Mlp(fitted.0), fitted.1, Some(baseline))
            }
            &Method::Perceptron { epochs } => solve(&data, |rows| Predictor::perceptron(problem, rows, epochs, seed))?,
            &Method::Linear { basis, ridge } => {
                solve(&data, |rows| Predictor::linear(problem, rows, basis, ridge, seed))?
            }
        };
        let predicted = in_target_units(&data.target, held_out.outputs.clone());
        let intervals = data.intervals(&held_out.rows, predicted.view());
        let truth = data.truth.select(Axis(0), &held_out.rows);
        let summary = Summary {
            profile: Profile::new(&data.sample, &data.encoder, &data.target),
            rows: data.training_rows,
            notes: data.notes.clone(),
            scored_on: data.scored_on,
            scored_rows: held_out.rows.len(),
            constant: data.score(data.constant_guess(&held_out.rows), true),
            linear: linear.map(|linear| data.score(linear, true)),
            scores: data.score(held_out, predictor.gives_probabilities()),
        };
        let model =
            Model(Description { encoder: data.encoder, target: data.target, settings, summary, predictor, intervals });
        Ok((model, data.sample.with_scored(predicted, truth)))
    }

    fn fingerprint(&self) -> u64 {
        let (mut hasher, problem) = (DefaultHasher::new(), &self.data.problem);
        self.data.splits.hash(&mut hasher);
        let values = problem.x.iter().chain(&problem.y).chain(problem.weights.iter().flatten());
        // One multiplication a cell keeps a checkpoint of a large table quick.
        let mix = |hash: u64, value: &f32| (hash.rotate_left(23) ^ u64::from(value.to_bits())).wrapping_mul(ODD_MIXER);
        values.fold(hasher.finish(), mix)
    }
}

const ODD_MIXER: u64 = 0x9E37_79B9_7F4A_7C15;

/// Fits a model without members once per split, for its scores. After folds it is fitted again on every row.
fn solve(data: &Data, fit: impl Fn(&[usize]) -> Result<Predictor>) -> Result<(Predictor, HeldOut, Option<HeldOut>)> {
    let fits = data.splits.iter().map(|split| fit(&split.train)).collect::<Result<Vec<_>>>()?;
    let held_out = HeldOut::gather(&data.problem, &data.splits, 1, |split, x| fits[split].predict(x))?;
    let last = match data.scored_on {
        ScoredOn::OutOfFold => fit(&Vec::from_iter(0..data.training_rows))?,
        _ => fits[0].clone(),
    };
    Ok((last, held_out, None))
}
