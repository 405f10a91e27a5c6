//! The gradient of a batch, in two phases that each spread over threads.
//!
//! 1. The batch's rows are cut into shards, and each shard goes forward and backward.
//! 2. Each block of parameters gets its gradient, which the optimiser uses while it is in cache.
//!
//! Between the phases, cores must exchange either the shards' activations or the shards' own gradients. [`Plan`] picks
//! the smaller. Either way the sums run in an order that the number of threads does not change.

use std::{ops::Range, sync::Mutex};

use lightmlp_kernels::{Aligned, Dropout, FlushSubnormals, Kernels, Real, Team};

use super::Tile;
use crate::{
    network::{
        Dataset, Network,
        layout::{Layout, Place},
    },
    threads,
};

/// The most rows in a tile.
const TILE_ROWS: usize = 256;
/// Shards start at multiples of this, the lanes of the widest vector, so sums over vectors of rows group alike.
const GROUP: usize = 16;
/// Forward multiply-adds that are worth handing to another thread: a few microseconds, with the backward pass.
const WORK_PER_THREAD: usize = 120_000;

#[derive(Debug)]
struct Plan {
    /// Whether each shard sums a gradient of its own. If so, the number of shards depends on the shape alone.
    /// If not, a shard is one tile, and phase 2 sums over all rows in order, however they were cut.
    own_gradients: bool,
    shards: usize,
    tile_rows: usize,
    threads: usize,
    /// Whether phase 2 is worth spreading over the threads.
    spread_blocks: bool,
}

impl Plan {
    fn new(layout: &Layout, rows: usize, threads: usize) -> Self {
        let useful = rows.saturating_mul(layout.work()) / WORK_PER_THREAD;
        let gradients_per_batch = rows.saturating_mul(layout.hidden_units()) / layout.parameters;
        let own_gradients = gradients_per_batch >= 2 || rows > 4 * TILE_ROWS;
        // An update costs about as much as eight rows.
        let most_threads = useful + 8 * layout.parameters / WORK_PER_THREAD;
        let threads = if most_threads > 1 { threads::or_all(threads).min(most_threads) } else { 1 };
        let (shards, spread_blocks) = if own_gradients {
            let most = useful.min(gradients_per_batch.max(rows / (2 * TILE_ROWS))).min((rows / 64).max(2));
            let shards = 1 << most.min(rows / GROUP).clamp(1, 16).ilog2();
            (shards, shards * layout.parameters > WORK_PER_THREAD / 4)
        } else {
            let side_by_side = threads.min(useful).min(rows / GROUP).max(1);
            (rows.div_ceil(TILE_ROWS).next_multiple_of(side_by_side), true)
        };
        let tile_rows = (rows.div_ceil(GROUP).div_ceil(shards) * GROUP).max(2 * GROUP).min(TILE_ROWS).min(rows);
        Self { own_gradients, shards, tile_rows, threads, spread_blocks }
    }

    /// How many shards a batch of `rows` uses: a short batch leaves none with less than a group.
    fn shards_for(&self, rows: usize) -> usize {
        self.shards.min(rows / GROUP).max(1)
    }
}

/// The rows of one shard: whole groups, with any odd rows in the last, which has no fewer groups than the others.
fn shard_rows(shard: usize, shards: usize, rows: usize) -> Range<usize> {
    let start = |shard: usize| (rows.div_ceil(GROUP) * shard / shards * GROUP).min(rows);
    start(shard)..start(shard + 1)
}

#[repr(align(128))]
struct Shard<T: Real> {
    tile: Tile<T>,
    /// Empty unless the plan has `own_gradients`.
    gradient: Aligned<T>,
    loss: f64,
}

/// Room for one block's gradient, for one thread.
#[repr(align(128))]
struct Scratch<T>(Mutex<Aligned<T>>);

pub(crate) struct Backpropagation<T: Real> {
    /// The most rows in a batch.
    pub rows: usize,
    kernels: &'static dyn Kernels<T>,
    plan: Plan,
    shards: Vec<Shard<T>>,
    /// How many of them hold the last batch.
    used: usize,
    scratch: Vec<Scratch<T>>,
    team: Team,
    alone: Team,
}

