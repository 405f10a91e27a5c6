//! The matrix product `C = finish(begin + A·B)`, which skips the zeros of `A` where that pays.
//!
//! The work is cut into blocks of 64 steps along the shared dimension and a few vectors of columns, so that a
//! block of `B` stays in the first-level cache. Any of the three matrices may be stored transposed.

mod dots;
mod masks;
mod sparse;
mod tile;
mod transpose;

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;

use dots::dots;
use tile::Block;

use crate::{
    Factor, FactorMut, Real, View, padded,
    vector::{Vector, vectorised},
};

/// Steps along the shared dimension in a block: the bits of a mask.
const DEPTH: usize = 64;
/// Rows of `A` in a block.
const HEIGHT: usize = 256;
/// The most vectors of columns in a block, on any instruction set.
const WIDTH: usize = 10;
/// With so few rows, transposing `B` costs more than it saves.
const FEW_ROWS: usize = 6;

/// What the product is added to.
#[derive(Clone, Copy, Debug)]
pub enum Begin<'a, T> {
    Zero,
    /// This padded row, in every row: a layer's biases.
    Row(&'a [T]),
    /// What `C` holds.
    Output,
}

/// The order in which an entry's terms are added, which decides its last bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// The same whatever the other rows hold, so that a row is predicted alike in any company.
    Fixed,
    /// The fastest, which depends on the zeros in neighbouring rows.
    Free,
}

/// [`Begin`], for `C` as it is stored.
#[derive(Clone, Copy)]
enum Start<T> {
    Zero,
    /// A matrix and its stride, which is 0 for one row in every row.
    Rows(*const T, usize),
    /// One value for each row.
    Column(*const T),
}

