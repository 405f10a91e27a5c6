//! How much each variant of network counts: the weights under which their held-out logits fit best.
//!
//! The weights are not negative, but need not sum to 1. Their sum is a temperature, so the blend is also calibrated.

use lightmlp_kernels::{Aligned, Kernels, Matrix, padded};
use ndarray::{Array1, Array2, ArrayView2, Axis};

use super::logits::{kernels, transposed};
use super::{Problem, Result, Split};
use crate::Loss;

/// A few weights are settled by this many logits each; further rows are skipped.
const MOST_LOGITS: usize = 200_000;
/// How far a weight is expected to lie from an equal share. It keeps a few rows from deciding much.
const PRIOR_DEVIATION: f64 = 0.2;
/// A variant that would get less than this share of the total is not worth storing and running.
const LEAST_SHARE: f64 = 0.04;
const NEWTON_STEPS: usize = 8;

/// A weight for each of `variants`, where `logits(variant, split, x)` comes from members that trained on that split.
pub(super) fn fit(
    problem: &Problem,
    splits: &[Split],
    (variants, loss): (usize, Loss),
    logits: impl Fn(usize, usize, ArrayView2<f32>) -> Result<Array2<f64>>,
) -> Result<Array1<f64>> {
    let held_out: usize = splits.iter().map(|split| split.held_out.len()).sum();
    let stride = (held_out * problem.goal.units()).div_ceil(MOST_LOGITS);
    let (mut rows, mut gathered) = (Vec::new(), vec![Array2::zeros((0, problem.goal.units())); variants]);
    for (index, split) in splits.iter().enumerate() {
        let sample: Vec<usize> = split.held_out.iter().copied().step_by(stride).collect();
        let x = problem.x.select(Axis(0), &sample);
        for (variant, all) in gathered.iter_mut().enumerate() {
            all.append(Axis(0), logits(variant, index, x.view())?.view()).expect("all have the goal's units");
        }
        rows.extend(sample);
    }
    let mut blend = Blend::new(problem, &rows, &gathered, loss)?;
    let weights = blend.minimise(equal_shares(variants), &vec![true; variants]);
    let used: Vec<bool> = weights.iter().map(|&weight| weight >= LEAST_SHARE * weights.sum()).collect();
    let start = weights.iter().zip(&used).map(|(&weight, &used)| if used { weight } else { 0.0 }).collect();
    Ok(blend.minimise(start, &used))
}

pub(super) fn equal_shares(variants: usize) -> Array1<f64> {
    Array1::from_elem(variants, 1.0 / variants as f64)
}

/// Matrices are units × rows, as the loss's kernel takes them.
struct Blend {
    kernels: &'static dyn Kernels<f64>,
    loss: Loss,
    logits: Vec<Matrix<f64>>,
    targets: Matrix<f64>,
    /// The rows' weights, with a mean of 1.
    weights: Aligned<f64>,
    sum: Matrix<f64>,
    /// The weight of `½·‖w − equal shares‖²` beside the summed loss.
    prior: f64,
}

impl Blend {
    fn new(problem: &Problem, rows: &[usize], logits: &[Array2<f64>], loss: Loss) -> Result<Self> {
        let units = problem.goal.units();
        let mut weights = Aligned::zeros(padded::<f64>(rows.len()));
        let own = |row: usize| problem.weights.as_ref().map_or(1.0, |weights| f64::from(weights[row]));
        let mean = rows.iter().map(|&row| own(row)).sum::<f64>() / rows.len() as f64;
        weights.iter_mut().zip(rows).for_each(|(weight, &row)| *weight = own(row) / mean.max(f64::MIN_POSITIVE));
        let targets = problem.goal.targets(loss, problem.y.select(Axis(0), rows).into()).mapv(f64::from);
        let mut blend = Self {
            kernels: kernels()?,
            loss,
            logits: logits.iter().map(|logits| transposed(logits.view())).collect(),
            targets: transposed(targets.view()),
            weights,
            sum: Matrix::zeros(units, rows.len()),
            prior: 0.0,
        };
        // Cross-entropy is a log likelihood as it stands. The other losses are one in units of their own variance.
        let variance = match loss {
            Loss::BinaryCrossEntropy | Loss::SoftmaxCrossEntropy => 1.0,
            _ => 2.0 * blend.evaluate(&equal_shares(logits.len())).0 / (rows.len() * units) as f64,
        };
        blend.prior = variance.max(f64::MIN_POSITIVE) / PRIOR_DEVIATION.powi(2);
        Ok(blend)
    }

