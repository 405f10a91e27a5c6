//! Tensors in a graph, on which arithmetic adds nodes.

use std::ops::{Add, Div, Mul, Sub};

use lightmlp::ndarray::{Array1, arr0};

use super::graph::Graph;
use super::proto::{Attribute, DataType};

#[derive(Clone, Copy)]
pub struct Value<'g> {
    pub graph: &'g Graph,
    pub id: usize,
    pub kind: DataType,
}

impl<'g> Value<'g> {
    /// An operator on this value and `others`, whose result has this value's type.
    pub fn op(self, operator: &str, others: &[Self], attributes: Vec<Attribute>) -> Self {
        self.graph.node(operator, &[&[self], others].concat(), attributes, self.kind)
    }

    /// An operator with one input and no attributes, such as `Cos`.
    pub fn map(self, operator: &str) -> Self {
        self.op(operator, &[], Vec::new())
    }

    pub fn cast(self, kind: DataType) -> Self {
        self.graph.node("Cast", &[self], vec![Attribute::int("to", kind as i64)], kind)
    }

    /// Matrices side by side, or `None` for none.
    pub fn beside(matrices: impl IntoIterator<Item = Self>) -> Option<Self> {
        let matrices = Vec::from_iter(matrices);
        let (&first, rest) = matrices.split_first()?;
        Some(if rest.is_empty() { first } else { first.op("Concat", rest, vec![Attribute::int("axis", 1)]) })
    }

    pub fn columns(self, indices: impl IntoIterator<Item = usize>) -> Self {
        self.op("Gather", &[self.integers(indices)], vec![Attribute::int("axis", 1)])
    }

    /// This table's row for each of `indices`.
    pub fn rows(self, indices: Self) -> Self {
        self.op("Gather", &[indices], Vec::new())
    }

    /// A length of 0 is kept as it is, and one of -1 follows from the others.
    pub fn reshape(self, shape: &[i64]) -> Self {
        self.op("Reshape", &[self.graph.constant(&Array1::from(shape.to_vec()))], Vec::new())
    }

    /// Adds up along the second axis, which goes away.
    pub fn sum(self) -> Self {
        self.op("ReduceSum", &[self.integers([1])], vec![Attribute::int("keepdims", 0)])
    }

    /// `self·weights + start`
    pub fn times(self, weights: Self, start: Self) -> Self {
        self.op("Gemm", &[weights, start], Vec::new())
    }

    pub fn floor(self) -> Self {
        self.map("Floor")
    }

    /// Never negative, unlike `Mod` on floats.
    pub fn modulo(self, divisor: f64) -> Self {
        self - (self / divisor).floor() * divisor
    }

    pub fn clip(self, limit: f64) -> Self {
        self.op("Clip", &[self.scalar(-limit), self.scalar(limit)], Vec::new())
    }

    pub fn is_nan(self) -> Self {
        self.graph.node("IsNaN", &[self], Vec::new(), DataType::Bool)
    }

    pub fn equals(self, other: Self) -> Self {
        self.graph.node("Equal", &[self, other], Vec::new(), DataType::Bool)
    }

    /// This value, with `replacement` wherever `condition` holds.
    pub fn replace(self, condition: Self, replacement: f64) -> Self {
        self.graph.node("Where", &[condition, self.scalar(replacement), self], Vec::new(), self.kind)
    }

    /// A number in this value's precision.
    pub fn scalar(self, number: f64) -> Self {
        match self.kind {
            DataType::Float => self.graph.constant(&arr0(number as f32)),
            _ => self.graph.constant(&arr0(number)),
        }
    }

    pub fn integers(self, integers: impl IntoIterator<Item = usize>) -> Self {
        self.graph.constant(&Array1::from_iter(integers.into_iter().map(|integer| integer as i64)))
    }
}

/// Each of these traits has the name of its ONNX operator.
macro_rules! arithmetic {
    ($($operator:ident $method:ident),*) => {$(
        impl $operator for Value<'_> {
            type Output = Self;
            fn $method(self, other: Self) -> Self {
                self.op(stringify!($operator), &[other], Vec::new())
            }
        }

        impl $operator<f64> for Value<'_> {
            type Output = Self;
            fn $method(self, other: f64) -> Self {
                self.$method(self.scalar(other))
            }
        }
    )*};
}
arithmetic!(Add add, Sub sub, Mul mul, Div div);