/// What happens to each entry on its way out of the registers. A matrix here is stored as `C` is.
#[derive(Clone, Copy, Debug)]
pub enum Finish<'a, T> {
    Store,
    Relu,
    /// Multiplied by the same entry of this matrix.
    Times(View<'a, T>),
    /// Scaled where the same entry of this matrix is positive, and zero elsewhere.
    WherePositive(View<'a, T>, T),
    /// Multiplied by `a + b·y − y²`, for the same entry `y` of this matrix: the slope of tanh or the sigmoid at its output.
    TimesParabola(View<'a, T>, [T; 2]),
}

impl<T: Real> Finish<'_, T> {
    /// Where the other matrix, if there is one, has this entry, and its stride.
    #[inline(always)]
    fn other(&self, row: usize, column: usize) -> (*const T, usize) {
        match self {
            Self::Times(other) | Self::WherePositive(other, _) | Self::TimesParabola(other, _) => {
                (other.values.as_ptr().wrapping_add(row * other.stride + column), other.stride)
            }
            Self::Store | Self::Relu => (std::ptr::null(), 0),
        }
    }

    /// # Safety
    /// `other` is from [`Self::other`], for the start of a vector within the product.
    #[inline(always)]
    unsafe fn apply<S: Simd, V: Vector<S, Element = T>>(&self, sum: V, other: *const T) -> V {
        match self {
            Self::Store => sum,
            Self::Relu => sum.at_least(0.0),
            Self::Times(_) => sum * unsafe { V::read(sum.token(), other) },
            Self::WherePositive(_, scale) => {
                (sum * *scale).or_zero(unsafe { V::read(sum.token(), other) }.simd_gt(sum.constant(0.0)))
            }
            Self::TimesParabola(_, [a, b]) => {
                let y = unsafe { V::read(sum.token(), other) };
                sum * y.mul_add(V::splat(sum.token(), *b) - y, V::splat(sum.token(), *a))
            }
        }
    }

    #[inline(always)]
    fn assert_shape(&self, shape: (usize, usize)) {
        if let Self::Times(other) | Self::WherePositive(other, _) | Self::TimesParabola(other, _) = self {
            assert_eq!(other.shape(), shape);
        }
    }
}

#[inline(always)]
pub(crate) fn product<S: Simd, V: Vector<S>>(
    simd: S,
    a: &Factor<V::Element>,
    b: &Factor<V::Element>,
    c: &mut FactorMut<V::Element>,
    begin: &Begin<V::Element>,
    finish: &Finish<V::Element>,
    order: Order,
) {
    // `Cᵀ = Bᵀ·Aᵀ`
    let (flipped, c) = (c.transposed, &mut c.view);
    let (a, b) = if flipped { (b, a) } else { (a, b) };
    let (a, b) = (a.view.oriented(a.transposed != flipped), b.view.oriented(b.transposed != flipped));
    let ((rows, depth), columns) = (a.shape(), c.columns);
    assert!(b.shape() == (depth, columns) && c.rows == rows, "the factors' shapes do not match");
    finish.assert_shape(c.shape());
    let (out, out_stride) = (c.values.as_mut_ptr(), c.stride);
    let start = match *begin {
        Begin::Zero => Start::Zero,
        Begin::Row(row) if flipped => Start::Column(row[..rows].as_ptr()),
        Begin::Row(row) => Start::Rows(row[..padded::<V::Element>(columns)].as_ptr(), 0),
        Begin::Output => Start::Rows(out.cast_const(), out_stride),
    };
    let (a_row, a_step) = if a.transposed { (1, a.view.stride) } else { (a.view.stride, 1) };
    let whole = Block {
        a: a.view.values.as_ptr(),
        a_row,
        a_step,
        b: b.view.values.as_ptr(),
        b_stride: b.view.stride,
        start,
        finish,
        out,
        out_stride,
        first_row: 0,
        first_column: 0,
        height: rows,
        steps: depth,
    };
    let vectors = columns.div_ceil(V::LEN);
    // SAFETY: the shapes were checked above.
    unsafe {
        if b.transposed && !a.transposed && rows <= FEW_ROWS {
            dots::<S, V>(simd, &whole, columns);
        } else if !b.transposed && depth <= DEPTH && rows <= HEIGHT && !sparse::could_pay(vectors, depth) {
            tile::dense::<S, V>(simd, &whole, vectors);
        } else {
            in_blocks::<S, V>(simd, &whole, [a.transposed, b.transposed], columns, order);
        }
    }
}

/// # Safety
/// `whole`, so many `columns` wide, lies within its matrices.
#[inline(never)]
unsafe fn in_blocks<S: Simd, V: Vector<S>>(
    simd: S,
    whole: &Block<V::Element>,
    [a_transposed, b_transposed]: [bool; 2],
    columns: usize,
    order: Order,
) {
    vectorised!(simd, unsafe {
        let vectors = columns.div_ceil(V::LEN);
        let mut masks = [MaybeUninit::<u64>::uninit(); HEIGHT];
        let mut packed = MaybeUninit::<[V; DEPTH * WIDTH]>::uninit();
        let packed = packed.as_mut_ptr().cast::<V::Element>();
        for first_row in (0..whole.height).step_by(HEIGHT) {
            for first_step in (0..whole.steps.max(1)).step_by(DEPTH) {
                let (height, steps) = (HEIGHT.min(whole.height - first_row), DEPTH.min(whole.steps - first_step));
                let mut block = Block {
                    a: whole.a.wrapping_add(first_row * whole.a_row + first_step * whole.a_step),
                    start: if first_step == 0 { whole.start } else { Start::Rows(whole.out, whole.out_stride) },
                    finish: if first_step + steps == whole.steps { whole.finish } else { &Finish::Store },
                    first_row,
                    height,
                    steps,
                    ..*whole
                };
                let skipping =
                    sparse::could_pay(vectors, steps) && !masks::looks_dense::<S, V>(simd, &block, a_transposed) && {
                        let not_zero = masks::fill::<S, V>(simd, &block, a_transposed, &mut masks);
                        sparse::pays::<V>(vectors, height, steps, not_zero, order)
                    };
                for (first_vector, width) in even_parts(vectors, sparse::most_width::<V>()) {
                    let first = first_vector * V::LEN;
                    (block.first_column, block.b, block.b_stride) = if b_transposed {
                        let corner = whole.b.wrapping_add(first * whole.b_stride + first_step);
                        transpose::pack::<S, V>(simd, corner, whole.b_stride, columns - first, width, steps, packed);
                        (first, packed.cast_const(), width * V::LEN)
                    } else {
                        (first, whole.b.wrapping_add(first_step * whole.b_stride + first), whole.b_stride)
                    };
                    if skipping {
                        sparse::strip::<S, V>(simd, &block, width, masks.as_ptr().cast(), order);
                    } else {
                        tile::dense::<S, V>(simd, &block, width);
                    }
                }
            }
        }
    });
}

/// The start and length of the fewest parts of `total` that are at most `most` long and nearly equal.
#[inline(always)]
fn even_parts(total: usize, most: usize) -> impl Iterator<Item = (usize, usize)> {
    let (mut done, mut parts) = (0, total.div_ceil(most));
    std::iter::from_fn(move || {
        let len = match parts {
            0 => return None,
            1 => total - done,
            _ => (total - done).div_ceil(parts),
        };
        (done, parts) = (done + len, parts - 1);
        Some((done - len, len))
    })
}