    /// The objective and its gradient.
    fn evaluate(&mut self, weights: &Array1<f64>) -> (f64, Array1<f64>) {
        let (kernels, (units, rows)) = (self.kernels, self.sum.view().shape());
        let mut sum = self.sum.view_mut();
        for unit in 0..units {
            sum.row_mut(unit).fill(0.0);
            for (logits, &weight) in self.logits.iter().zip(weights) {
                kernels.add_scaled(sum.row_mut(unit), weight, logits.view().row(unit));
            }
        }
        let mut losses = self.weights.clone();
        kernels.loss(self.loss, sum, self.targets.view(), &mut losses);
        let slope = |logits: &Matrix<f64>| -> f64 {
            (0..units).map(|unit| kernels.dot(logits.view().row(unit), self.sum.view().row(unit))).sum()
        };
        let away = weights - 1.0 / weights.len() as f64;
        let value = kernels.total(&losses, rows) + 0.5 * self.prior * away.dot(&away);
        (value, self.logits.iter().map(slope).collect::<Array1<f64>>() + self.prior * away)
    }

    /// Newton's method, since the variants' logits are nearly collinear. Only the `used` weights move.
    fn minimise(&mut self, mut weights: Array1<f64>, used: &[bool]) -> Array1<f64> {
        const NUDGE: f64 = 1e-5;
        for _ in 0..NEWTON_STEPS {
            let (value, gradient) = self.evaluate(&weights);
            let mut hessian = Array2::zeros((weights.len(), weights.len()));
            for (at, mut row) in hessian.rows_mut().into_iter().enumerate() {
                let mut nudged = weights.clone();
                nudged[at] += NUDGE;
                row.assign(&((self.evaluate(&nudged).1 - &gradient) / NUDGE));
            }
            let step = bounded_step(&hessian, &gradient, &weights, used);
            let mut trials = (0..8).map(|halvings| &weights + &step / f64::from(1 << halvings));
            match trials.find(|trial| self.evaluate(trial).0 < value * (1.0 - 1e-7)) {
                Some(better) => weights = better,
                None => break,
            }
        }
        weights
    }
}

/// The step to the quadratic's lowest point among weights that are not negative, found a coordinate at a time.
fn bounded_step(hessian: &Array2<f64>, gradient: &Array1<f64>, weights: &Array1<f64>, used: &[bool]) -> Array1<f64> {
    const SWEEPS: usize = 5000;
    let mut step = Array1::zeros(weights.len());
    for _ in 0..SWEEPS {
        for at in (0..weights.len()).filter(|&at| used[at] && hessian[[at, at]] > 0.0) {
            let slope = gradient[at] + hessian.row(at).dot(&step);
            step[at] = (step[at] - slope / hessian[[at, at]]).max(-weights[at]);
        }
    }
    step
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::encoder::Layout;
    use crate::ensemble::Goal;

    #[test]
    fn it_finds_the_mix_that_made_the_target_and_drops_the_rest() {
        let wave = |speed: f32| Array2::from_shape_fn((2000, 1), |(row, _)| (row as f32 * speed).sin());
        let logits = [wave(1.0), wave(1.0) + 0.1 * wave(2.3), wave(0.7), -wave(0.3)];
        let y = 0.4 * &logits[0] + 0.9 * &logits[1] + 0.002 * wave(0.3);
        let (x, layout) = (Array2::zeros((2000, 0)), Layout::default());
        let problem = Problem { x, y, weights: None, layout, goal: Goal::Values(1) };
        let of_variant = |variant: usize, _, _: ArrayView2<f32>| Ok(logits[variant].mapv(f64::from));
        let weights = fit(&problem, &[Split::at(0, 2000)], (4, Loss::Squared), of_variant).unwrap();
        assert!((weights[0] + weights[1] - 1.3).abs() < 0.01 && weights[1] > weights[0], "{weights}");
        assert_eq!((weights[2], weights[3]), (0.0, 0.0));
    }
}
