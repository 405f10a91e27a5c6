//! Where each tensor lies in a network's flat buffer.
//!
//! Rows are padded with zeros to whole cache lines, as the kernels read them. The padding's gradient is zero, so
//! optimisers can treat the buffer as one vector.

use std::ops::Range;

use lightmlp_kernels::{Real, View, ViewMut};
use ndarray::{ArrayView2, ArrayViewMut2, ShapeBuilder};

use super::Architecture;

/// What a tensor of parameters is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A column per number, and for each wave the rows: frequency, phase, and one mixing weight per output.
    Waves,
    /// Levels × vector length, for the category with this index.
    Vectors(usize),
    /// One row, with a scale for each of the embedding's outputs.
    Scales,
    /// Inputs × units, for this layer.
    Weights(usize),
    /// One row, for this layer.
    Biases(usize),
}

impl std::fmt::Display for Role {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Waves => write!(f, "embedding.waves"),
            Self::Vectors(category) => write!(f, "embedding.vectors.{category}"),
            Self::Scales => write!(f, "embedding.scales"),
            Self::Weights(layer) => write!(f, "layer.{layer}.weights"),
            Self::Biases(layer) => write!(f, "layer.{layer}.biases"),
        }
    }
}

/// A tensor's place, or that of some of its rows.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub role: Role,
    pub offset: usize,
    /// The tensor's row at which this place starts.
    pub first_row: usize,
    pub rows: usize,
    pub columns: usize,
    pub stride: usize,
    /// The output layer's weights are kept as units × inputs: it has few units, and rows should be long.
    pub transposed: bool,
}

impl Place {
    #[inline]
    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset + self.rows * self.stride
    }

    /// The rows and the columns that it holds of the tensor in its plain shape.
    #[inline]
    pub fn ranges(&self) -> (Range<usize>, Range<usize>) {
        let (rows, columns) = (self.first_row..self.first_row + self.rows, 0..self.columns);
        if self.transposed { (columns, rows) } else { (rows, columns) }
    }

    /// The matrix in `piece`, a slice as long as the span.
    #[inline]
    pub fn view<'a, T: Real>(&self, piece: &'a [T]) -> View<'a, T> {
        View::new(piece, self.rows, self.columns, self.stride)
    }

    #[inline]
    pub fn view_mut<'a, T: Real>(&self, piece: &'a mut [T]) -> ViewMut<'a, T> {
        ViewMut::new(piece, self.rows, self.columns, self.stride)
    }

    /// Some of its rows.
    pub fn part(&self, rows: Range<usize>) -> Self {
        let (offset, first_row) = (self.offset + rows.start * self.stride, self.first_row + rows.start);
        Self { offset, first_row, rows: rows.len(), ..*self }
    }

    /// Weights in parts small enough for their gradient to stay in cache. Any other tensor stays whole.
    pub fn blocks(self) -> impl Iterator<Item = Self> {
        let height = if matches!(self.role, Role::Weights(_)) { BLOCK_ROWS } else { self.rows };
        (0..self.rows).step_by(height).map(move |first| self.part(first..self.rows.min(first + height)))
    }

    /// The tensor in its plain shape, within the whole buffer.
    pub fn array<'a, T>(&self, buffer: &'a [T]) -> ArrayView2<'a, T> {
        let stored = ArrayView2::from_shape((self.rows, self.columns).strides((self.stride, 1)), &buffer[self.span()]);
        let stored = stored.expect("the span holds every row");
        if self.transposed { stored.reversed_axes() } else { stored }
    }

    pub fn array_mut<'a, T>(&self, buffer: &'a mut [T]) -> ArrayViewMut2<'a, T> {
        let shape = (self.rows, self.columns).strides((self.stride, 1));
        let stored = ArrayViewMut2::from_shape(shape, &mut buffer[self.span()]).expect("the span holds every row");
        if self.transposed { stored.reversed_axes() } else { stored }
    }
}

#[derive(Debug)]
pub(crate) struct Layout {
    /// The embedding's tensors, then each layer's weights and biases.
    pub tensors: Vec<Place>,
    /// See [`Architecture::widths`].
    pub widths: Vec<usize>,
    /// The number of parameters, without padding.
    pub parameters: usize,
    first_layer: usize,
}

/// Rows of weights in a block. It is the width of the product's masks, and fixes the order of a stored optimiser.
const BLOCK_ROWS: usize = 64;

impl Layout {
    pub fn new<T: Real>(architecture: &Architecture) -> Self {
        let widths = architecture.widths();
        let mut shapes = Vec::new();
        if let Some(embedding) = &architecture.embedding {
            shapes.push((Role::Waves, embedding.waves * (2 + embedding.mixed), embedding.numbers));
            let learned = embedding.levels.iter().enumerate().filter(|&(_, &levels)| embedding.has_vectors(levels));
            shapes.extend(learned.map(|(category, &levels)| (Role::Vectors(category), levels, embedding.vector)));
            shapes.push((Role::Scales, embedding.scaled.into(), widths[0]));
            shapes.retain(|&(_, rows, columns)| rows * columns > 0);
        }
        let first_layer = shapes.len();
        for (layer, pair) in widths.windows(2).enumerate() {
            shapes.extend([(Role::Weights(layer), pair[0], pair[1]), (Role::Biases(layer), 1, pair[1])]);
        }

        let (mut tensors, mut offset) = (Vec::new(), 0);
        for &(role, rows, columns) in &shapes {
            let transposed = role == Role::Weights(architecture.hidden.len());
            let (rows, columns) = if transposed { (columns, rows) } else { (rows, columns) };
            // The product reads strips of about eight lines. An odd stride spreads those over all sets of the cache.
            let lines = columns.div_ceil(T::LINE);
            let stride = T::LINE * if lines > 10 { lines | 1 } else { lines };
            let tensor = Place { role, offset, first_row: 0, rows, columns, stride, transposed };
            tensors.push(tensor);
            offset = tensor.span().end;
        }
        let parameters = shapes.iter().map(|(_, rows, columns)| rows * columns).sum();
        Self { tensors, widths, parameters, first_layer }
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.tensors[self.tensors.len() - 1].span().end
    }

    #[inline]
    pub fn weights(&self, layer: usize) -> &Place {
        &self.tensors[self.first_layer + 2 * layer]
    }

    #[inline]
    pub fn biases(&self, layer: usize) -> &Place {
        &self.tensors[self.first_layer + 2 * layer + 1]
    }

    /// The embedding's tensors.
    #[inline]
    pub fn embedding(&self) -> &[Place] {
        &self.tensors[..self.first_layer]
    }

    /// Roughly the multiply-adds that one row costs on the way forward. An activation counts as several.
    pub fn work(&self) -> usize {
        self.widths.windows(2).map(|pair| (pair[0] + 8) * pair[1]).sum::<usize>() + 64
    }
}
