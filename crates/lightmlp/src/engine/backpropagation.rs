//! A run of training steps, shared among [lanes](super::lane).

use lightmlp_kernels::{Lockstep, Real, pooled};

use super::{
    Cost, Lesson, Piece,
    lane::{Lane, Share},
    lesson::Learn,
    plan::Plan,
};
use crate::network::{Dataset, Network, layout::Place};

pub(crate) struct Backpropagation<T: Real> {
    /// The most rows in a batch.
    pub rows: usize,
    plan: Plan,
    lanes: Vec<Lane<T>>,
    /// Each lane reads the tail from a network of its own. Without a front, the first lane's is the real one.
    copies: Vec<Network<T>>,
    lockstep: Lockstep<T>,
}

impl<T: Real> Backpropagation<T> {
    /// Room for batches of up to `rows` rows, on at most `threads` threads (0 is all).
    pub fn new(network: &Network<T>, rows: usize, threads: usize) -> Self {
        let plan = Plan::new(network, rows, threads);
        pooled(|| Self {
            rows,
            lanes: (0..plan.lanes).map(|lane| Lane::new(network, &plan, lane, rows)).collect(),
            copies: (usize::from(plan.front == 0)..plan.lanes).map(|_| network.blank()).collect(),
            lockstep: Lockstep::new(plan.lanes, plan.threads, plan.mailbox_len()),
            plan,
        })
    }

    /// Takes a step for each lesson. `memory` has equally many values for each parameter.
    pub fn run<'a>(
        &mut self,
        network: &mut Network<T>,
        memory: &mut [T],
        data: &Dataset<T>,
        lessons: impl Iterator<Item = Lesson<'a, impl Learn<T>>> + Clone + Send,
    ) {
        let Self { plan, lanes, copies, lockstep, .. } = self;
        let (plan, tail, moments) = (&*plan, plan.tail().start, memory.len() / network.values.len());
        copies.iter_mut().for_each(|copy| copy.values[tail..].copy_from_slice(&network.values[tail..]));

        let (front_memory, mut memory) = memory.split_at_mut(moments * tail);
        let (real, parameters) =
            if tail == 0 { (Some(&mut *network), &mut [][..]) } else { (None, &mut network.values[..tail]) };
        let mut fronts = plan.deal_front(Piece { parameters, memory: front_memory, moments }).into_iter();
        let mut shares = lanes.iter_mut().zip(real.into_iter().chain(&mut *copies));
        lockstep.run(|link| {
            let (lane, network) = shares.next().expect("each lane has a network");
            let memory = memory.split_off_mut(..moments * lane.own.len()).expect("the lanes own the tail");
            let share = Share { network, front: fronts.next().unwrap_or_default(), memory, moments };
            lane.learn(plan, link, share, data, lessons.clone())
        });
        if tail > 0 {
            network.values[tail..].copy_from_slice(&copies[0].values[tail..]);
        }
    }

    /// The cost of each step of the last run.
    pub fn costs(&self) -> impl Iterator<Item = Cost> {
        Lane::total_costs(&self.lanes)
    }

    /// Returns the loss on all of `data`, and leaves its gradient in `gradient`, laid out as the parameters are.
    pub fn gradient(&mut self, network: &mut Network<T>, data: &Dataset<T>, gradient: &mut [T]) -> f64 {
        let learn = |_: &Place, piece: Piece<T>, gradient: &[T]| {
            piece.memory.copy_from_slice(gradient);
            0.0
        };
        let lesson = |rows| Lesson { rows, weight: data.total_weight(rows), dropout: None, learn };
        self.run(network, gradient, data, [data.rows()].into_iter().map(lesson));
        self.costs().map(|cost| cost.loss).sum()
    }
}
