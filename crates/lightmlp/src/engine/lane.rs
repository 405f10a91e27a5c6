//! One thread's share of training.
//!
//! A step carries the lane's rows forward and backward. The lane then sends the other lanes its gradient for the blocks of
//! parameters that they own, updates its own blocks, and sends those. No other memory is shared, and each wait for a
//! message comes as late as it can.

use std::ops::Range;

use lightmlp_kernels::{Link, Real, prefetch};

use super::{
    Cost, Lesson, Piece, Tile,
    front::Front,
    gradient::{Scratch, Sums, add_lanes_but_last},
    lesson::Learn,
    plan::Plan,
};
use crate::network::{Dataset, Network};

#[repr(align(4096))]
pub(super) struct Lane<T: Real> {
    index: usize,
    shards: Range<usize>,
    /// The parameters of the tail that it updates.
    pub own: Range<usize>,
    front: Option<Front<T>>,
    tile: Tile<T>,
    sums: Sums<T>,
    scratch: Scratch<T>,
    /// For each step and shard: the loss of its rows, and the penalty of its blocks.
    costs: Vec<Cost>,
}

/// The parameters that a lane works on.
pub(super) struct Share<'a, T: Real> {
    /// Only its tail counts.
    pub network: &'a mut Network<T>,
    /// The lane's part of each of the front's layers.
    pub front: Vec<Piece<'a, T>>,
    /// The optimiser's memory of the lane's own part of the tail.
    pub memory: &'a mut [T],
    pub moments: usize,
}

impl<T: Real> Lane<T> {
    pub fn new(network: &Network<T>, plan: &Plan, index: usize, rows: usize) -> Self {
        Self {
            index,
            shards: plan.shards_of(index),
            own: plan.owned_by(index),
            front: (plan.front > 0).then(|| Front::new(network, plan, index, rows)),
            tile: Tile::learning(network, plan.tile_rows, plan.front),
            sums: Sums::new(network, plan.shards_of(index).len(), plan.shard_tiles),
            scratch: Scratch::new(network),
            costs: Vec::new(),
        }
    }

