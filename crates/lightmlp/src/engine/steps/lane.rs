//! A lane: a share of each step, which one thread does at a time.

use std::ops::Range;

use lightmlp_kernels::{Link, Real, prefetch};

use super::{Cost, Learn, Lesson, Piece, Plan, front::Front, tail::Tail};
use crate::{
    engine::Tile,
    network::{Dataset, Network},
};

#[repr(align(4096))]
pub(super) struct Lane<T: Real> {
    pub index: usize,
    shards: Range<usize>,
    front: Option<Front<T>>,
    tile: Tile<T>,
    tail: Tail<T>,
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
            front: (plan.front > 0).then(|| Front::new(network, plan, index, rows)),
            tile: Tile::learning(network, plan.tile_rows, plan.front),
            tail: Tail::new(network, plan, index),
            costs: Vec::new(),
        }
    }

    /// Takes a step for each lesson. Each wait for another lane comes as late as it can.
    pub async fn learn<'a>(
        &mut self,
        plan: &Plan,
        mut link: Link<'_, T>,
        mut share: Share<'_, T>,
        data: &Dataset<'_, T>,
        lessons: impl Iterator<Item = Lesson<'a, impl Learn>>,
    ) {
        self.costs.clear();
        let (mut lessons, mut loaded) = (lessons.peekable(), None);
        while let Some(Lesson { rows: batch, weight, dropout, learn }) = lessons.next() {
            let step = self.costs.len();
            self.costs.extend(self.shards.clone().map(|_| Cost::default()));
            if weight == 0.0 {
                continue;
            }
            for (number, (shard, place)) in plan.tiles(self.shards.clone(), batch.len()).enumerate() {
                let (rows, dropout) =
                    (&batch[place.clone()], dropout.map(|mask| mask.of((place.start + shard) as u64)));
                let shard = shard - self.shards.start;
                if number > 0 {
                    self.tail.sums.add(share.network, &plan.blocks, &self.tile, shard);
                }
                // Full-batch training finds its rows where it left them.
                if number > 0 || !loaded.is_some_and(|loaded: &[u32]| std::ptr::eq(loaded, batch)) {
                    self.load(share.network, data, batch, rows);
                }
                loaded = (number == 0).then_some(batch);
                if self.tail.is_behind {
                    self.tail.catch_up(plan, &mut link, share.network).await;
                }

                let (network, tile, cost) = (&*share.network, &mut self.tile, &mut self.costs[step + shard]);
                if let Some(front) = &mut self.front {
                    front.forward(plan, &mut link, &share.front, &mut tile.units[plan.front], dropout).await;
                }
                tile.forward(network, dropout);
                tile.loss(network, data, rows, weight.recip());
                tile.backward(network, dropout);
                cost.loss += tile.total_loss();
                if let Some(front) = &mut self.front {
                    let deltas = tile.deltas[plan.front].view();
                    cost.penalty = front.backward(plan, &mut link, &mut share.front, deltas, dropout, &learn).await;
                }
            }
            if let Some(next) = lessons.peek().filter(|_| plan.lanes > 1) {
                // The caller's core has shuffled them.
                prefetch(&next.rows[plan.shard_rows(self.shards.start, next.rows.len())]);
            }
            self.tail.update(plan, &mut link, &mut share, &self.tile, &learn, &mut self.costs[step..]).await;
        }
        if self.tail.is_behind {
            self.tail.catch_up(plan, &mut link, share.network).await;
        }
    }

    fn load(&mut self, network: &Network<T>, data: &Dataset<T>, batch: &[u32], rows: &[u32]) {
        if let Some(front) = &mut self.front {
            front.load(network, &data.x, batch);
        }
        self.tile.load(network, &data.x, rows);
        self.tile.load_targets(network, data, rows);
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
