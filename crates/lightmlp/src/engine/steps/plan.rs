//! Which rows and which parameters each lane has.

use std::{ops::Range, sync::Arc};

use lightmlp_kernels::{Real, padded};

use super::{
    Piece,
    cut::{Cores, Cut},
};
use crate::network::{
    Network, Role,
    layout::{Layout, Place},
};
use crate::threads;

pub const MOST_TILE_ROWS: usize = 256;
/// Inputs are shared out in groups of this many, the lanes of the widest vector.
const GROUP: usize = 16;

#[derive(Debug)]
pub(super) struct Plan {
    layout: Arc<Layout>,
    /// A power of two, as `lanes` is.
    shards: usize,
    /// One for each thread; but with a front one for each shard, so that a thread may have several.
    pub lanes: usize,
    pub threads: usize,
    /// The most tiles in a shard.
    pub shard_tiles: usize,
    pub tile_rows: usize,
    /// The number of layers in the front.
    pub front: usize,
    /// The tail's parameters.
    pub blocks: Vec<Place>,
    /// Each shard's first block, and the number of blocks.
    owned: Vec<usize>,
    /// Where each lane's part of the tail starts in the network's buffer, and where the last ends.
    bounds: Vec<usize>,
    /// Where each layer of the front has its place in a mailbox, and then the tail.
    pub mail: Vec<usize>,
}

impl Plan {
    /// For batches of up to `rows` rows.
    pub fn new<T: Real>(network: &Network<T>, rows: usize, cores: Cores) -> Self {
        let (layout, Cut { shards, front }) = (network.layout.clone(), Cut::new(network, rows, cores));
        let threads = if shards > 1 { 1 << threads::or_all(cores.threads).min(shards).ilog2() } else { 1 };
        let lanes = if front > 0 { shards } else { threads };

        let shard_rows = rows.div_ceil(shards);
        let shard_tiles = shard_rows.div_ceil(MOST_TILE_ROWS);
        let tile_rows = shard_rows.div_ceil(shard_tiles);
        let tail = &layout.tensors[2 * front..];
        let (blocks, owned) = share_out(tail, shards);
        let start = |lane: usize| blocks.get(owned[lane * shards / lanes]).map_or(layout.len(), |block| block.offset);
        let bounds = (0..=lanes).map(start).collect();
        let mut plan = Self {
            layout,
            shards,
            lanes,
            threads,
            shard_tiles,
            tile_rows,
            front,
            blocks,
            owned,
            bounds,
            mail: vec![0],
        };
        for layer in 0..front {
            let sizes = (0..lanes)
                .map(|lane| plan.region(layer, lane, rows))
                .map(|[rows, units]| (rows.len() + 1) * padded::<T>(units.len()));
            plan.mail.push(plan.mail[layer] + sizes.max().unwrap_or(0));
        }
        plan
    }

    /// Room for what goes to each lane, and comes back from it.
    pub fn mailbox_lens(&self) -> Vec<usize> {
        let len = |lane| if self.lanes > 1 { self.mail[self.front] + self.owned_by(lane).len() } else { 0 };
        (0..self.lanes).map(len).collect()
    }

    /// Where parameters that `owner` has in the tail, or their gradient, are in a mailbox.
    #[inline]
    pub fn in_mailbox(&self, owner: usize, parameters: Range<usize>) -> Range<usize> {
        let start = self.mail[self.front] + parameters.start - self.bounds[owner];
        start..start + parameters.len()
    }

    /// The rows and units that a lane goes on with after a layer of the front, in a batch of `rows`.
    pub fn region(&self, layer: usize, lane: usize, rows: usize) -> [Range<usize>; 2] {
        match layer + 1 < self.front {
            true => [0..rows, self.front_part(layer + 1, lane).0.ranges().0],
            false => [self.shard_rows(lane, rows), 0..self.layout.widths[layer + 1]],
        }
    }

    #[inline]
    pub fn shards_of(&self, lane: usize) -> Range<usize> {
        lane * self.shards / self.lanes..(lane + 1) * self.shards / self.lanes
    }

