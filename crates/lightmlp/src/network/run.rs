//! Running a network: predictions, the loss and its gradient.

use lightmlp_kernels::Real;
use ndarray::{Array2, ArrayView2};

use super::{Dataset, Network, NetworkError, dataset::row_major, error::expect};
use crate::engine::{Backpropagation, Cores, Sweep, Tile};

impl<T: Real> Network<T> {
    /// Rows × outputs: values, probabilities or rates, as the loss has it. A large input uses all cores.
    pub fn predict(&self, x: ArrayView2<T>) -> Result<Array2<T>, NetworkError> {
        self.predict_on(x, 0)
    }

    /// [`predict`](Self::predict) on at most this many threads; 0 is all.
    pub fn predict_on(&self, x: ArrayView2<T>, threads: usize) -> Result<Array2<T>, NetworkError> {
        self.map_rows(x, threads, self.architecture.outputs, |tile, out| {
            tile.link(self);
            tile.copy_outputs(out);
        })
    }

    /// [`predict_on`](Self::predict_on) for the rows that `data` has in use. Its targets play no part.
    pub fn predict_rows(&self, data: &Dataset<T>, threads: usize) -> Result<Array2<T>, NetworkError> {
        data.check_inputs(&self.architecture)?;
        let mut out = Array2::zeros((data.rows().len(), self.architecture.outputs));
        let values = out.as_slice_mut().expect("a new array is row-major");
        Sweep::new(self, data.rows().len(), threads).predict(self, data, values);
        Ok(out)
    }

    /// Rows × outputs: the last layer's values, before any sigmoid, softmax or exponential.
    pub fn logits(&self, x: ArrayView2<T>) -> Result<Array2<T>, NetworkError> {
        self.logits_on(x, 0)
    }

    /// [`logits`](Self::logits) on at most this many threads; 0 is all.
    pub fn logits_on(&self, x: ArrayView2<T>, threads: usize) -> Result<Array2<T>, NetworkError> {
        self.map_rows(x, threads, self.architecture.outputs, |tile, out| tile.copy_outputs(out))
    }

    /// Each layer's input, rows × width: first the (embedded) inputs, then each hidden layer's activations.
    pub fn activations(&self, x: ArrayView2<T>) -> Result<Vec<Array2<T>>, NetworkError> {
        let widths = &self.layout.widths[..self.architecture.depth()];
        let joined = self.map_rows(x, 0, widths.iter().sum(), |tile, out| tile.copy_units(out))?;
        let mut rest = joined.view();
        let layers = widths.iter().map(|&width| {
            let layer;
            (layer, rest) = rest.split_at(ndarray::Axis(1), width);
            layer.as_standard_layout().into_owned()
        });
        Ok(layers.collect())
    }

    /// The weighted mean of the loss over the rows.
    pub fn loss(&self, data: &Dataset<T>) -> Result<f64, NetworkError> {
        data.check(&self.architecture)?;
        Ok(Sweep::new(self, data.rows().len(), 0).loss(self, data))
    }

    /// The [`loss`](Self::loss), and its gradient in the shape of a network.
    pub fn gradient(&self, data: &Dataset<T>) -> Result<(f64, Self), NetworkError> {
        data.check(&self.architecture)?;
        let rows = data.rows().len();
        let (mut gradient, mut engine) =
            (self.blank_from(0), Backpropagation::new(self, rows, Cores::default().worth(self, rows)));
        let loss = engine.gradient(&mut self.clone(), data, &mut gradient.values);
        Ok((loss, gradient))
    }

    fn map_rows(
        &self,
        x: ArrayView2<T>,
        threads: usize,
        width: usize,
        read: impl Fn(&mut Tile<T>, &mut [T]) + Sync,
    ) -> Result<Array2<T>, NetworkError> {
        expect("input columns", self.architecture.inputs, x.ncols())?;
        let mut out = Array2::zeros((x.nrows(), width));
        let values = out.as_slice_mut().expect("a new array is row-major");
        Sweep::new(self, x.nrows(), threads).map(self, &row_major(x), values, width, read);
        Ok(out)
    }
}
