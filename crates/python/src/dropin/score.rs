//! The validation score that scikit-learn stops on: accuracy, or R² averaged over the outputs.

use lightmlp::{
    Dataset, Loss, Network, NetworkError, Real,
    metrics::{ValueScores, likeliest},
};
use ndarray::Axis;

pub fn score<T: Real>(network: &Network<T>, data: &Dataset<T>) -> Result<f64, NetworkError> {
    let predicted = network.predict_rows(data, 0)?.mapv(T::wide);
    let rows: Vec<_> = data.rows().iter().map(|&row| row as usize).collect();
    let truth = data.y().select(Axis(0), &rows).mapv(T::wide);
    let weights: Vec<_> = data.rows().iter().map(|&row| data.weight(row).wide()).collect();
    let accuracy = |right: &dyn Fn(usize) -> bool| {
        let right = weights.iter().enumerate().filter(|&(row, _)| right(row));
        right.map(|(_, weight)| weight).sum::<f64>() / weights.iter().sum::<f64>()
    };
    Ok(match network.architecture().loss {
        Loss::SoftmaxCrossEntropy => accuracy(&|row| likeliest(predicted.row(row)) as f64 == truth[[row, 0]]),
        Loss::BinaryCrossEntropy => {
            accuracy(&|row| predicted.row(row).iter().zip(truth.row(row)).all(|(&p, &t)| (p > 0.5) == (t > 0.5)))
        }
        _ if predicted.iter().any(|value| !value.is_finite()) => f64::NAN,
        _ => {
            let r2 = predicted.columns().into_iter().zip(truth.columns()).map(|(predicted, truth)| {
                let scores = ValueScores::new(predicted, truth, Some(&weights));
                // A constant target scores 1 if it is met exactly and otherwise 0. Any other has overflowed.
                let constant = truth.iter().all(|&value| value == truth[0]);
                scores.r2.unwrap_or(if constant { f64::from(scores.rmse == 0.0) } else { f64::NEG_INFINITY })
            });
            r2.sum::<f64>() / truth.ncols() as f64
        }
    })
}
