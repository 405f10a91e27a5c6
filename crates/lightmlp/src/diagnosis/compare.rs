//! Whether two fits are one solution with its units in another order, or two different ones.

use serde::Serialize;

use super::case::{Rows, heaviest};
use super::insides::affordable;
use super::{DiagnosisError, Result, Sample};
use crate::Network;
use crate::analysis::{Match, align, loss_along_line};
use crate::metrics::Scores;
use crate::model::Model;
use crate::table::Table;

const STEPS: usize = 20;

/// Two models of one table, and a network of the same shape from each.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// The rows that were scored.
    pub rows: usize,
    /// Those of the whole models.
    pub scores: [Scores; 2],
    /// The places of the two networks in their ensembles, from 0.
    pub members: [usize; 2],
    /// One for each hidden layer.
    pub layers: Vec<Pairing>,
    /// How far each point of a line is from the first network to the second.
    pub shares: Vec<f64>,
    /// The line between the networks as they are, and with the second's units aligned to the first's.
    pub direct: Line,
    pub aligned: Line,
}

/// How a layer's units were paired.
#[derive(Clone, Debug, Serialize)]
pub struct Pairing {
    /// For each unit of the first network, its partner in the second.
    pub partners: Vec<usize>,
    /// How many partners had their signs flipped.
    pub flipped: usize,
    /// The mean correlation of partners' outputs.
    pub correlation: f64,
}

/// The training loss of the networks on a straight line through the space of weights.
#[derive(Clone, Debug, Serialize)]
pub struct Line {
    pub losses: Vec<f64>,
    /// The most that the loss rises above the chord between its ends.
    pub barrier: f64,
}

impl Comparison {
    /// Compares the heaviest network of `first` that has a like in `second`, on a sample of `table`.
    pub fn new(first: &Model, second: &Model, table: &Table, threads: usize) -> Result<Self> {
        let [(ours, reference), (theirs, other)] = pair(first, second)?;
        let evaluations = [first.evaluate(table, threads)?, second.evaluate(table, threads)?];
        let rows = Rows::new(first, &Sample::labelled(first, table)?)?;
        let data = rows.dataset(0..usize::MAX).ok_or(DiagnosisError::Unlike("the rows have no weight".into()))?;
        let alignment = align(reference, other, affordable(reference, rows.x.view()))?;
        let shares: Vec<f64> = (0..=STEPS).map(|step| step as f64 / STEPS as f64).collect();
        let line = |to| loss_along_line(reference, to, &shares, &data).map(|losses| Line::new(losses, &shares));
        Ok(Self {
            rows: evaluations[0].rows,
            scores: evaluations.map(|evaluation| evaluation.scores),
            members: [ours, theirs],
            layers: alignment.matches.iter().map(|matches| Pairing::new(matches)).collect(),
            direct: line(other)?,
            aligned: line(&alignment.network)?,
            shares,
        })
    }
}

impl Pairing {
    fn new(matches: &[Match]) -> Self {
        Self {
            partners: matches.iter().map(|partner| partner.unit).collect(),
            flipped: matches.iter().filter(|partner| partner.flipped).count(),
            correlation: matches.iter().map(|partner| partner.correlation).sum::<f64>() / matches.len() as f64,
        }
    }
}

impl Line {
    fn new(losses: Vec<f64>, shares: &[f64]) -> Self {
        let above_chord = |(loss, share): (&f64, &f64)| loss - losses[0] - share * (losses[STEPS] - losses[0]);
        Self { barrier: losses.iter().zip(shares).map(above_chord).fold(0.0, f64::max), losses }
    }
}

fn pair<'a>(first: &'a Model, second: &'a Model) -> Result<[(usize, &'a Network); 2]> {
    let (ours, theirs) = (heaviest(first), heaviest(second));
    let (Some((_, _, a)), Some((_, _, b))) = (ours.first(), theirs.first()) else {
        return Err(DiagnosisError::Unlike("a perceptron or a linear model has no network".into()));
    };
    if first.encoder() != second.encoder() || first.target() != second.target() {
        let reason = "they read the table differently: train both on the same rows and columns, with the same recipe";
        return Err(DiagnosisError::Unlike(reason.into()));
    }
    let mut pairs = ours.iter().flat_map(|a| theirs.iter().map(move |b| [(a.0, a.2), (b.0, b.2)]));
    pairs
        .find(|[(_, a), (_, b)]| a.architecture() == b.architecture())
        .ok_or_else(|| DiagnosisError::Unlike(format!("their architectures differ: {} against {}", shape(a), shape(b))))
}

fn shape(network: &Network) -> String {
    let architecture = network.architecture();
    let widths: Vec<String> = architecture.widths().iter().map(usize::to_string).collect();
    format!("{} ({:?}, {:?})", widths.join("-"), architecture.activation, architecture.loss)
}