    pub async fn learn<'a>(
        &mut self,
        plan: &Plan,
        mut link: Link<'_, T>,
        mut share: Share<'_, T>,
        data: &Dataset<'_, T>,
        lessons: impl Iterator<Item = Lesson<'a, impl Learn>>,
    ) {
        self.costs.clear();
        let (mut loaded, mut is_behind) = (None, false);
        let mut lessons = lessons.peekable();
        while let Some(Lesson { rows: batch, weight, dropout, learn }) = lessons.next() {
            let step = self.costs.len();
            self.costs.extend(self.shards.clone().map(|_| Cost::default()));
            if weight == 0.0 {
                continue;
            }
            self.sums.clear();
            for (number, (shard, place)) in plan.tiles(self.shards.clone(), batch.len()).enumerate() {
                let (rows, cost) = (&batch[place.clone()], step + shard - self.shards.start);
                if number > 0 {
                    self.sums.add(share.network, &plan.blocks, &self.tile);
                    self.sums.enter(share.network.kernels, shard - self.shards.start);
                }
                // Full-batch training finds its rows where it left them.
                if number > 0 || !loaded.is_some_and(|loaded: &[u32]| std::ptr::eq(loaded, batch)) {
                    self.load(share.network, data, batch, rows);
                }
                loaded = (number == 0).then_some(batch);
                if is_behind {
                    self.catch_up(plan, &mut link, share.network).await;
                    is_behind = false;
                }
                let (network, tile) = (&*share.network, &mut self.tile);
                let dropout = dropout.map(|dropout| dropout.of((place.start + shard) as u64));
                if let Some(front) = &mut self.front {
                    front.forward(plan, &mut link, &share.front, &mut tile.units[plan.front], dropout).await;
                }
                tile.forward(network, dropout);
                tile.loss(network, data, rows, weight.recip());
                tile.backward(network, dropout);
                self.costs[cost].loss += tile.total_loss();
                if let Some(front) = &mut self.front {
                    let (deltas, scratch) = (tile.deltas[plan.front].view(), &mut self.scratch);
                    self.costs[cost].penalty =
                        front.backward(plan, &mut link, &mut share.front, deltas, dropout, scratch, &learn).await;
                }
            }
            if let Some(next) = lessons.peek().filter(|_| plan.lanes > 1) {
                // The caller's core has shuffled them.
                prefetch(&next.rows[plan.shard_rows(self.shards.start, next.rows.len())]);
            }
            self.update(plan, &mut link, &mut share, step, &learn).await;
            is_behind = plan.lanes > 1;
        }
        if is_behind && self.index == 0 {
            self.catch_up(plan, &mut link, share.network).await;
        }
    }

    fn load(&mut self, network: &Network<T>, data: &Dataset<T>, batch: &[u32], rows: &[u32]) {
        if let Some(front) = &mut self.front {
            front.load(network, &data.x, batch);
        }
        self.tile.load(network, &data.x, rows);
        self.tile.load_targets(network, data, rows);
    }

    /// Sends the gradient of others' blocks, learns from that of its own, and sends what they have become.
    async fn update(
        &mut self,
        plan: &Plan,
        link: &mut Link<'_, T>,
        share: &mut Share<'_, T>,
        step: usize,
        learn: &impl Learn,
    ) {
        let (is_shared, kernels) = (plan.lanes > 1, share.network.kernels);
        if is_shared {
            for lane in link.others() {
                for block in plan.blocks_of(plan.shards_of(lane)) {
                    let gradient = &mut link.mailbox(lane)[plan.in_mailbox(lane, block.span())];
                    self.sums.total(share.network, block, &self.tile, gradient);
                }
            }
            link.send();
        }
        for (shard, cost) in self.shards.clone().zip(&mut self.costs[step..]) {
            for block in plan.blocks_of(shard..shard + 1) {
                let (gradient, place) = (self.scratch.of(block), plan.in_mailbox(self.index, block.span()));
                self.sums.total(share.network, block, &self.tile, gradient);
                let mut last = None;
                if is_shared {
                    link.receive().await;
                    last = Some(add_lanes_but_last(kernels, link, (self.index, plan.lanes), place.clone(), gradient));
                }
                let parameters = &mut share.network.values[self.own.clone()];
                let mut own = Piece { parameters, memory: &mut *share.memory, moments: share.moments };
                let mail = last.map(|lane| &mut link.mailbox(lane)[place.clone()]);
                cost.penalty += own.learn(kernels, &learn(block), block.offset - self.own.start, gradient, mail);
                for lane in link.others().filter(|&lane| Some(lane) != last) {
                    link.mailbox(lane)[place.clone()].copy_from_slice(share.network.piece(block));
                }
            }
        }
        if is_shared {
            link.send();
        }
    }

    /// Takes in the parameters that the other lanes have updated.
    async fn catch_up(&self, plan: &Plan, link: &mut Link<'_, T>, network: &mut Network<T>) {
        link.receive().await;
        for lane in link.others() {
            let theirs = plan.owned_by(lane);
            network.values[theirs.clone()].copy_from_slice(&link.mailbox(lane)[plan.in_mailbox(lane, theirs)]);
        }
    }

    /// Each step's cost, summed over the shards in their order.
    pub fn total_costs(lanes: &[Self]) -> impl Iterator<Item = Cost> {
        let shards = lanes[0].shards.len();
        (0..lanes[0].costs.len()).step_by(shards).map(move |step| {
            let costs = lanes.iter().flat_map(|lane| &lane.costs[step..][..shards]);
            costs.fold(Cost::default(), |sum, cost| Cost {
                loss: sum.loss + cost.loss,
                penalty: sum.penalty + cost.penalty,
            })
        })
    }
}
