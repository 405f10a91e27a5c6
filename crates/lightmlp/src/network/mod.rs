//! A multilayer perceptron on matrices, which does exactly what it is told.
//!
//! Layer `l` maps its input `x` (rows × inputs) to `x·Wₗ + bₗ`. Hidden layers then apply the activation. The last
//! layer's values are the logits, from which the [`Loss`] makes predictions.

mod architecture;
pub(crate) mod dataset;
pub(crate) mod error;
pub(crate) mod inputs;
pub(crate) mod layout;
mod run;
mod start;

use std::{fmt, ops::Range, sync::Arc};

pub use architecture::{Architecture, Embedding};
pub use dataset::Dataset;
pub use error::NetworkError;
pub use inputs::Sparse;
pub use layout::Role;
pub use lightmlp_kernels::{Activation, GELU_CUBIC, GELU_LINEAR, LEAK, Level, Loss, Real};
use lightmlp_kernels::{Aligned, Factor, Kernels, View};
use ndarray::{Array1, Array2, ArrayView1, ArrayView2, ArrayViewMut1, ArrayViewMut2, Axis};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
pub use start::Start;

use error::expect;
use layout::{Layout, Place};

/// An architecture and its parameters, in `f32` or `f64`.
///
/// ```
/// use lightmlp::{Activation, Architecture, Loss, Network, Start};
///
/// let architecture = Architecture::new(&[2, 6, 1], Activation::Tanh, Loss::BinaryCrossEntropy);
/// let network = Network::<f32>::new(architecture, Start::default(), 0)?;
/// assert_eq!(network.predict(ndarray::array![[0.5, -1.0]].view())?.dim(), (1, 1));
/// # Ok::<(), lightmlp::NetworkError>(())
/// ```
#[derive(Clone)]
pub struct Network<T: Real = f32> {
    architecture: Architecture,
    pub(crate) layout: Arc<Layout>,
    pub(crate) values: Aligned<T>,
    /// The place in the layout where `values` starts: 0, but in a thread's copy of the last layers.
    first: usize,
    pub(crate) kernels: &'static dyn Kernels<T>,
}

impl<T: Real> Network<T> {
    /// A network with random starting weights.
    pub fn new(architecture: Architecture, start: Start, seed: u64) -> Result<Self, NetworkError> {
        let mut network = Self::zeros(architecture)?;
        start.fill(&mut network, seed)?;
        Ok(network)
    }

    /// A network whose parameters are all zero.
    pub fn zeros(architecture: Architecture) -> Result<Self, NetworkError> {
        architecture.parameters()?;
        let layout = Arc::new(Layout::new::<T>(&architecture));
        Ok(Self {
            values: Aligned::zeros(layout.len()),
            first: 0,
            kernels: T::kernels(Level::chosen()?),
            architecture,
            layout,
        })
    }

    /// A network with these [`parameters`](Self::parameters).
    pub fn from_parameters(architecture: Architecture, parameters: &[T]) -> Result<Self, NetworkError> {
        expect("parameters", architecture.parameters()?, parameters.len())?;
        let mut network = Self::zeros(architecture)?;
        network.set_parameters(parameters)?;
        Ok(network)
    }

    /// A network with these weights (inputs × units) and biases.
    pub fn from_layers(
        activation: Activation,
        loss: Loss,
        layers: &[(Array2<T>, Array1<T>)],
    ) -> Result<Self, NetworkError> {
        let inputs = layers.first().map(|(weights, _)| weights.nrows());
        let widths: Vec<_> = inputs.into_iter().chain(layers.iter().map(|(weights, _)| weights.ncols())).collect();
        let mut network = Self::zeros(Architecture::new(&widths, activation, loss))?;
        for (layer, (weights, biases)) in layers.iter().enumerate() {
            expect("rows of weights, one for each unit before", widths[layer], weights.nrows())?;
            expect("biases", weights.ncols(), biases.len())?;
            network.weights_mut(layer).assign(weights);
            network.biases_mut(layer).assign(biases);
        }
        Ok(network)
    }

    /// The same network on another instruction set.
    pub fn on_level(self, level: Level) -> Self {
        Self { kernels: T::kernels(level), ..self }
    }

    /// A network like this one, with zeros for the parameters from this place in the buffer on, and no others.
    pub(crate) fn blank_from(&self, first: usize) -> Self {
        let (architecture, layout) = (self.architecture.clone(), self.layout.clone());
        Self { architecture, layout, values: Aligned::zeros(self.values.len() - first), first, kernels: self.kernels }
    }

