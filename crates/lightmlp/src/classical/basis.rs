//! Fixed functions of the inputs, on which a linear model stands.

use ndarray::{Array1, ArrayView2};
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::{ClassicalError, Result};

/// A family of basis functions.
///
/// Gaussians and sigmoids sit on training rows and measure distance across all columns, so give the columns similar
/// scales. Their `count` is at most the number of distinct rows; `None` takes `2·√rows`, up to 500.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Basis {
    /// The inputs themselves.
    #[default]
    Plain,
    /// Every product of up to `degree` inputs.
    Polynomial { degree: usize },
    /// Bumps `exp(−‖x − centre‖² / 2·width²)`.
    Gaussian { count: Option<usize> },
    /// Soft steps `σ(direction·(x − centre) / width)`, in random directions.
    Sigmoid { count: Option<usize> },
}

/// A basis placed on the training rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Functions {
    /// For inputs a, b and degree 2: a, a², ab, b, b².
    Products { degree: usize },
    /// `exp(−‖x − centre‖² / 2·width²)`
    Bumps { centres: Vec<Vec<f64>>, width: f64 },
    /// `σ(slope·(x − centre))`
    Steps { centres: Vec<Vec<f64>>, slopes: Vec<Vec<f64>> },
}

impl std::str::FromStr for Basis {
    type Err = ClassicalError;

    /// Reads `gaussian`, or `polynomial:3`.
    fn from_str(text: &str) -> Result<Self> {
        let (name, number) = text.split_once(':').map_or((text, None), |(name, number)| (name, Some(number)));
        match (name, number.map(str::parse).transpose()) {
            ("plain", Ok(None)) => Ok(Self::Plain),
            ("polynomial", Ok(degree)) => Ok(Self::Polynomial { degree: degree.unwrap_or(2) }),
            ("gaussian", Ok(count)) => Ok(Self::Gaussian { count }),
            ("sigmoid", Ok(count)) => Ok(Self::Sigmoid { count }),
            _ => Err(ClassicalError::Setting(
                "give plain, polynomial, gaussian or sigmoid; a degree or count may follow, as in polynomial:3",
            )),
        }
    }
}

impl Basis {
    /// The most functions that this basis makes of `inputs` columns and `rows` rows.
    pub(super) fn size(self, rows: usize, inputs: usize) -> usize {
        match self {
            Basis::Plain => inputs,
            Basis::Polynomial { degree } => product_count(inputs, degree),
            Basis::Gaussian { count } | Basis::Sigmoid { count } => {
                count.unwrap_or_else(|| (4 * rows).isqrt().min(500)).min(rows)
            }
        }
    }

    pub(super) fn place(self, x: ArrayView2<f64>, seed: u64) -> Result<Functions> {
        let count = self.size(x.nrows(), x.ncols());
        Ok(match self {
            _ if x.ncols() == 0 => Functions::Products { degree: 1 },
            _ if count == 0 => return Err(ClassicalError::Setting("a basis's degree or count must be at least 1")),
            Basis::Plain => Functions::Products { degree: 1 },
            Basis::Polynomial { degree } => Functions::Products { degree },
            Basis::Gaussian { .. } => {
                let centres = spread_rows(x, count);
                Functions::Bumps { width: 1.5 * spacing(&centres), centres }
            }
            Basis::Sigmoid { .. } => {
                let centres = spread_rows(x, count);
                // Along one direction, rows lie closer by the root of the number of columns.
                let width = spacing(&centres) / (x.ncols() as f64).sqrt();
                let mut random = ChaCha8Rng::seed_from_u64(seed);
                let slope = |_| {
                    let direction = Array1::<f64>::from_shape_simple_fn(x.ncols(), || random.sample(StandardNormal));
                    (&direction / (direction.dot(&direction).sqrt() * width)).to_vec()
                };
                Functions::Steps { slopes: (0..centres.len()).map(slope).collect(), centres }
            }
        })
    }
}

impl Functions {
    pub(super) fn count(&self, inputs: usize) -> usize {
        match self {
            Functions::Products { degree } => product_count(inputs, *degree),
            Functions::Bumps { centres, .. } => centres.len(),
            Functions::Steps { centres, slopes } => centres.len().min(slopes.len()),
        }
    }

    /// Whether stored functions could have been placed on this many inputs.
    pub(super) fn suit(&self, inputs: usize) -> bool {
        let are_points = |points: &[Vec<f64>]| !points.is_empty() && points.iter().all(|point| point.len() == inputs);
        match self {
            Functions::Products { degree } => *degree > 0,
            Functions::Bumps { centres, .. } => are_points(centres),
            Functions::Steps { centres, slopes } => {
                are_points(centres) && are_points(slopes) && centres.len() == slopes.len()
            }
        }
    }

    /// Appends each function's value at `row`.
    pub(super) fn evaluate(&self, row: &[f64], values: &mut Vec<f64>) {
        match self {
            Functions::Products { degree } => push_products(row, 1.0, *degree, values),
            Functions::Bumps { centres, width } => {
                values.extend(centres.iter().map(|centre| (-0.5 * (distance(row, centre) / width).powi(2)).exp()));
            }
            Functions::Steps { centres, slopes } => values.extend(centres.iter().zip(slopes).map(|(centre, slope)| {
                let logit: f64 = row.iter().zip(centre).zip(slope).map(|((x, c), s)| (x - c) * s).sum();
                1.0 / (1.0 + (-logit).exp())
            })),
        }
    }
}

fn push_products(inputs: &[f64], product: f64, degree: usize, values: &mut Vec<f64>) {
    for (index, input) in inputs.iter().enumerate() {
        values.push(product * input);
        if degree > 1 {
            push_products(&inputs[index..], product * input, degree - 1, values);
        }
    }
}

/// `C(inputs + degree, degree) − 1`, or `usize::MAX` if that is too large to count.
fn product_count(inputs: usize, degree: usize) -> usize {
    (1..=inputs.min(degree))
        .try_fold(1usize, |count, k| Some(count.checked_mul(inputs.max(degree).checked_add(k)?)? / k))
        .map_or(usize::MAX, |count| count - 1)
}

/// Up to `count` distinct rows, evenly spaced in sorted order: quantiles for one column, a stratified sample for more.
fn spread_rows(x: ArrayView2<f64>, count: usize) -> Vec<Vec<f64>> {
    let mut order: Vec<usize> = (0..x.nrows()).collect();
    order.sort_by(|&a, &b| x.row(a).iter().partial_cmp(x.row(b)).expect("inputs were checked to be finite"));
    order.dedup_by_key(|row| x.row(*row));
    let count = count.min(order.len());
    (0..count).map(|k| x.row(order[(2 * k + 1) * order.len() / (2 * count)]).to_vec()).collect()
}

/// The median distance from a centre to its nearest neighbour.
fn spacing(centres: &[Vec<f64>]) -> f64 {
    let nearest = |centre: &Vec<f64>| {
        centres.iter().map(|other| distance(centre, other)).filter(|&gap| gap > 0.0).min_by(f64::total_cmp)
    };
    let mut gaps: Vec<f64> = centres.iter().filter_map(nearest).collect();
    gaps.sort_by(f64::total_cmp);
    gaps.get(gaps.len() / 2).copied().unwrap_or(1.0)
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}
