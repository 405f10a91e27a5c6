//! How a batch is shared among threads.
//!
//! Costs are counted in multiply-adds of the forward pass, each of which brings two more on the way back. They were
//! measured between cores on different dies, the slow case, so a job that is shared gains anywhere.

use std::ops::Range;

use crate::network::layout::{BLOCK_ROWS, Layout, Place, Role};
use crate::{Architecture, threads};

/// The most rows in a tile.
const TILE_ROWS: usize = 256;
/// Shards start at multiples of this, the lanes of the widest vector.
const GROUP: usize = 16;
/// The cost of handing a phase to other threads and waiting for them.
const HANDOVER: usize = 100_000;
/// The cost of moving one value to another core.
const TRANSFER: usize = 10;
/// The cost of updating one parameter.
const UPDATE: usize = 8;
/// With more parameters than this, an optimiser's state is far beyond one core's own cache.
const CACHED: usize = 250_000;

#[derive(Debug)]
pub struct Plan {
    /// Whether each shard sums a gradient of its own. If not, a shard is one tile, and phase 2 sums over all of them.
    pub own_gradients: bool,
    pub shards: usize,
    /// The tile that each shard uses. Shards with their own gradients leave nothing in it, and so have one per thread.
    pub tiles: Vec<usize>,
    pub tile_rows: usize,
    pub threads: usize,
    /// Whether phase 2 is worth spreading over the threads.
    pub spread_blocks: bool,
    /// The inputs of each [part](super::front) of the first layer. Empty if that goes by rows like the rest.
    pub parts: Vec<Range<usize>>,
    /// The thread that each block of parameters stays with.
    pub owners: Vec<usize>,
}

impl Plan {
    /// For batches of `rows` rows, on at most `threads` threads (0 is all).
    pub fn new(architecture: &Architecture, layout: &Layout, rows: usize, threads: usize) -> Self {
        let (parameters, activations) = (layout.parameters, rows.saturating_mul(layout.hidden_units()));
        let work = rows.saturating_mul(layout.work());
        let own_gradients = activations >= 2 * parameters || rows > 4 * TILE_ROWS;
        // Another thread is worth having while its share of the work outweighs what it adds.
        let shards = |worth: usize| 1 << worth.min((rows / 128).max(2)).min(rows / GROUP).clamp(1, 16).ilog2();
        let (shards, threads, spread_blocks) = if own_gradients {
            let shards = shards(work / (2 * (HANDOVER / 3 + TRANSFER * parameters)));
            (shards, at_most(shards, threads), shards * parameters * UPDATE > 4 * HANDOVER)
        } else {
            let worth = (work + UPDATE * parameters) / (2 * HANDOVER + TRANSFER * (parameters / 2 + activations));
            let shards = rows.div_ceil(TILE_ROWS).next_multiple_of(shards(worth));
            // With one shard, only the update is shared, and then all that others update must travel back.
            (shards, if shards > 1 || parameters > CACHED { at_most(worth, threads) } else { 1 }, true)
        };
        let tile_rows = (rows.div_ceil(GROUP).div_ceil(shards) * GROUP).clamp(2 * GROUP, TILE_ROWS).min(rows);
        let inputs = layout.widths[0];
        let is_plain = architecture.embedding.is_none() && !architecture.hidden.is_empty();
        let has_parts = is_plain && !own_gradients && shards > 1 && inputs >= 2 * rows.max(BLOCK_ROWS * shards);
        let start = |part: usize| (inputs.div_ceil(BLOCK_ROWS) * part / shards * BLOCK_ROWS).min(inputs);
        let parts: Vec<_> = (0..shards).filter(|_| has_parts).map(|part| start(part)..start(part + 1)).collect();
        let owners = share_out(layout, &parts, if spread_blocks { threads } else { 1 });
        let tiles = (0..shards).map(|shard| if own_gradients { shard * threads / shards } else { shard }).collect();
        Self { own_gradients, shards, tiles, tile_rows, threads, spread_blocks, parts, owners }
    }

    /// The part that a block of parameters is in.
    pub fn part_of(&self, block: &Place) -> Option<usize> {
        part_of(&self.parts, block)
    }

    /// How many shards a batch of `rows` uses: a short batch leaves none with less than a group.
    pub fn shards_for(&self, rows: usize) -> usize {
        self.shards.min(rows / GROUP).max(1)
    }
}

fn part_of(parts: &[Range<usize>], block: &Place) -> Option<usize> {
    parts.iter().position(|inputs| block.role == Role::Weights(0) && inputs.contains(&block.first_row))
}

/// Gives each block to the thread with the least so far. That deals out every layer evenly, whatever its share of zeros.
/// A part's blocks go to the thread that weighs it.
fn share_out(layout: &Layout, parts: &[Range<usize>], threads: usize) -> Vec<usize> {
    let mut loads = vec![0; threads];
    let owners = layout.blocks.iter().map(|block| {
        let owner = match part_of(parts, block) {
            Some(part) => part * threads.min(parts.len()) / parts.len(),
            None => (0..threads).min_by_key(|&thread| loads[thread]).unwrap_or(0),
        };
        loads[owner] += block.span().len();
        owner
    });
    owners.collect()
}

/// Asks the system for its cores only when more than one would help.
fn at_most(useful: usize, threads: usize) -> usize {
    if useful > 1 { threads::or_all(threads).min(useful) } else { 1 }
}

/// The rows of one shard: whole groups, with any odd rows in the last. The first, which starts soonest, has the most.
pub fn shard_rows(shard: usize, shards: usize, rows: usize) -> Range<usize> {
    let groups = if rows >= 2 * GROUP * shards { rows.div_ceil(GROUP) } else { rows / GROUP };
    let start = |shard: usize| if shard == shards { rows } else { (groups * shard).div_ceil(shards) * GROUP };
    start(shard)..start(shard + 1)
}
