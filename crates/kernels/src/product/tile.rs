//! The dense inner loop: a tile of `C` stays in registers while it walks one block.

use fearless_simd::prelude::*;

use super::{Finish, Start, even_parts};
use crate::vector::{Vector, vectorised};

/// Rows of a dense tile.
const ROWS: usize = 6;

/// `a` and `b` point to the block's corner; `start`, `finish` and `out` are whole matrices.
#[derive(Clone, Copy)]
pub struct Block<'a, T> {
    pub a: *const T,
    pub a_row: usize,
    pub a_step: usize,
    pub b: *const T,
    pub b_stride: usize,
    pub start: Start<T>,
    pub finish: &'a Finish<'a, T>,
    pub out: *mut T,
    pub out_stride: usize,
    pub first_row: usize,
    pub first_column: usize,
    pub height: usize,
    pub steps: usize,
}

/// Whether there are 32 vector registers, as with AVX-512 and NEON, and not 16.
#[inline(always)]
pub fn has_many_registers<V>() -> bool {
    size_of::<V>() == 64 || cfg!(target_arch = "aarch64")
}

/// Vectors across a dense tile.
#[inline(always)]
pub fn dense_width<V>() -> usize {
    if has_many_registers::<V>() { 4 } else { 2 }
}

/// Calls a function with a number in `1..` as its last const parameter.
macro_rules! with_width {
    ($width:expr, [$($case:literal),*], $function:ident $arguments:tt) => {
        match $width {
            $($case => $function::<S, V, $case> $arguments,)*
            _ => unreachable!("no tile is this wide"),
        }
    };
}
pub(super) use with_width;

/// # Safety
/// The block, `width` vectors wide, lies within its matrices.
#[inline(always)]
pub unsafe fn dense<S: Simd, V: Vector<S>>(simd: S, block: &Block<V::Element>, width: usize) {
    for (first, width) in even_parts(width, dense_width::<V>()) {
        unsafe {
            if dense_width::<V>() == 4 {
                with_width!(width, [1, 2, 3, 4], dense_strip(simd, block, first * V::LEN));
            } else {
                with_width!(width, [1, 2], dense_strip(simd, block, first * V::LEN));
            }
        }
    }
}

#[inline(never)]
unsafe fn dense_strip<S: Simd, V: Vector<S>, const N: usize>(simd: S, block: &Block<V::Element>, column: usize) {
    vectorised!(simd, unsafe {
        let block = &{ *block };
        let mut row = 0;
        // Two tiles of four are faster than one of six and one of two.
        while block.height - row >= ROWS && block.height - row != ROWS + 2 {
            dense_tile::<S, V, ROWS, N>(simd, block, row, column);
            row += ROWS;
        }
        while block.height - row >= 4 {
            dense_tile::<S, V, 4, N>(simd, block, row, column);
            row += 4;
        }
        match block.height - row {
            3 => dense_tile::<S, V, 3, N>(simd, block, row, column),
            2 => dense_tile::<S, V, 2, N>(simd, block, row, column),
            1 => dense_tile::<S, V, 1, N>(simd, block, row, column),
            _ => {}
        }
    });
}

#[inline(always)]
unsafe fn dense_tile<S: Simd, V: Vector<S>, const M: usize, const N: usize>(
    simd: S,
    block: &Block<V::Element>,
    row: usize,
    column: usize,
) {
    unsafe {
        let mut sums = begin::<S, V, M, N>(simd, block, row, column);
        let (mut a, mut b) = (block.a.wrapping_add(row * block.a_row), block.b.wrapping_add(column));
        for _ in 0..block.steps {
            let mut weights = [V::all(simd, 0.0); N];
            for v in 0..N {
                weights[v] = V::read(simd, b.add(v * V::LEN));
            }
            for i in 0..M {
                let input = V::splat(simd, *a.add(i * block.a_row));
                for v in 0..N {
                    sums[i][v] = input.mul_add(weights[v], sums[i][v]);
                }
            }
            (a, b) = (a.wrapping_add(block.a_step), b.wrapping_add(block.b_stride));
        }
        finish(block, sums, row, column);
    }
}

#[inline(always)]
pub unsafe fn begin<S: Simd, V: Vector<S>, const M: usize, const N: usize>(
    simd: S,
    block: &Block<V::Element>,
    row: usize,
    column: usize,
) -> [[V; N]; M] {
    let mut sums = [[V::all(simd, 0.0); N]; M];
    match block.start {
        Start::Zero => {}
        Start::Rows(values, stride) => {
            let mut from = values.wrapping_add((block.first_row + row) * stride + block.first_column + column);
            for i in 0..M {
                for v in 0..N {
                    sums[i][v] = unsafe { V::read(simd, from.add(v * V::LEN)) };
                }
                from = from.wrapping_add(stride);
            }
        }
        Start::Column(values) => {
            for i in 0..M {
                sums[i] = [V::splat(simd, unsafe { *values.add(block.first_row + row + i) }); N];
            }
        }
    }
    sums
}

#[inline(always)]
pub unsafe fn finish<S: Simd, V: Vector<S>, const M: usize, const N: usize>(
    block: &Block<V::Element>,
    sums: [[V; N]; M],
    row: usize,
    column: usize,
) {
    let (row, column) = (block.first_row + row, block.first_column + column);
    let mut out = block.out.wrapping_add(row * block.out_stride + column);
    // Matching first gives each kind straight-line code of its own.
    macro_rules! store {
        ($finish:expr) => {{
            let (mut other, stride) = $finish.other(row, column);
            for i in 0..M {
                for v in 0..N {
                    unsafe { $finish.apply(sums[i][v], other.wrapping_add(v * V::LEN)).write(out.add(v * V::LEN)) };
                }
                (out, other) = (out.wrapping_add(block.out_stride), other.wrapping_add(stride));
            }
        }};
    }
    match *block.finish {
        Finish::Store => store!(Finish::<V::Element>::Store),
        Finish::Relu => store!(Finish::<V::Element>::Relu),
        Finish::Times(slopes) => store!(Finish::Times(slopes)),
        Finish::WherePositive(units, scale) => store!(Finish::WherePositive(units, scale)),
        Finish::TimesParabola(units, terms) => store!(Finish::TimesParabola(units, terms)),
    }
}
