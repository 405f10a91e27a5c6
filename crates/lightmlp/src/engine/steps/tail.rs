//! The layers that are shared out by rows.
//!
//! Every lane has a copy of them, and finds their gradient for its rows. It sends the other lanes the gradient of the
//! blocks that they own, updates its own blocks, and sends those back.

use std::ops::Range;

use lightmlp_kernels::{Link, Real};

use super::{
    Cost, Learn, Piece, Plan, Share,
    gradient::{Scratch, Sums, add_lanes_but_last},
};
use crate::{engine::Tile, network::Network};

pub(super) struct Tail<T> {
    lane: usize,
    shards: Range<usize>,
    pub sums: Sums<T>,
    scratch: Scratch<T>,
    /// Whether other lanes have updated parameters that this one has not taken in.
    pub is_behind: bool,
}

impl<T: Real> Tail<T> {
    pub fn new(network: &Network<T>, plan: &Plan, lane: usize) -> Self {
        let shards = plan.shards_of(lane);
        let (sums, scratch) = (Sums::new(network, shards.len(), plan.shard_tiles), Scratch::new(&plan.blocks));
        Self { lane, shards, sums, scratch, is_behind: false }
    }

    /// Ends a step whose `last` tile has gone forward and backward. Each shard's penalty is added to its cost.
    pub async fn update(
        &mut self,
        plan: &Plan,
        link: &mut Link<'_, T>,
        Share { network, memory, moments, .. }: &mut Share<'_, T>,
        last: &Tile<T>,
        learn: &impl Learn,
        costs: &mut [Cost],
    ) {
        let (is_shared, kernels, own) = (plan.lanes > 1, network.kernels, plan.owned_by(self.lane));
        if is_shared {
            for lane in link.others() {
                for block in plan.blocks_of(plan.shards_of(lane)) {
                    self.sums.total(network, block, last, &mut link.mailbox(lane)[plan.in_mailbox(lane, block.span())]);
                }
            }
            link.send();
        }
        for (shard, cost) in self.shards.clone().zip(costs) {
            for block in plan.blocks_of(shard..shard + 1) {
                let (gradient, place) = (self.scratch.of(block), plan.in_mailbox(self.lane, block.span()));
                self.sums.total(network, block, last, gradient);
                let mut rest = None;
                if is_shared {
                    link.receive().await;
                    rest = Some(add_lanes_but_last(kernels, link, (self.lane, plan.lanes), place.clone(), gradient));
                }
                let mut piece = Piece { parameters: network.span_mut(own.clone()), memory, moments: *moments };
                let mail = rest.map(|lane| &mut link.mailbox(lane)[place.clone()]);
                cost.penalty += piece.learn(kernels, &learn(block), block.offset - own.start, gradient, mail);
                for lane in link.others().filter(|&lane| Some(lane) != rest) {
                    link.mailbox(lane)[place.clone()].copy_from_slice(network.piece(block));
                }
            }
        }
        if is_shared {
            link.send();
        }
        self.sums.clear();
        self.is_behind = is_shared;
    }

    /// Takes in the parameters that the other lanes have updated.
    pub async fn catch_up(&mut self, plan: &Plan, link: &mut Link<'_, T>, network: &mut Network<T>) {
        link.receive().await;
        for lane in link.others() {
            let theirs = plan.owned_by(lane);
            network.span_mut(theirs.clone()).copy_from_slice(&link.mailbox(lane)[plan.in_mailbox(lane, theirs)]);
        }
        self.is_behind = false;
    }
}
