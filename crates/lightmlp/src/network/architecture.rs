//! The shape of a network.

use lightmlp_kernels::{Activation, Loss, MOST_WAVES};
use serde::{Deserialize, Serialize};

use super::error::{NetworkError, expect, require};

/// Layer widths, the hidden units' activation, and the loss, which also fixes the output's activation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    /// Columns of the input matrix.
    pub inputs: usize,
    pub hidden: Vec<usize>,
    pub outputs: usize,
    pub activation: Activation,
    pub loss: Loss,
    pub embedding: Option<Embedding>,
}

/// A stage before the first layer, for an input whose columns are `[numbers | flags | a code per category]`.
///
/// A row becomes `[numbers | each of their mixed waves | flags | each category's one-hot columns or vector]`, times a
/// learned scale per column. A code that is no level, such as −1, gives zeros.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Embedding {
    pub numbers: usize,
    pub flags: usize,
    /// How many levels each category has.
    pub levels: Vec<usize>,
    /// Learned waves `cos(2π·f·z + φ)` for each number `z`; 0 for none.
    pub waves: usize,
    /// How many columns each number's waves are mixed into, linearly.
    pub mixed: usize,
    /// The deviation of the frequencies `f` at the start.
    pub frequency: f64,
    /// A category with more levels than this gets a learned vector per level in place of one-hot columns.
    pub most_one_hot: usize,
    /// The length of those vectors.
    pub vector: usize,
    /// Whether there are learned scales.
    pub scaled: bool,
}

impl Embedding {
    /// Turns codes into one-hot columns, and learns nothing.
    pub fn one_hot(numbers: usize, flags: usize, levels: Vec<usize>) -> Self {
        let most_one_hot = levels.iter().copied().max().unwrap_or(0);
        Self { numbers, flags, levels, waves: 0, mixed: 0, frequency: 0.0, most_one_hot, vector: 0, scaled: false }
    }

    /// Columns that it takes.
    pub fn inputs(&self) -> usize {
        self.numbers.saturating_add(self.flags).saturating_add(self.levels.len())
    }

    /// Columns that it gives to the first layer.
    pub fn outputs(&self) -> usize {
        let categories = self.levels.iter().map(|&levels| self.category_width(levels));
        categories.fold(self.first_category(), usize::saturating_add)
    }

    /// Whether a category with this many levels has learned vectors.
    pub fn has_vectors(&self, levels: usize) -> bool {
        levels > self.most_one_hot
    }

    pub(crate) fn category_width(&self, levels: usize) -> usize {
        if self.has_vectors(levels) { self.vector } else { levels }
    }

    pub(crate) fn first_category(&self) -> usize {
        self.numbers.saturating_mul(self.mixed.saturating_add(1)).saturating_add(self.flags)
    }

    fn parameters(&self) -> f64 {
        let vectors: f64 = self.levels.iter().filter(|&&levels| self.has_vectors(levels)).map(|&n| n as f64).sum();
        let waves = self.numbers as f64 * self.waves as f64 * (2.0 + self.mixed as f64);
        waves + vectors * self.vector as f64 + if self.scaled { self.outputs() as f64 } else { 0.0 }
    }

    fn check(&self) -> Result<(), NetworkError> {
        require(self.waves <= MOST_WAVES, "the number of waves", "at most 32", self.waves)?;
        let mixed = self.mixed <= MOST_WAVES && (self.mixed == 0) == (self.waves == 0);
        require(mixed, "the number of mixed waves", "from 1 to 32, or 0 without waves", self.mixed)?;
        require(self.frequency.is_finite(), "the frequency", "finite", self.frequency)?;
        let vectors = self.vector > 0 || !self.levels.iter().any(|&levels| self.has_vectors(levels));
        require(vectors, "the length of a level's vector", "at least 1", self.vector)
    }
}

impl Architecture {
    /// The most parameters in one network: 1 GB in `f32`, and three times that with Adam's state.
    pub const MOST_PARAMETERS: usize = 250_000_000;
    /// The most hidden layers.
    pub const MOST_LAYERS: usize = 1000;
    /// The most units in a layer.
    pub const MOST_UNITS: usize = 1 << 22;

    /// `widths` runs from the inputs through the hidden layers to the outputs.
    pub fn new(widths: &[usize], activation: Activation, loss: Loss) -> Self {
        let (inputs, hidden, outputs) = match widths {
            [inputs, hidden @ .., outputs] => (*inputs, hidden.to_vec(), *outputs),
            // `check` refuses the missing width.
            _ => (widths.first().copied().unwrap_or(0), Vec::new(), 0),
        };
        Self { inputs, hidden, outputs, activation, loss, embedding: None }
    }

    /// Puts an embedding before the first layer, and takes the number of inputs from it.
    pub fn embedded(self, embedding: Embedding) -> Self {
        Self { inputs: embedding.inputs(), embedding: Some(embedding), ..self }
    }

    /// Layers with weights: the hidden ones and the output.
    pub fn depth(&self) -> usize {
        self.hidden.len() + 1
    }

    /// The first layer's inputs (after any embedding), each hidden width, and the outputs.
    pub fn widths(&self) -> Vec<usize> {
        let first = self.embedding.as_ref().map_or(self.inputs, Embedding::outputs);
        [&[first], &self.hidden[..], &[self.outputs]].concat()
    }

    /// Columns of the target matrix.
    pub fn targets(&self) -> usize {
        if self.loss == Loss::SoftmaxCrossEntropy { 1 } else { self.outputs }
    }

    /// Checks the shape without allocating for it, and returns the number of parameters.
    pub fn parameters(&self) -> Result<usize, NetworkError> {
        require(
            self.hidden.len() <= Self::MOST_LAYERS,
            "the number of hidden layers",
            "at most 1,000",
            self.hidden.len(),
        )?;
        if let Loss::Huber { delta } = self.loss {
            require(delta > 0.0 && delta.is_finite(), "Huber's delta", "positive", delta)?;
        }
        if let Some(embedding) = &self.embedding {
            embedding.check()?;
            expect("inputs, as the embedding has", embedding.inputs(), self.inputs)?;
        }
        let widths = self.widths();
        let layers: f64 = widths.windows(2).map(|pair| (pair[0] as f64 + 1.0) * pair[1] as f64).sum();
        let (parameters, limit) =
            (layers + self.embedding.as_ref().map_or(0.0, Embedding::parameters), Self::MOST_PARAMETERS as f64);
        if parameters > limit {
            return Err(NetworkError::TooLarge { parameters, limit });
        }
        for width in widths {
            require((1..=Self::MOST_UNITS).contains(&width), "a layer's width", "from 1 to 4,194,304", width)?;
        }
        Ok(parameters as usize)
    }
}