    /// A shard's places in a batch of `rows`.
    #[inline]
    pub fn shard_rows(&self, shard: usize, rows: usize) -> Range<usize> {
        let start = |shard: usize| (rows * shard) >> self.shards.trailing_zeros();
        start(shard)..start(shard + 1)
    }

    /// Each tile of these shards, and its places in a batch of `rows`. A shard without rows has one empty tile.
    #[inline]
    pub fn tiles(&self, shards: Range<usize>, rows: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
        let (mut shard, mut start) = (shards.start, self.shard_rows(shards.start, rows).start);
        std::iter::from_fn(move || {
            let shard_end = self.shard_rows(shard, rows).end;
            let tile = (shard, start..shard_end.min(start + self.tile_rows));
            (shard, start) = (shard + usize::from(tile.1.end == shard_end), tile.1.end);
            (tile.0 < shards.end).then_some(tile)
        })
    }

    #[inline]
    pub fn blocks_of(&self, shards: Range<usize>) -> &[Place] {
        &self.blocks[self.owned[shards.start]..self.owned[shards.end]]
    }

    /// The tail's place in the network's buffer.
    #[inline]
    pub fn tail(&self) -> Range<usize> {
        self.bounds[0]..self.bounds[self.lanes]
    }

    /// The part of the tail that a lane's shards own.
    #[inline]
    pub fn owned_by(&self, lane: usize) -> Range<usize> {
        self.bounds[lane]..self.bounds[lane + 1]
    }

    /// A lane's rows of the weights of a layer in the front, and for the last lane the biases.
    pub fn front_part(&self, layer: usize, lane: usize) -> (Place, Option<Place>) {
        let weights = self.layout.weights(layer);
        let nearest = |lane: usize| (weights.rows * lane / self.lanes + GROUP / 2) / GROUP * GROUP;
        let start = |lane: usize| {
            if lane == self.lanes { weights.rows } else { nearest(lane).min(weights.rows / GROUP * GROUP) }
        };
        (weights.part(start(lane)..start(lane + 1)), (lane + 1 == self.lanes).then(|| *self.layout.biases(layer)))
    }

    /// For each lane, its [parts](Self::front_part) of the front's parameters.
    pub fn deal_front<'a, T: Real>(&self, mut front: Piece<'a, T>) -> Vec<Vec<Piece<'a, T>>> {
        let mut hands: Vec<_> = (0..self.lanes).map(|_| Vec::new()).collect();
        for layer in 0..self.front {
            for (lane, hand) in hands.iter_mut().enumerate() {
                let (weights, biases) = self.front_part(layer, lane);
                hand.push(front.split_off(biases.unwrap_or(weights).span().end - weights.offset));
            }
        }
        hands
    }
}

/// Cuts tensors into blocks, and gives each shard an even run of them. Returns the blocks and where each run starts.
fn share_out(tensors: &[Place], shards: usize) -> (Vec<Place>, Vec<usize>) {
    let (first, len) = (tensors[0].offset, tensors.iter().map(|tensor| tensor.span().len()).sum::<usize>());
    let owner = |place: &Place| (place.offset + place.span().len() / 2 - first) * shards / len;
    let mut blocks = Vec::new();
    for block in tensors.iter().flat_map(|tensor| tensor.blocks()) {
        // Two shards may be all that a small network has, so the block between them is cut.
        let can_cut = shards == 2 && matches!(block.role, Role::Weights(_));
        let group = |row: usize| block.part(row..block.rows.min(row + GROUP));
        let cut = (GROUP..block.rows).step_by(GROUP).find(|&row| can_cut && owner(&group(row)) != owner(&group(0)));
        match cut {
            Some(row) => blocks.extend([block.part(0..row), block.part(row..block.rows)]),
            None => blocks.push(block),
        }
    }
    let owned = (0..=shards).map(|shard| blocks.partition_point(|block| owner(block) < shard)).collect();
    (blocks, owned)
}
