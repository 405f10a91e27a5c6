//! Pairing the hidden units of two networks by what they do.

use ndarray::{Array2, ArrayView1, ArrayView2};

use super::rewrite::centre;
use super::{AnalysisError, Result, flip_units, permute_units};
use crate::{Network, NetworkError, Real};

/// Finding the best pairing takes time as the cube of this.
const MOST_UNITS: usize = 4096;

/// A network rewritten so that its units stand where their likes do in another.
#[derive(Clone, Debug)]
pub struct Alignment<T: Real> {
    /// Computes the same function as before.
    pub network: Network<T>,
    /// For each hidden layer, the partner of each unit of the reference.
    pub matches: Vec<Vec<Match>>,
}

/// The unit that was paired with one of the reference's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Match {
    /// Its index before the alignment.
    pub unit: usize,
    /// Whether its sign was flipped.
    pub flipped: bool,
    /// Pearson's correlation of the two units' outputs after the alignment; 0 if either is constant.
    pub correlation: f64,
}

/// Reorders the hidden units of `other`, and flips them where the activation allows, so that on the rows `x` their
/// outputs come as near as they can to those of `reference`, in squared distance.
///
/// An embedding is left as it is. Memory grows as rows × units, so pass a sample.
pub fn align<T: Real>(reference: &Network<T>, other: &Network<T>, x: ArrayView2<T>) -> Result<Alignment<T>> {
    let architecture = reference.architecture();
    if architecture != other.architecture() {
        return Err(AnalysisError::Different);
    }
    if let Some(&found) = architecture.hidden.iter().find(|&&units| units > MOST_UNITS) {
        return Err(AnalysisError::TooLarge { job: "aligning", what: "units in a layer", limit: MOST_UNITS, found });
    }
    if x.nrows() == 0 {
        return Err(NetworkError::NoRows.into());
    }
    let mut alignment = Alignment { network: other.clone(), matches: Vec::new() };
    let layers = reference.activations(x)?.into_iter().zip(other.activations(x)?).skip(1);
    for (layer, (ours, theirs)) in layers.enumerate() {
        let matches = pair_units(ours.mapv(T::wide), theirs.mapv(T::wide), centre(architecture.activation))?;
        let order: Vec<usize> = matches.iter().map(|partner| partner.unit).collect();
        let flipped: Vec<usize> = (0..matches.len()).filter(|&unit| matches[unit].flipped).collect();
        alignment.network = flip_units(&permute_units(&alignment.network, layer, &order)?, layer, &flipped)?;
        alignment.matches.push(matches);
    }
    Ok(alignment)
}

fn pair_units(ours: Array2<f64>, theirs: Array2<f64>, centre: Option<f64>) -> Result<Vec<Match>> {
    let [ours, theirs] = [ours, theirs].map(|outputs| outputs - centre.unwrap_or(0.0));
    // No pairing changes the units' lengths, so the least distance is the greatest sum of these products.
    let products = ours.t().dot(&theirs);
    let gains: Vec<f64> =
        products.iter().map(|&product| if centre.is_some() { product.abs() } else { product }).collect();
    let (_, partners) =
        lsap::solve(ours.ncols(), theirs.ncols(), &gains, true).map_err(|_| AnalysisError::NotFinite)?;
    let matches = partners.into_iter().enumerate().map(|(own, unit)| {
        let flipped = centre.is_some() && products[[own, unit]] < 0.0;
        let correlation = correlation(ours.column(own), theirs.column(unit));
        Match { unit, flipped, correlation: if flipped { -correlation } else { correlation } }
    });
    Ok(matches.collect())
}

fn correlation(a: ArrayView1<f64>, b: ArrayView1<f64>) -> f64 {
    // Taking off the first value makes a constant exactly zero, which its rounded mean would not.
    let [a, b] = [&a - a[0], &b - b[0]].map(|values| &values - values.sum() / values.len() as f64);
    a.dot(&b) / (a.dot(&a) * b.dot(&b)).sqrt().max(f64::MIN_POSITIVE)
}
