//! The gradient of a batch, in two phases that each spread over threads.
//!
//! 1. The batch's rows are cut into shards, and each shard goes forward and backward.
//! 2. Each block of parameters gets its gradient, which the optimiser uses while it is in cache.
//!
//! Between the phases, cores must exchange either the shards' activations or the shards' own gradients. [`Plan`] picks
//! the smaller. The shards depend on the shapes alone, so the number of threads changes no sum.

use lightmlp_kernels::{Aligned, Destination, Dropout, FlushSubnormals, Kernels, Real, Team, prefetch, reclaim};

use super::{
    Tile,
    front::Part,
    plan::{Plan, shard_rows},
};
use crate::network::{
    Dataset, Network,
    layout::{Layout, Place},
};

/// So many parameters are fetched from the core that updated them while a shard gathers its rows.
const SOON: usize = 4096;
/// So few values that another core has read are overwritten faster by plain stores, which need not be waited for.
const FEW: usize = 1024;

/// A shard's loss, on a cache line of its own.
#[derive(Clone)]
#[repr(align(128))]
struct Apart(f64);

pub(crate) struct Backpropagation<T: Real> {
    /// The most rows in a batch.
    pub rows: usize,
    kernels: &'static dyn Kernels<T>,
    plan: Plan,
    tiles: Vec<Tile<T>>,
    losses: Vec<Apart>,
    /// The shards' own gradients, if the plan has those, and where each starts.
    gradients: Aligned<T>,
    bounds: Vec<usize>,
    parts: Vec<Part<T>>,
    /// The rows of the last batch.
    batch: usize,
    /// Room for one block's gradient, for each thread.
    scratch: Vec<Aligned<T>>,
    team: Team,
}

impl<T: Real> Backpropagation<T> {
    /// Room for batches of up to `rows` rows, on at most `threads` threads (0 is all).
    pub fn new(network: &Network<T>, rows: usize, threads: usize) -> Self {
        let (layout, plan) = (&network.layout, Plan::new(network.architecture(), &network.layout, rows, threads));
        let own = if plan.own_gradients { layout.len() } else { 0 };
        let largest = layout.blocks.iter().map(|block| block.span().len()).max().unwrap_or(0);
        Self {
            rows,
            kernels: network.kernels,
            tiles: (0..=plan.tiles[plan.shards - 1]).map(|_| Tile::new(network, plan.tile_rows, true)).collect(),
            losses: vec![Apart(0.0); plan.shards],
            gradients: Aligned::zeros(plan.shards * own),
            bounds: (0..=plan.shards).map(|shard| shard * own).collect(),
            parts: plan.parts.iter().map(|inputs| Part::new(network, inputs.clone(), rows)).collect(),
            batch: 0,
            scratch: (0..plan.threads).map(|_| Aligned::zeros(largest)).collect(),
            team: Team::new(plan.threads),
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
        self.batch = rows.len();
        let Plan { own_gradients, tile_rows, threads, spread_blocks: spread, .. } = self.plan;
        self.team.for_each(&mut self.parts, move |_, part| {
            let _flush = FlushSubnormals::start();
            part.forward(network, &data.x, rows, threads > 1);
        });
        let used = self.plan.shards_for(rows.len());
        let (losses, bounds, parts) = (&mut self.losses[..used], &self.bounds[..=used], &self.parts[..]);
        let work = move |tile: &mut Tile<T>, index: usize, Apart(loss): &mut Apart, gradient: &mut [T]| {
            let _flush = FlushSubnormals::start();
            if threads > 1 && index > 0 {
                prefetch(&network.values[..network.values.len().min(SOON)]);
            }
            match (threads > 1, own_gradients) {
                // The first shard's gradient stays with the caller unless phase 2 is spread.
                (true, true) if (index > 0 || spread) && gradient.len() > FEW => reclaim(gradient),
                (true, false) => tile.reclaim(),
                _ => {}
            }
            let own = shard_rows(index, used, rows.len());
            for (number, rows) in rows[own.clone()].chunks(tile_rows).enumerate() {
                let dropout = dropout.map(|dropout| dropout.of((own.start + number * tile_rows) as u64));
                match parts {
                    [] => tile.forward(network, &data.x, rows, dropout),
                    parts => tile.forward_from(network, parts, own.clone(), dropout),
                }
                tile.loss(network, data, rows, weight.recip());
                tile.backward(network, dropout);
                *loss = tile.total_loss() + if number == 0 { 0.0 } else { *loss };
                if own_gradients {
                    for block in &network.layout.blocks {
                        tile.add_gradient(block, network.piece(block), &mut gradient[block.span()], number == 0);
                    }
                }
            }
        };
        self.team.for_each_piece(&mut self.tiles, losses, &self.plan.tiles[..used], &mut self.gradients, bounds, work);
        if threads > 1 && !spread {
            prefetch(&self.gradients[bounds[1]..bounds[used]]);
        }
        losses.iter().map(|loss| loss.0).sum()
    }

    /// Phase 2. Calls `apply(block, its state, its parameters, its gradient, how to write the parameters)`, with one of
    /// `states` for each block.
    pub fn for_each_block<S: Send>(
        &mut self,
        layout: &Layout,
        parameters: &mut [T],
        states: &mut [S],
        apply: impl Fn(&Place, &mut S, &mut [T], &mut [T], Destination) + Sync,
    ) {
        let (kernels, plan, parts, batch) = (self.kernels, &self.plan, &self.parts, self.batch);
        let (shards, tiles, gradients) = (plan.shards_for(batch), &self.tiles[..], &*self.gradients);
        let work = move |scratch: &mut Aligned<T>, index: usize, state: &mut S, parameters: &mut [T]| {
            let (block, gradient) = (&layout.blocks[index], &mut scratch[..parameters.len()]);
            let (_flush, part) = (FlushSubnormals::start(), plan.part_of(block));
            for number in 0..shards {
                let (tile, own) = (&tiles[plan.tiles[number]], || &gradients[number * layout.len()..][block.span()]);
                match (plan.own_gradients, part) {
                    (true, _) if number == 0 => gradient.copy_from_slice(own()),
                    (true, _) => kernels.add_scaled(gradient, 1.0, own()),
                    (false, None) => tile.add_gradient(block, parameters, gradient, number == 0),
                    (false, Some(part)) => {
                        let x = parts[part].x(shard_rows(number, shards, batch), block.ranges().0);
                        tile.add_weight_gradient(0, block, x, gradient, number == 0);
                    }
                }
            }
            if !plan.own_gradients {
                block.clear_padding(gradient);
            }
            let is_shared = plan.threads > 1 && part.is_none() && parameters.len() > FEW;
            apply(
                block,
                state,
                parameters,
                gradient,
                if is_shared { Destination::Published } else { Destination::InPlace },
            );
        };
        self.team.for_each_piece(&mut self.scratch, states, &plan.owners, parameters, &layout.bounds, work);
    }

    /// Both phases on all of `data`. Returns the loss, and leaves its gradient in `gradient`, laid out as parameters.
    pub fn gradient(&mut self, network: &Network<T>, data: &Dataset<T>, gradient: &mut [T]) -> f64 {
        let loss = self.propagate(network, data, data.rows(), data.total_weight(data.rows()), None);
        gradient.copy_from_slice(&network.values);
        let states = &mut vec![(); network.layout.blocks.len()];
        self.for_each_block(&network.layout, gradient, states, |_, (), piece, gradient, _| {
            piece.copy_from_slice(gradient)
        });
        loss
    }
}
