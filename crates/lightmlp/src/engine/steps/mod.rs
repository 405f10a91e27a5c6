//! A run of training steps, shared among threads that keep in step.
//!
//! The [`cut`] says how a step is divided, and the [`plan`] deals that out to [lanes](lane). The first layers may form a
//! [`front`], which is divided by inputs. The others are the [`tail`], which is divided by rows. Lanes write no shared
//! memory but their mailboxes.

mod cut;
mod front;
mod gradient;
mod lane;
mod lesson;
mod plan;
mod tail;

pub(crate) use cut::{Cores, most_copies};
use lane::{Lane, Share};
pub use lesson::Cost;
pub(crate) use lesson::Lesson;
use lesson::{Learn, Piece};
use lightmlp_kernels::{Aligned, Lockstep, Real, Rule, Update, keep_apart, pooled};
use plan::Plan;

use crate::network::{Dataset, Network, layout::Place};

/// So little of the optimiser's memory is worth [keeping apart](keep_apart) from the next lane's.
const NEARBY: usize = 50_000;

pub(crate) struct Backpropagation<T: Real> {
    /// The most rows in a batch.
    pub rows: usize,
    pub cores: Cores,
    plan: Plan,
    lanes: Vec<Lane<T>>,
    /// Each of several lanes reads the tail from a network of its own, and has room for a small optimiser's memory.
    copies: Vec<(Network<T>, Aligned<T>)>,
    lockstep: Lockstep<T>,
}

impl<T: Real> Backpropagation<T> {
    /// Room for batches of up to `rows` rows.
    pub fn new(network: &Network<T>, rows: usize, cores: Cores) -> Self {
        let plan = Plan::new(network, rows, cores);
        pooled(|| {
            let (mut lanes, mut copies) = (Vec::new(), Vec::new());
            for lane in 0..plan.lanes {
                if plan.threads > 1 {
                    keep_apart();
                }
                if plan.lanes > 1 {
                    copies.push((
                        network.blank_from(plan.tail().start),
                        Aligned::zeros(NEARBY.min(2 * plan.owned_by(lane).len())),
                    ));
                }
                lanes.push(Lane::new(network, &plan, lane, rows));
            }
            Self { rows, cores, lanes, copies, lockstep: Lockstep::new(&plan.mailbox_lens(), plan.threads), plan }
        })
    }

    /// Takes a step for each lesson. `memory` has equally many values for each parameter.
    pub fn run<'a>(
        &mut self,
        network: &mut Network<T>,
        memory: &mut [T],
        data: &Dataset<T>,
        lessons: impl Iterator<Item = Lesson<'a, impl Learn>> + Clone + Send,
    ) {
        let Self { plan, lanes, copies, lockstep, .. } = self;
        let (plan, tail, moments) = (&*plan, plan.tail().start, memory.len() / network.values.len());
        if let [lane] = &mut lanes[..] {
            let mut lane = Some((lane, Share { network, front: Vec::new(), memory, moments }));
            return lockstep.run(|link| {
                let (lane, share) = lane.take().expect("there is one link");
                lane.learn(plan, link, share, data, lessons.clone())
            });
        }
        let ((parameters, start), (front_memory, mut memory)) =
            (network.values.split_at_mut(tail), memory.split_at_mut(moments * tail));
        let fronts = plan.deal_front(Piece { parameters, memory: front_memory, moments });
        let (start, mut shares) = (&*start, lanes.iter_mut().zip(&mut *copies).zip(fronts));
        lockstep.run(|link| {
            let ((lane, (network, nearby)), front) = shares.next().expect("there is a link for each lane");
            let memory =
                memory.split_off_mut(..moments * plan.owned_by(lane.index).len()).expect("the lanes own the tail");
            let lessons = lessons.clone();
            // Each lane makes its own copies, which so start out in its core's cache.
            async move {
                network.values.copy_from_slice(start);
                let Some(nearby) = nearby.get_mut(..memory.len()) else {
                    return lane.learn(plan, link, Share { network, front, memory, moments }, data, lessons).await;
                };
                nearby.copy_from_slice(memory);
                lane.learn(plan, link, Share { network, front, memory: nearby, moments }, data, lessons).await;
                memory.copy_from_slice(nearby);
            }
        });
        network.values[tail..].copy_from_slice(&copies[0].0.values);
    }

    /// The cost of each step of the last run.
    pub fn costs(&self) -> impl Iterator<Item = Cost> {
        Lane::total_costs(&self.lanes)
    }

    /// Returns the loss on all of `data`, and leaves its gradient in `gradient`, laid out as the parameters are.
    pub fn gradient(&mut self, network: &mut Network<T>, data: &Dataset<T>, gradient: &mut [T]) -> f64 {
        let learn = |_: &Place| Update { rule: Rule::Record, rate: 0.0, penalty: 0.0, shrink: 0.0 };
        let lesson = |rows| Lesson { rows, weight: data.total_weight(rows), dropout: None, learn };
        self.run(network, gradient, data, [data.rows()].into_iter().map(lesson));
        self.costs().map(|cost| cost.loss).sum()
    }
}
