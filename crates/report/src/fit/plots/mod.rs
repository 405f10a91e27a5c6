//! The report's figures.

mod columns;
mod networks;
mod plane;
mod predictions;

pub use columns::{dependence, importance};
pub use networks::{activations, gradients, losses, mistakes};
pub use plane::{decisions, unit};
pub use predictions::agreement;

use crate::colour::PALETTE;

/// More classes, targets or layers than colours cannot be told apart in one plot.
const MOST_SERIES: usize = PALETTE.len() - 1;

/// The indices of the `most` greatest of `sizes`, in their own order.
fn greatest(sizes: &[f64], most: usize) -> Vec<usize> {
    let mut indices = Vec::from_iter(0..sizes.len());
    indices.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
    indices.truncate(most);
    indices.sort_unstable();
    indices
}
