//! The forward and backward pass through an [`Embedding`].

use lightmlp_kernels::{Kernels, Matrix, Real};

use crate::network::{Embedding, Network, Role, inputs::Inputs, layout::Place};

/// Where a category's code is read, and where its columns start.
struct Category {
    input: usize,
    output: usize,
    levels: usize,
    one_hot: bool,
}

impl Category {
    fn level<T: Real>(&self, row: &[T]) -> Option<usize> {
        let code = row[self.input].wide();
        (code >= 0.0 && code < self.levels as f64).then_some(code as u32 as usize)
    }
}

pub(super) struct Embedder<T> {
    numbers: usize,
    flags: usize,
    mixed: usize,
    scaled: bool,
    categories: Vec<Category>,
    /// Rows × the input's columns.
    input: Matrix<T>,
    /// The embedded rows before their scales, and the loss's gradient there. Empty if there are no scales.
    unscaled: Matrix<T>,
    unscaled_deltas: Matrix<T>,
}

impl<T: Real> Embedder<T> {
    pub fn new(embedding: &Embedding, rows: usize, learning: bool) -> Self {
        let (mut categories, mut output) = (Vec::new(), embedding.first_category());
        for (index, &levels) in embedding.levels.iter().enumerate() {
            let input = embedding.numbers + embedding.flags + index;
            categories.push(Category { input, output, levels, one_hot: !embedding.has_vectors(levels) });
            output += embedding.category_width(levels);
        }
        let scratch = |needed: bool| Matrix::zeros(if needed { rows + 1 } else { 0 }, output);
        Self {
            numbers: embedding.numbers,
            flags: embedding.flags,
            mixed: embedding.mixed,
            scaled: embedding.scaled,
            categories,
            input: Matrix::zeros(rows, embedding.inputs()),
            unscaled: scratch(embedding.scaled),
            unscaled_deltas: scratch(embedding.scaled && learning),
        }
    }

    pub fn load(&mut self, network: &Network<T>, x: &Inputs<T>, rows: &[u32]) {
        self.input.set_rows(rows.len());
        if self.scaled {
            self.unscaled.set_rows(rows.len());
        }
        x.gather(network, rows, 0, &mut self.input);
    }

    pub fn forward(&mut self, network: &Network<T>, out: &mut Matrix<T>) {
        let (kernels, tensors, (rows, _)) = (network.kernels, network.layout.embedding(), self.input.view().shape());
        let embedded = if self.scaled { &mut self.unscaled } else { &mut *out };

        // The waves' kernel copies the numbers too.
        let waves = tensors.first().filter(|tensor| tensor.role == Role::Waves);
        let (from, to) = waves.map_or((0, 0), |_| (self.numbers, self.numbers * (1 + self.mixed)));
        if let Some(waves) = waves {
            kernels.embed(network.view(waves), self.mixed, self.input.view(), embedded.view_mut());
        }
        let copied = self.numbers + self.flags - from;
        for row in 0..rows {
            let (input, embedded) = (self.input.row(row), embedded.row_mut(row));
            embedded[to..to + copied].copy_from_slice(&input[from..from + copied]);
            embedded[to + copied..].fill(T::zero());
            for category in self.categories.iter().filter(|category| category.one_hot) {
                if let Some(level) = category.level(input) {
                    embedded[category.output + level] = T::one();
                }
            }
        }
        for tensor in tensors {
            let Role::Vectors(category) = tensor.role else { continue };
            let (category, vectors) = (&self.categories[category], network.view(tensor));
            for row in 0..rows {
                if let Some(level) = category.level(self.input.row(row)) {
                    let vector = &vectors.row(level)[..tensor.columns];
                    embedded.row_mut(row)[category.output..][..tensor.columns].copy_from_slice(vector);
                }
            }
        }
        if let Some(scales) = scales(network) {
            kernels.scale_columns(self.unscaled.view(), scales, out.view_mut());
        }
    }

    pub fn backward(&mut self, network: &Network<T>, deltas: &Matrix<T>) {
        if let Some(scales) = scales(network) {
            self.unscaled_deltas.set_rows(deltas.view().shape().0);
            network.kernels.scale_columns(deltas.view(), scales, self.unscaled_deltas.view_mut());
        }
    }

    pub fn add_gradient(
        &self,
        kernels: &dyn Kernels<T>,
        block: &Place,
        parameters: &[T],
        deltas: &Matrix<T>,
        gradient: &mut [T],
    ) {
        let inner = if self.scaled { &self.unscaled_deltas } else { deltas };
        match block.role {
            Role::Waves => {
                let (waves, gradient) = (block.view(parameters), block.view_mut(gradient));
                kernels.add_embedding_gradient(waves, self.mixed, self.input.view(), inner.view(), gradient);
            }
            Role::Vectors(category) => {
                let category = &self.categories[category];
                for row in 0..inner.view().shape().0 {
                    if let Some(level) = category.level(self.input.row(row)) {
                        let sums = &mut gradient[level * block.stride..][..block.columns];
                        sums.iter_mut().zip(&inner.row(row)[category.output..]).for_each(|(sum, &delta)| *sum += delta);
                    }
                }
            }
            _ => kernels.add_products(deltas.view(), self.unscaled.view(), gradient),
        }
    }
}

fn scales<T: Real>(network: &Network<T>) -> Option<&[T]> {
    network.layout.embedding().last().filter(|tensor| tensor.role == Role::Scales).map(|tensor| network.piece(tensor))
}
