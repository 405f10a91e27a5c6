//! The gradient of a batch, in two phases that each spread over threads.
//!
//! 1. The batch's rows are cut into shards, and each shard goes forward and backward.
//! 2. Each block of parameters gets its gradient, which the optimiser uses while it is in cache.
//!
//! Between the phases, cores must exchange either the shards' activations or the shards' own gradients. [`Plan`] picks
//! the smaller. The shards depend on the shapes alone, so the number of threads changes no sum.

use std::sync::Mutex;

use lightmlp_kernels::{Aligned, Dropout, FlushSubnormals, Kernels, Real, Team, prefetch, reclaim};

use super::{
    Tile,
    plan::{Plan, shard_rows},
};
use crate::network::{
    Dataset, Network,
    layout::{Layout, Place},
};

/// So many parameters are fetched from the core that updated them while a shard gathers its rows.
const SOON: usize = 4096;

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
            plan,
        }
    }

    /// Whether other cores read the parameters.
    pub fn is_shared(&self) -> bool {
        self.plan.threads > 1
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
        let Plan { own_gradients, tile_rows, threads, spread_blocks: spread, .. } = self.plan;
        let (shards, used) = (&mut self.shards[..self.used], self.used);
        self.team.for_each(shards, move |index, Shard { tile, gradient, loss }| {
            let _flush = FlushSubnormals::start();
            if threads > 1 && index > 0 {
                prefetch(&network.values[..network.values.len().min(SOON)]);
            }
            match (threads > 1, own_gradients) {
                // The first shard's gradient stays with the caller unless phase 2 is spread.
                (true, true) if index > 0 || spread => reclaim(gradient),
                (true, false) => tile.reclaim(),
                _ => {}
            }
            let own = shard_rows(index, used, rows.len());
            for (number, rows) in rows[own.clone()].chunks(tile_rows).enumerate() {
                let dropout = dropout.map(|dropout| dropout.of((own.start + number * tile_rows) as u64));
                tile.forward(network, &data.x, rows, dropout);
                tile.loss(network, data, rows, weight.recip());
                tile.backward(network, dropout);
                *loss = tile.total_loss() + if number == 0 { 0.0 } else { *loss };
                if own_gradients {
                    for block in &network.layout.blocks {
                        tile.add_gradient(block, network.piece(block), &mut gradient[block.span()], number == 0);
                    }
                }
            }
        });
        if threads > 1 && own_gradients && !spread {
            shards[1..].iter().for_each(|shard| prefetch(&shard.gradient));
        }
        shards.iter().map(|shard| shard.loss).sum()
    }

    /// Phase 2. Calls `apply(block, its state, its parameters, its gradient)`, with one of `states` for each block.
    pub fn for_each_block<S: Send>(
        &mut self,
        layout: &Layout,
        parameters: &mut [T],
        states: &mut [S],
        apply: impl Fn(&Place, &mut S, &mut [T], &mut [T]) + Sync,
    ) {
        let (kernels, own_gradients) = (self.kernels, self.plan.own_gradients);
        let (shards, scratch) = (&self.shards[..self.used], &self.scratch);
        self.team.for_each_piece(
            states,
            &self.plan.owners,
            parameters,
            &layout.bounds,
            move |thread, index, state, parameters| {
                let (_flush, block) = (FlushSubnormals::start(), &layout.blocks[index]);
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
            },
        );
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
