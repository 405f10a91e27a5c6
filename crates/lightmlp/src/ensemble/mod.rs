//! Networks that train side by side on splits of one matrix, and whose logits are blended.
//!
//! ```text
//! Problem + Splits + Options ──recipe──▶ Plans ──▶ Members (training) ──▶ Ensemble + HeldOut predictions
//! ```

mod blend;
mod error;
mod held_out;
mod linear;
mod logits;
mod member;
mod members;
mod options;
mod plan;
mod problem;
mod queue;
mod recipe;
mod splits;
mod update;
mod whitening;

use std::collections::BTreeMap;

use ndarray::{Array2, ArrayView2, CowArray, Ix2};
use serde::{Deserialize, Serialize};

pub use error::EnsembleError;
pub use held_out::HeldOut;
pub use linear::{linear_baseline, straight_line};
pub use member::{Curve, Member};
pub use members::{MemberState, Members};
pub use options::{BatchSize, Effort, LossKind, OptimizerKind, Options, Recipe};
pub use plan::Plan;
pub use problem::{Goal, Problem};
pub use queue::Progress;
pub use recipe::{FOLDS, MANY_ROWS};
pub use splits::{Rows, Split};

use crate::encoder::Layout;
use crate::{Loss, Network};

type Result<T> = std::result::Result<T, EnsembleError>;

/// Weights by name, such as `member.0.layer.1.weights`.
pub type Tensors<'a> = BTreeMap<String, CowArray<'a, f32, Ix2>>;

/// Fitted networks. Its serde form leaves out their weights, which are stored as [`tensors`](Self::tensors).
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ensemble {
    goal: Goal,
    members: Vec<Member>,
    #[serde(skip)]
    networks: Vec<Network>,
}

impl Ensemble {
    /// How each network was trained.
    pub fn members(&self) -> &[Member] {
        &self.members
    }

    /// One per member.
    pub fn networks(&self) -> &[Network] {
        &self.networks
    }

    /// The loss that all the networks were trained on, which says how logits become predictions.
    pub fn loss(&self) -> Loss {
        self.members[0].plan.architecture.loss
    }

    /// Rows × classes of probabilities, or rows × targets, on this thread: the [loss](Self::loss)'s link of the sum of each
    /// network's logits times its member's weight.
    pub fn predict(&self, x: ArrayView2<f32>) -> Result<Array2<f64>> {
        let weights = self.members.iter().map(|member| member.weight);
        logits::link(self.goal, self.loss(), logits::weighted_sum(self.goal, weights.zip(&self.networks), x)?.view())
    }

    pub fn tensors(&self) -> Tensors<'_> {
        let named = self.networks.iter().enumerate().flat_map(|(member, network)| {
            network.tensors().map(move |(role, tensor)| (tensor_name(member, role), tensor.into()))
        });
        named.collect()
    }

    /// Gives a deserialised ensemble its weights, and checks it against the matrices and outputs that it must serve.
    pub(crate) fn restore(&mut self, mut tensors: Tensors, layout: &Layout, goal: Goal) -> Result<()> {
        let require =
            |fine: bool, problem: &str| fine.then_some(()).ok_or_else(|| EnsembleError::Unsound(problem.into()));
        require(self.goal == goal, "the networks' outputs do not suit the target")?;
        require((1..=Options::MOST_MEMBERS).contains(&self.members.len()), "the number of members is out of range")?;
        // Counted first, so that a file cannot ask for more memory than its own size justifies.
        let wanted: usize = self
            .members
            .iter()
            .map(|member| member.plan.architecture.parameters())
            .sum::<std::result::Result<_, _>>()?;
        require(
            wanted == tensors.values().map(|tensor| tensor.len()).sum::<usize>(),
            "the weights do not match the architecture",
        )?;

        self.networks.clear();
        for (index, Member { plan: Plan { architecture, .. }, weight, .. }) in self.members.iter().enumerate() {
            let levels = architecture.embedding.as_ref().map_or(&[][..], |embedding| &embedding.levels);
            require(
                architecture.inputs == layout.width() && levels == layout.levels,
                "a network's inputs do not suit the columns",
            )?;
            require(goal.is_served_by(architecture), "a network's outputs do not suit the target")?;
            require(architecture.loss == self.loss(), "the networks differ in their loss")?;
            require(weight.is_finite() && *weight >= 0.0, "a member's weight is negative, or not finite")?;
            let mut network = Network::zeros(architecture.clone())?;
            for role in network.tensors().map(|(role, _)| role).collect::<Vec<_>>() {
                let name = tensor_name(index, role);
                match (network.tensor_mut(role), tensors.remove(&name)) {
                    (Some(mut place), Some(tensor)) if place.dim() == tensor.dim() => place.assign(&tensor),
                    _ => require(false, &format!("the tensor {name} is missing, or has the wrong shape"))?,
                }
            }
            require(network.is_finite(), "a weight is not a finite number")?;
            self.networks.push(network);
        }
        Ok(())
    }
}

fn tensor_name(member: usize, role: crate::network::Role) -> String {
    format!("member.{member}.{role}")
}