    /// The same network in another precision.
    pub fn cast<U: Real>(&self) -> Network<U> {
        let parameters: Vec<_> = self.parameters().into_iter().map(|value| U::of(value.wide())).collect();
        Network::from_parameters(self.architecture.clone(), &parameters).expect("this architecture has been built")
    }

    pub fn architecture(&self) -> &Architecture {
        &self.architecture
    }

    pub fn parameter_count(&self) -> usize {
        self.layout.parameters
    }

    /// All [`tensors`](Self::tensors), one after another, each row by row.
    pub fn parameters(&self) -> Vec<T> {
        let mut parameters = Vec::with_capacity(self.parameter_count());
        self.tensors().for_each(|(_, tensor)| tensor.iter().for_each(|&value| parameters.push(value)));
        parameters
    }

    pub fn set_parameters(&mut self, mut parameters: &[T]) -> Result<(), NetworkError> {
        expect("parameters", self.parameter_count(), parameters.len())?;
        for place in &self.layout.tensors {
            let mut tensor = place.array_mut(&mut self.values);
            let values = parameters.split_off(..tensor.len()).expect("the count was checked");
            let values = ArrayView2::from_shape(tensor.dim(), values).expect("the count was checked");
            tensor.assign(&values);
        }
        Ok(())
    }

    /// The embedding's tensors, if any, then each layer's weights and biases.
    pub fn tensors(&self) -> impl Iterator<Item = (Role, ArrayView2<'_, T>)> {
        self.layout.tensors.iter().map(|place| (place.role, place.array(&self.values)))
    }

    pub fn tensor_mut(&mut self, role: Role) -> Option<ArrayViewMut2<'_, T>> {
        Some(self.layout.tensors.iter().find(|place| place.role == role)?.array_mut(&mut self.values))
    }

    /// A layer's weights, inputs × units. Like indexing, this and the next three panic if there is no such layer.
    pub fn weights(&self, layer: usize) -> ArrayView2<'_, T> {
        self.layout.weights(layer).array(&self.values)
    }

    pub fn weights_mut(&mut self, layer: usize) -> ArrayViewMut2<'_, T> {
        self.layout.weights(layer).array_mut(&mut self.values)
    }

    pub fn biases(&self, layer: usize) -> ArrayView1<'_, T> {
        self.layout.biases(layer).array(&self.values).index_axis_move(Axis(0), 0)
    }

    pub fn biases_mut(&mut self, layer: usize) -> ArrayViewMut1<'_, T> {
        self.layout.biases(layer).array_mut(&mut self.values).index_axis_move(Axis(0), 0)
    }

    /// `‖W‖`, over every parameter but the biases: what weight decay acts on.
    pub fn weight_norm(&self) -> f64 {
        let decaying = self.layout.tensors.iter().filter(|place| !matches!(place.role, Role::Biases(_)));
        decaying.map(|place| self.kernels.dot(self.piece(place), self.piece(place))).sum::<f64>().sqrt()
    }

    /// Whether no parameter is NaN or infinite.
    pub fn is_finite(&self) -> bool {
        self.values.iter().fold(true, |finite, value| finite & value.is_finite())
    }

    #[inline]
    pub(crate) fn piece(&self, place: &Place) -> &[T] {
        &self.values[place.offset - self.first..][..place.span().len()]
    }

    #[inline]
    pub(crate) fn span_mut(&mut self, span: Range<usize>) -> &mut [T] {
        &mut self.values[span.start - self.first..span.end - self.first]
    }

    #[inline]
    pub(crate) fn view(&self, place: &Place) -> View<'_, T> {
        place.view(self.piece(place))
    }

    /// A layer's weights, inputs × units.
    #[inline(always)]
    pub(crate) fn factor(&self, layer: usize) -> Factor<'_, T> {
        let place = self.layout.weights(layer);
        self.view(place).oriented(place.transposed)
    }
}

impl<T: Real> PartialEq for Network<T> {
    fn eq(&self, other: &Self) -> bool {
        self.architecture == other.architecture && self.tensors().eq(other.tensors())
    }
}

impl<T: Real> fmt::Debug for Network<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Network").field("architecture", &self.architecture).finish_non_exhaustive()
    }
}

impl<T: Real> Serialize for Network<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (&self.architecture, self.parameters()).serialize(serializer)
    }
}

impl<'de, T: Real> Deserialize<'de> for Network<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (architecture, parameters) = <(Architecture, Vec<T>)>::deserialize(deserializer)?;
        Self::from_parameters(architecture, &parameters).map_err(serde::de::Error::custom)
    }
}
