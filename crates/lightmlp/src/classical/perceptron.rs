//! One layer of weights, a hard decision, and a rule that learns only from mistakes.

use ndarray::{Array2, ArrayView1, ArrayView2};
use rand::{SeedableRng, rngs::ChaCha8Rng, seq::SliceRandom};
use serde::{Deserialize, Serialize};

use super::layout::check_count;
use super::{ClassicalError, Layout, Result};

/// The most weights in a perceptron: inputs and levels, times classes.
const MAX_WEIGHTS: usize = 1 << 26;

/// Settings for a [`Perceptron`].
///
/// With two classes it predicts 1 where `w·x + b > 0`, and after a mistake adds `(target − prediction)·x` to `w`.
/// With more, each class has its own `w` and the highest score wins; a mistake adds `x` to the right class and takes
/// it from the wrong one. Weights start at zero, so a learning rate would only rescale them, and there is none.
///
/// ```
/// use lightmlp::classical::PerceptronRule;
/// use ndarray::array;
///
/// let x = array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]];
/// let and = PerceptronRule::default().fit(x.view(), &[0, 0, 0, 1], None)?;
/// assert!(and.converged());
/// assert_eq!(and.predict(x.view())?, [0, 0, 0, 1]);
/// # Ok::<(), lightmlp::classical::ClassicalError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PerceptronRule {
    /// The most passes over the rows (100). A pass with no mistake is the last.
    pub epochs: usize,
    /// The seed for a new order of rows in each pass (0), or `None` to take them as given.
    pub shuffle: Option<u64>,
    /// Whether a fit that never converges returns its mean weights over all steps (true). The last weights are
    /// those of the textbook, but they swing with every mistake.
    pub average: bool,
    /// Which columns are flags and categories.
    pub layout: Layout,
}

impl Default for PerceptronRule {
    fn default() -> Self {
        Self { epochs: 100, shuffle: Some(0), average: true, layout: Layout::default() }
    }
}

/// A fitted step perceptron.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Perceptron {
    numbers: usize,
    layout: Layout,
    /// units × features
    weights: Vec<Vec<f64>>,
    mistakes: Vec<usize>,
}

impl PerceptronRule {
    /// Fits `x` (rows × inputs) to classes numbered from 0. A row's weight scales its corrections.
    pub fn fit(&self, x: ArrayView2<f64>, labels: &[usize], weights: Option<&[f64]>) -> Result<Perceptron> {
        let numbers = self.layout.check_training(x, labels.len(), weights)?;
        let mut model = Perceptron { numbers, layout: self.layout.clone(), weights: Vec::new(), mistakes: Vec::new() };
        let last_class = labels.iter().copied().max().unwrap_or(0);
        let units = if last_class < 2 { 1 } else { last_class.saturating_add(1) };
        if self.epochs == 0 {
            return Err(ClassicalError::Setting("the number of epochs must be at least 1"));
        }
        if units.saturating_mul(model.feature_count()) > MAX_WEIGHTS {
            return Err(ClassicalError::Setting(
                "a perceptron holds at most 2^26 weights; use fewer classes or levels",
            ));
        }
        let mut current = vec![vec![0.0; model.feature_count()]; units];
        // Each correction times the steps that went without it: the mean weights follow from this at the end.
        let mut missed = current.clone();
        let mut steps = 0.0;
        let weight = |row: usize| weights.map_or(1.0, |weights| weights[row]);
        let mut order: Vec<usize> = (0..x.nrows()).filter(|&row| weight(row) > 0.0).collect();
        let mut random = self.shuffle.map(ChaCha8Rng::seed_from_u64);

        while model.mistakes.len() < self.epochs && !model.converged() {
            if let Some(random) = &mut random {
                order.shuffle(random);
            }
            let mut mistakes = 0;
            for &row in &order {
                let features = model.features(x.row(row));
                let (right, guess) = (labels[row], decide(&current, features.clone()));
                if guess != right {
                    mistakes += 1;
                    let corrections: &[_] =
                        if units == 1 { &[(0, right as f64 - guess as f64)] } else { &[(right, 1.0), (guess, -1.0)] };
                    for &(unit, sign) in corrections {
                        for (feature, value) in features.clone() {
                            current[unit][feature] += sign * weight(row) * value;
                            missed[unit][feature] += sign * weight(row) * value * steps;
                        }
                    }
                }
                steps += 1.0;
            }
            model.mistakes.push(mistakes);
        }
        if self.average && !model.converged() {
            current.iter_mut().flatten().zip(missed.iter().flatten()).for_each(|(w, missed)| *w -= missed / steps);
        }
        if !current.iter().flatten().all(|w| w.is_finite()) {
            return Err(ClassicalError::Overflow);
        }
        Ok(Perceptron { weights: current, ..model })
    }
}

impl Perceptron {
    /// Each row's class.
    pub fn predict(&self, x: ArrayView2<f64>) -> Result<Vec<usize>> {
        self.check(x)?;
        Ok(x.outer_iter().map(|row| decide(&self.weights, self.features(row))).collect())
    }

    /// `w·x + b`, as rows × 1 for two classes and rows × classes for more. These are not probabilities.
    pub fn scores(&self, x: ArrayView2<f64>) -> Result<Array2<f64>> {
        self.check(x)?;
        let shape = (x.nrows(), self.weights.len());
        Ok(Array2::from_shape_fn(shape, |(row, unit)| score(&self.weights[unit], self.features(x.row(row)))))
    }

    /// For each unit: its bias, then a weight per number, flag and level.
    pub fn weights(&self) -> &[Vec<f64>] {
        &self.weights
    }

    /// The number of mistakes in each epoch.
    pub fn mistakes(&self) -> &[usize] {
        &self.mistakes
    }

    /// Whether the last epoch made no mistake, which proves the classes linearly separable.
    pub fn converged(&self) -> bool {
        self.mistakes.last() == Some(&0)
    }

    pub(crate) fn suits(&self, layout: &Layout) -> bool {
        self.layout == *layout
    }

    fn feature_count(&self) -> usize {
        self.layout.indicator_count().saturating_add(self.numbers).saturating_add(1)
    }

    fn features(&self, row: ArrayView1<f64>) -> impl Iterator<Item = (usize, f64)> + Clone {
        let numbers = (0..self.numbers).map(move |column| (1 + column, row[column]));
        let indicators = self.layout.indicators(row).map(|(index, value)| (1 + self.numbers + index, value));
        std::iter::once((0, 1.0)).chain(numbers).chain(indicators)
    }

    fn check(&self, x: ArrayView2<f64>) -> Result<()> {
        self.layout.check(x, self.numbers)?;
        self.weights.iter().try_for_each(|unit| check_count("stored weights", self.feature_count(), unit.len()))
    }
}

fn score(weights: &[f64], features: impl Iterator<Item = (usize, f64)>) -> f64 {
    features.map(|(feature, value)| weights[feature] * value).sum()
}

fn decide(units: &[Vec<f64>], features: impl Iterator<Item = (usize, f64)> + Clone) -> usize {
    if let [unit] = units {
        return usize::from(score(unit, features) > 0.0);
    }
    let scores = units.iter().map(|unit| score(unit, features.clone())).enumerate();
    scores.reduce(|best, next| if next.1 > best.1 { next } else { best }).map_or(0, |(class, _)| class)
}
