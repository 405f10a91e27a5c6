//! A trainer's engine, which is made when it is first needed, and anew when the needs change.

use lightmlp_kernels::Real;

use crate::{
    engine::{Backpropagation, Cores},
    network::Network,
};

#[derive(Default)]
pub(super) struct Workshop<T: Real> {
    engine: Option<Backpropagation<T>>,
    /// The rows of all steps that it has been asked for.
    rows: usize,
    /// Whether other networks train at the same time.
    pub is_in_company: bool,
}

impl<T: Real> Workshop<T> {
    /// An engine for so many more `steps` on batches of up to `batch` rows.
    pub fn engine(
        &mut self,
        network: &Network<T>,
        threads: usize,
        batch: usize,
        steps: usize,
    ) -> &mut Backpropagation<T> {
        self.rows = self.rows.saturating_add(batch.saturating_mul(steps));
        let cores = Cores { threads, are_shared: self.is_in_company }.worth(network, self.rows);
        self.engine.take_if(|engine| (engine.rows, engine.cores) != (batch, cores));
        self.engine.get_or_insert_with(|| Backpropagation::new(network, batch, cores))
    }
}