impl<T: Real> Backpropagation<T> {
    /// Room for batches of up to `rows` rows, on at most `threads` threads (0 is all).
    pub fn new(network: &Network<T>, rows: usize, threads: usize) -> Self {
        let (layout, plan) = (&network.layout, Plan::new(&network.layout, rows, threads));
        let shard = |_| Shard {
            tile: Tile::new(network, plan.tile_rows, true),
            gradient: Aligned::zeros(if plan.own_gradients { layout.len() } else { 0 }),
            loss: 0.0,
        };
        let largest = layout.blocks.iter().map(|block| block.span().len()).max().unwrap_or(0);
        Self {
            rows,
            kernels: network.kernels,
            shards: (0..plan.shards).map(shard).collect(),
            used: 0,
            scratch: (0..plan.threads).map(|_| Scratch(Mutex::new(Aligned::zeros(largest)))).collect(),
            team: Team::new(plan.threads),
            alone: Team::new(1),
            plan,
        }
    }

    /// Phase 1. Returns the weighted mean of the loss; `weight` is the rows' total.
    pub fn propagate(
        &mut self,
        network: &Network<T>,
        data: &Dataset<T>,
        rows: &[u32],
        weight: f64,
        dropout: Option<Dropout>,
    ) -> f64 {
        self.used = self.plan.shards_for(rows.len());
        let Plan { own_gradients, tile_rows, .. } = self.plan;
        let (shards, used) = (&mut self.shards[..self.used], self.used);
        self.team.for_each(shards, move |index, Shard { tile, gradient, loss }| {
            let _flush = FlushSubnormals::start();
            let own = shard_rows(index, used, rows.len());
            for (number, rows) in rows[own.clone()].chunks(tile_rows).enumerate() {
                let dropout = dropout.map(|dropout| Dropout { first_row: own.start + number * tile_rows, ..dropout });
                tile.forward(network, &data.x, rows, dropout);
                tile.loss(network, data, rows, weight.recip());
                tile.backward(network, dropout);
                if own_gradients {
                    *loss = tile.add_loss(if number == 0 { 0.0 } else { *loss });
                    for block in &network.layout.blocks {
                        tile.add_gradient(block, network.piece(block), &mut gradient[block.span()], number == 0);
                    }
                }
            }
        });
        shards
            .iter()
            .fold(0.0, |total, shard| if own_gradients { total + shard.loss } else { shard.tile.add_loss(total) })
    }

    /// Phase 2. Calls `apply(block, its state, its parameters, its gradient)`, with one of `states` for each block.
    pub fn for_each_block<S: Send>(
        &mut self,
        layout: &Layout,
        parameters: &mut [T],
        states: &mut [S],
        apply: impl Fn(&Place, &mut S, &mut [T], &[T]) + Sync,
    ) {
        let (kernels, own_gradients) = (self.kernels, self.plan.own_gradients);
        let (shards, scratch) = (&self.shards[..self.used], &self.scratch);
        let team = if self.plan.spread_blocks { &mut self.team } else { &mut self.alone };
        team.for_each_piece(states, parameters, &layout.bounds, move |thread, index, state, parameters| {
            let (_flush, block) = (FlushSubnormals::start(), &layout.blocks[index]);
            if let (true, [only]) = (own_gradients, shards) {
                return apply(block, state, parameters, &only.gradient[block.span()]);
            }
            let mut scratch = scratch[thread].0.lock().expect("no block has panicked");
            let gradient = &mut scratch[..parameters.len()];
            for (number, shard) in shards.iter().enumerate() {
                match (own_gradients, number) {
                    (false, _) => shard.tile.add_gradient(block, parameters, gradient, number == 0),
                    (true, 0) => gradient.copy_from_slice(&shard.gradient[block.span()]),
                    (true, _) => kernels.add_scaled(gradient, 1.0, &shard.gradient[block.span()]),
                }
            }
            if !own_gradients {
                block.clear_padding(gradient);
            }
            apply(block, state, parameters, gradient);
        });
    }

    /// Both phases on all of `data`. Returns the loss, and leaves its gradient in `gradient`, laid out as parameters.
    pub fn gradient(&mut self, network: &Network<T>, data: &Dataset<T>, gradient: &mut [T]) -> f64 {
        let loss = self.propagate(network, data, data.rows(), data.total_weight(data.rows()), None);
        gradient.copy_from_slice(&network.values);
        let states = &mut vec![(); network.layout.blocks.len()];
        self.for_each_block(&network.layout, gradient, states, |_, (), piece, gradient| {
            piece.copy_from_slice(gradient)
        });
        loss
    }
}
