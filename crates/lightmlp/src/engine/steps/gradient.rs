//! Summing a batch's gradient in an order that the number of threads does not change.
//!
//! A shard sums its tiles one by one. Shards are summed in pairs, then those sums in pairs, and so on; a lane has a whole
//! branch of that tree. Its last tile is not summed in advance but block by block, just before each block is used.

use std::ops::Range;

use lightmlp_kernels::{Aligned, Kernels, Link, Real};

use crate::{
    engine::Tile,
    network::{Network, layout::Place},
};

/// What a lane has summed of the tiles before its last.
pub(super) struct Sums<T> {
    /// The sums of whole branches, the largest first, and then the open shard's.
    stack: Vec<Aligned<T>>,
    /// The shards that are in those branches. Each set bit stands for one branch.
    closed: usize,
    has_open_shard: bool,
}

impl<T: Real> Sums<T> {
    /// Room for a lane with so many shards, of so many tiles each.
    pub fn new(network: &Network<T>, shards: usize, tiles: usize) -> Self {
        let height = shards.ilog2() + u32::from(tiles > 1);
        let stack = (0..height).map(|_| Aligned::zeros(network.values.len())).collect();
        Self { stack, closed: 0, has_open_shard: false }
    }

    pub fn clear(&mut self) {
        (self.closed, self.has_open_shard) = (0, false);
    }

    /// Adds a tile's gradient to the open shard's. That closes if the next tile is in another, counted within the lane.
    pub fn add(&mut self, network: &Network<T>, blocks: &[Place], tile: &Tile<T>, next_shard: usize) {
        let open = self.branches();
        for block in blocks {
            tile.add_gradient(network, block, &mut self.stack[open][block.span()], !self.has_open_shard);
        }
        self.has_open_shard = next_shard == self.closed;
        if self.has_open_shard {
            return;
        }
        self.closed += 1;
        for branch in (self.branches()..=open).rev() {
            let (earlier, later) = self.stack.split_at_mut(branch);
            network.kernels.add_scaled(&mut earlier[branch - 1], 1.0, &later[0]);
        }
    }

    fn branches(&self) -> usize {
        self.closed.count_ones() as usize
    }

    /// Writes the lane's whole gradient for one block.
    #[inline(always)]
    pub fn total(&self, network: &Network<T>, block: &Place, last: &Tile<T>, gradient: &mut [T]) {
        if self.has_open_shard {
            gradient.copy_from_slice(&self.stack[self.branches()][block.span()]);
        }
        last.add_gradient(network, block, gradient, !self.has_open_shard);
        for branch in self.stack[..self.branches()].iter().rev() {
            network.kernels.add_scaled(gradient, 1.0, &branch[block.span()]);
        }
    }
}

/// Room for the gradient of one block at a time.
pub(super) struct Scratch<T> {
    /// One for each width, so that the padding stays zero.
    rooms: Vec<(usize, Aligned<T>)>,
}

impl<T: Real> Scratch<T> {
    pub fn new(blocks: &[Place]) -> Self {
        let mut blocks = blocks.to_vec();
        blocks.sort_by_key(|block| (block.columns, usize::MAX - block.rows));
        blocks.dedup_by_key(|block| block.columns);
        Self { rooms: blocks.iter().map(|block| (block.columns, Aligned::zeros(block.span().len()))).collect() }
    }

    #[inline(always)]
    pub fn of(&mut self, block: &Place) -> &mut [T] {
        let room = self.rooms.iter_mut().find(|(columns, _)| *columns == block.columns);
        &mut room.expect("every width has room").1[..block.span().len()]
    }
}

/// Climbs the tree from this `lane`, whose gradient for a block is given. The others' are at `place` in their mailboxes.
///
/// The last addition is left to the update. Returns the lane whose mailbox then holds the sum of the tree's other half.
pub(super) fn add_lanes_but_last<T: Real>(
    kernels: &dyn Kernels<T>,
    link: &mut Link<T>,
    (lane, lanes): (usize, usize),
    place: Range<usize>,
    gradient: &mut [T],
) -> usize {
    for size in (0..lanes.ilog2() - 1).map(|level| 1 << level) {
        for (left, right) in (0..lanes).step_by(2 * size).map(|left| (left, left + size)) {
            let [first, second] = link.mailboxes([left, right]).map(|mailbox| &mut mailbox[place.clone()]);
            match (lane / size).wrapping_sub(left / size) {
                0 => kernels.add_scaled(gradient, 1.0, second),
                1 => kernels.add_scaled(gradient, 1.0, first),
                _ => kernels.add_scaled(first, 1.0, second),
            }
        }
    }
    if lane < lanes / 2 { lanes / 2 } else { 0 }
}
