//! How a step is divided, which never depends on the number of threads. So that changes no sum.
//!
//! Costs are counted in multiply-adds of the forward pass, each of which brings two more on the way back. They were
//! measured between cores on different dies, the slow case, so a step that is divided gains anywhere.

use lightmlp_kernels::Real;

use super::plan::MOST_TILE_ROWS;
use crate::network::{Network, layout::Layout};

const MOST_SHARDS: usize = 16;
/// Beyond two shards, each has at least so many rows.
const SHARD_ROWS: usize = MOST_TILE_ROWS / 2;
/// The cost of a message, however short.
const EXCHANGE: usize = 14_000;
/// The cost of sending one value and receiving another.
const TRANSFER: usize = 16;
/// Sharing one of the front's sums costs as much as sharing so many parameters: its products are narrower too.
const FRONT: usize = 4;
/// The cost of reading and updating one parameter.
const UPDATE: usize = 8;
/// The cost of starting threads and making room for them.
const START: usize = 20_000_000;
/// How much more a shard must gain where it will most likely run after the others, on the same core.
const RELUCTANCE: usize = 6;

/// What a network may use to train.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Cores {
    /// At most so many; 0 is all.
    pub threads: usize,
    /// Whether other networks train at the same time.
    pub are_shared: bool,
}

impl Cores {
    /// Only one, unless training on so many rows in all is worth starting more for.
    pub fn worth<T: Real>(self, network: &Network<T>, rows: usize) -> Self {
        Self { threads: if rows.saturating_mul(network.layout.work()) < START { 1 } else { self.threads }, ..self }
    }
}

pub(super) struct Cut {
    /// A power of two. Each shard has some rows of the batch, and owns some of the parameters.
    pub shards: usize,
    /// The number of layers in the [front](super::front).
    pub front: usize,
}

impl Cut {
    pub fn new<T: Real>(network: &Network<T>, rows: usize, cores: Cores) -> Self {
        let layout = &*network.layout;
        let can_have_front = network.architecture().embedding.is_none() && rows <= MOST_SHARDS * MOST_TILE_ROWS;
        let fronts = 0..if can_have_front { network.architecture().depth() } else { 1 };
        let (cost, front) = fronts.map(|front| (cost_of_sharing(layout, rows, front), front)).min().unwrap_or_default();
        // Another shard is worth having while its share of the work outweighs what it adds.
        let work = rows.saturating_mul(layout.work()).saturating_add(UPDATE * layout.parameters);
        let worth = work / cost / if cores.are_shared { RELUCTANCE } else { 1 };
        match worth.min(most_shards(rows)) {
            0 | 1 => Self { shards: 1, front: 0 },
            shards if front == 0 => Self { shards: 1 << shards.ilog2(), front },
            // A lane with a front has a single tile.
            shards => {
                Self { shards: rows.div_ceil(MOST_TILE_ROWS).next_power_of_two().max(1 << shards.ilog2()), front }
            }
        }
    }
}

fn most_shards(rows: usize) -> usize {
    (rows / SHARD_ROWS).clamp(2, MOST_SHARDS)
}

/// The most copies of the parameters that steps on so many rows hold: partial sums, and each thread's own and its mail.
pub(crate) fn most_copies(rows: usize, threads: usize) -> usize {
    let lanes = threads.min(most_shards(rows));
    most_shards(rows).ilog2() as usize + if lanes > 1 { 2 * lanes } else { 0 }
}

/// What it costs a shard to exchange the front's sums and deltas, and the tail's gradient and parameters.
fn cost_of_sharing(layout: &Layout, rows: usize, front: usize) -> usize {
    // However many lanes there are, each has sums for the whole batch.
    let sums = most_shards(rows) / 2 * rows * layout.widths[1..=front].iter().sum::<usize>();
    let in_front: usize = layout.widths[..=front].windows(2).map(|pair| (pair[0] + 1) * pair[1]).sum();
    2 * (front + 1) * EXCHANGE + TRANSFER * (layout.parameters - in_front + FRONT * sums)
}
