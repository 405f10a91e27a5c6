//! A trainer as plain data, to be stored and resumed.

use lightmlp_kernels::{Aligned, Real};
use serde::{Deserialize, Serialize};

use super::{Progress, Solver, Trainer, Training, lbfgs::Pair};
use crate::network::{Network, NetworkError, error::expect};

/// Everything that training needs to go on to the same bytes as if it had never stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound = "")]
pub struct State<T: Real> {
    pub network: Network<T>,
    pub training: Training,
    pub progress: Progress,
    /// The optimiser's memory, in an order of its own.
    pub memory: Vec<T>,
    /// The best network so far, with early stopping.
    pub best: Option<Network<T>>,
}

impl<T: Real> Trainer<T> {
    pub fn state(&self) -> State<T> {
        State {
            network: self.network.clone(),
            training: self.training.clone(),
            progress: self.progress.clone(),
            memory: self.memory(),
            best: self.best.clone(),
        }
    }

    /// [`State::memory`] alone.
    pub fn memory(&self) -> Vec<T> {
        match &self.solver {
            Solver::Descent(descent) => descent.stored(&self.network.layout),
            Solver::Lbfgs(lbfgs) => {
                lbfgs.pairs.iter().flat_map(|pair| pair.step.iter().chain(&*pair.change)).copied().collect()
            }
            Solver::Marquardt(marquardt) => marquardt.memory.to_vec(),
        }
    }

    pub fn resume(state: State<T>) -> Result<Self, NetworkError> {
        let State { network, training, progress, memory, best } = state;
        let (len, kernels) = (network.values.len(), network.kernels);
        if let Some(best) = &best {
            expect("parameters in the best network", len, best.values.len())?;
        }
        let mut trainer = Self { progress, best, ..Self::new(network, training)? };
        const MEMORY: &str = "values of optimiser state";
        match &mut trainer.solver {
            Solver::Descent(descent) => {
                expect(MEMORY, descent.moments.len(), memory.len())?;
                descent.restore(&trainer.network.layout, &memory);
            }
            Solver::Marquardt(marquardt) => {
                expect(MEMORY, marquardt.memory.len(), memory.len())?;
                marquardt.memory.copy_from_slice(&memory);
            }
            Solver::Lbfgs(lbfgs) => {
                expect(MEMORY, memory.len().next_multiple_of(2 * len), memory.len())?;
                let halves = memory.chunks(2 * len).map(|pair| pair.split_at(len));
                let pair = |(step, change)| Pair::new(kernels, Aligned::from_slice(step), Aligned::from_slice(change));
                lbfgs.pairs = halves.map(pair).collect();
            }
        }
        Ok(trainer)
    }
}
