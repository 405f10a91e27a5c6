//! The loss on lines and planes through the space of parameters.

use ndarray::Array2;

use super::{AnalysisError, Result};
use crate::{Dataset, Network, Real};

/// The network with parameters `from + share·(to − from)`.
pub fn between<T: Real>(from: &Network<T>, to: &Network<T>, share: f64) -> Result<Network<T>> {
    shifted(from, &[(to, share)])
}

/// The loss at each share of the way from one network (0) to another (1). Shares may lie beyond both.
pub fn loss_along_line<T: Real>(
    from: &Network<T>,
    to: &Network<T>,
    shares: &[f64],
    data: &Dataset<T>,
) -> Result<Vec<f64>> {
    shares.iter().map(|&share| Ok(between(from, to, share)?.loss(data)?)).collect()
}

/// The loss on the plane through three networks, at `origin + u·(across − origin) + v·(up − origin)`.
///
/// `across` comes with the values of `u`, and `up` with those of `v`. The result has a row per `v` and a column per `u`.
pub fn loss_over_plane<T: Real>(
    origin: &Network<T>,
    (across, us): (&Network<T>, &[f64]),
    (up, vs): (&Network<T>, &[f64]),
    data: &Dataset<T>,
) -> Result<Array2<f64>> {
    let mut losses = Array2::zeros((vs.len(), us.len()));
    for ((row, column), loss) in losses.indexed_iter_mut() {
        *loss = shifted(origin, &[(across, us[column]), (up, vs[row])])?.loss(data)?;
    }
    Ok(losses)
}

fn shifted<T: Real>(origin: &Network<T>, moves: &[(&Network<T>, f64)]) -> Result<Network<T>> {
    let start = origin.parameters();
    let mut parameters = start.clone();
    for &(goal, share) in moves {
        if goal.architecture() != origin.architecture() {
            return Err(AnalysisError::Different);
        }
        for ((parameter, start), goal) in parameters.iter_mut().zip(&start).zip(goal.parameters()) {
            *parameter = T::of(parameter.wide() + share * (goal.wide() - start.wide()));
        }
    }
    let mut network = origin.clone();
    network.set_parameters(&parameters)?;
    Ok(network)
}
