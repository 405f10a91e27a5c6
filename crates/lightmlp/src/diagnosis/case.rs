//! A model and a sample, with all that more than one check needs.

use std::borrow::Cow;

use ndarray::{Array2, s};

use super::measure::Gauge;
use super::sample::encode;
use super::{Importance, Insides, Profile, Result, Sample};
use crate::ensemble::{Member, Options};
use crate::model::{Evaluation, Method, Model, goal};
use crate::{Dataset, Network, threads};

/// Members of an ensemble share their faults, so a few stand for all.
const SUBJECTS: usize = 3;

pub(super) struct Case<'a> {
    pub model: &'a Model,
    pub sample: &'a Sample,
    pub evaluation: Option<&'a Evaluation>,
    pub is_training_table: bool,
    pub gauge: Gauge,
    pub rows: Rows,
    pub predicted: Array2<f64>,
    /// The heaviest first.
    pub subjects: Vec<Subject<'a>>,
    /// Empty until it has been measured.
    pub importance: Vec<Importance>,
    pub threads: usize,
}

/// A network under examination.
pub(super) struct Subject<'a> {
    pub member: &'a Member,
    pub network: &'a Network,
    pub insides: Insides,
}

/// A sample as networks take it.
pub(super) struct Rows {
    pub x: Array2<f32>,
    /// Targets and weights as in training, if the sample has any.
    answers: Option<(Array2<f32>, Vec<f32>)>,
}

impl<'a> Case<'a> {
    pub fn new(
        model: &'a Model,
        sample: &'a Sample,
        evaluation: Option<&'a Evaluation>,
        threads: usize,
    ) -> Result<Self> {
        let (rows, summary, threads) = (Rows::new(model, sample)?, model.summary(), threads::or_all(threads));
        let subject = |(index, member, network): (usize, &'a Member, &'a Network)| {
            Ok(Subject { member, network, insides: Insides::new(index, network, &rows)? })
        };
        // One table always gives the same sample, and so the same profile.
        let is_training_table = sample.is_from_training
            || sample.population == summary.rows
                && Profile::new(sample, model.encoder(), model.target()) == summary.profile;
        Ok(Self {
            subjects: heaviest(model).into_iter().take(SUBJECTS).map(subject).collect::<Result<_>>()?,
            predicted: model.predict_encoded(rows.x.view(), threads)?,
            gauge: Gauge::new(model),
            importance: Vec::new(),
            model,
            sample,
            evaluation,
            is_training_table,
            rows,
            threads,
        })
    }

    /// What the user asked of the networks; nothing, for a model without any.
    pub fn options(&self) -> Cow<'a, Options> {
        match &self.model.settings().method {
            Method::Mlp(options) => Cow::Borrowed(options),
            _ => Cow::Owned(Options::default()),
        }
    }

    /// The model's own score from training, on the [`Gauge`].
    pub fn loss(&self) -> f64 {
        self.gauge.loss(&self.model.summary().scores)
    }

    /// That loss as a share of a linear model's, for networks.
    pub fn loss_over_linear(&self) -> Option<f64> {
        Some(self.loss() / self.gauge.loss(self.model.summary().linear.as_ref()?).max(f64::MIN_POSITIVE))
    }

    /// Whether a linear model does better by more than luck would explain, and by enough to matter.
    pub fn is_clearly_behind_linear(&self) -> bool {
        self.loss() > 0.05 && self.loss_over_linear().is_some_and(|ratio| ratio > 1.1)
    }
}

impl Subject<'_> {
    /// The network as it was drawn before training.
    pub fn start(&self) -> Option<Network> {
        let plan = &self.member.plan;
        Network::new(plan.architecture.clone(), plan.start, plan.training.seed).ok()
    }
}

impl Rows {
    pub fn new(model: &Model, sample: &Sample) -> Result<Self> {
        let answers = sample.targets.as_ref().zip(model.ensemble()).and_then(|(targets, ensemble)| {
            let y = goal(model.target()).targets(ensemble.loss(), targets.y.view().into());
            Some((y.into_owned(), targets.training_weights(model)?))
        });
        Ok(Self { x: encode(model.encoder(), sample.values.view())?, answers })
    }

    /// Those of `rows` that there are, or `None` if they have no targets or no weight.
    pub fn dataset(&self, rows: std::ops::Range<usize>) -> Option<Dataset<'_, f32>> {
        let ((y, weights), rows) = (self.answers.as_ref()?, rows.start..rows.end.min(self.x.nrows()));
        let part = s![rows.clone(), ..];
        Dataset::new(self.x.slice(part), y.slice(part)).and_then(|data| data.weighted(&weights[rows])).ok()
    }
}

/// A model's networks with their places in the ensemble: those with hidden layers first, and among them the heaviest.
/// Linear ones are left out unless there are no others.
pub(super) fn heaviest(model: &Model) -> Vec<(usize, &Member, &Network)> {
    let pairs = model.ensemble().into_iter().flat_map(|ensemble| ensemble.members().iter().zip(ensemble.networks()));
    let mut all: Vec<_> = pairs.enumerate().map(|(index, (member, network))| (index, member, network)).collect();
    let is_deep = |(_, _, network): &(_, _, &Network)| !network.architecture().hidden.is_empty();
    if all.iter().any(is_deep) {
        all.retain(is_deep);
    }
    all.sort_by(|a, b| b.1.weight.total_cmp(&a.1.weight));
    all
}
