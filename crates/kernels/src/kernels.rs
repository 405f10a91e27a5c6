//! Every kernel, behind one object per instruction set.

use std::hint::black_box;

use fearless_simd::prelude::*;

use crate::{
    Activation, Begin, Dropout, Factor, FactorMut, Finish, Loss, Order, Real, Update, View, ViewMut, activation,
    dropout, gather, loss,
    math::{self, Function},
    product, sums, update,
    vector::{Native, Vector, vectorised},
    waves,
};

pub struct Vectorised<S>(pub S);

/// Declares each method of [`Kernels`] beside the generic code that it runs, with `S` and `V` in scope.
macro_rules! kernels {
    ($simd:ident; $($(#[$doc:meta])* fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? = $body:expr;)*) => {
        /// The kernels of one instruction set. They panic where shapes do not match.
        pub trait Kernels<T: Real>: Send + Sync {
            $($(#[$doc])* fn $name(&self, $($argument: $type),*) $(-> $result)?;)*
        }

        impl<T: Real, S: Simd> Kernels<T> for Vectorised<S> {
            $(#[allow(unused_mut)] fn $name(&self, $(mut $argument: $type),*) $(-> $result)? {
                let $simd = self.0;
                vectorised!($simd, $body)
            })*
        }
    };
}

kernels! {
    simd;

    /// `c = finish(begin + a·b)`
    fn product(a: Factor<T>, b: Factor<T>, c: FactorMut<T>, begin: Begin<T>, finish: Finish<T>, order: Order)
        = product::product::<S, Native<S, T>>(simd, &a, &b, &mut c, &begin, &finish, order);

    /// Applies the activation in place, and keeps its slopes if asked.
    fn activate(activation: Activation, units: ViewMut<T>, slopes: Option<ViewMut<T>>)
        = activation::activate::<S, Native<S, T>>(simd, activation, &mut units, slopes.as_mut());

    /// Applies a dropout mask in place.
    fn dropout(mask: Dropout, units: ViewMut<T>) = dropout::dropout::<S, Native<S, T>>(simd, mask, units);

    /// Replaces logits (outputs × rows) by the weighted loss's gradient, and each row's weight by its weighted loss.
    fn loss(loss: Loss, logits: ViewMut<T>, targets: View<T>, weights: &mut [T])
        = loss::loss::<S, Native<S, T>>(simd, loss, &mut logits, targets, weights);

    /// Replaces logits (outputs × rows) by predictions.
    fn link(loss: Loss, logits: ViewMut<T>) = loss::link::<S, Native<S, T>>(simd, loss, logits);

    /// Takes one optimiser step, and returns the sum of the parameters' squares before it.
    ///
    /// `mail` holds more of the gradient, and is left with the new parameters. Fetching it hides behind the arithmetic.
    fn update(step: &Update, parameters: &mut [T], gradient: &[T], moments: &mut [T], mail: Option<&mut [T]>) -> f64
        = update::update::<S, Native<S, T>>(simd, step, parameters, gradient, moments, mail);

    /// Writes each number and its periodic embedding. It zeroes up to a line of the columns after them.
    fn embed(parameters: View<T>, mixed: usize, input: View<T>, out: ViewMut<T>)
        = waves::embed::<S, Native<S, T>>(simd, parameters, mixed, input, out);

    /// Adds the gradient of [`embed`](Self::embed)'s parameters, given the deltas of its output.
    fn add_embedding_gradient(parameters: View<T>, mixed: usize, input: View<T>, deltas: View<T>, gradient: ViewMut<T>)
        = waves::add_gradient::<S, Native<S, T>>(simd, parameters, mixed, input, deltas, gradient);

    /// Copies rows of an unpadded matrix, as far as `out` is wide.
    fn gather(source: &[T], stride: usize, rows: &[u32], out: FactorMut<T>) = gather::gather::<S, Native<S, T>>(simd, source, stride, rows, &mut out);

    /// Adds each column of `a` to a padded row of sums.
    fn add_columns(a: Factor<T>, sums: &mut [T]) = match a.transposed {
        true => sums::add_rows::<S, Native<S, T>>(simd, a.view, sums),
        false => sums::add_columns::<S, Native<S, T>>(simd, a.view, None, sums),
    };

    /// Adds each column of the entrywise product of `a` and `b` to a padded row of sums.
    fn add_products(a: View<T>, b: View<T>, sums: &mut [T])
        = sums::add_columns::<S, Native<S, T>>(simd, a, Some(b), sums);

    /// `out = a`, or `out += a` if `is_added`.
    fn put(a: View<T>, out: ViewMut<T>, is_added: bool) = sums::put::<S, Native<S, T>>(simd, a, out, is_added);

    /// The sum of the first `count` values of a padded row.
    fn total(values: &[T], count: usize) -> T = sums::total::<S, Native<S, T>>(simd, values, count);

    /// Multiplies each row of `a` entrywise by a padded row of scales.
    fn scale_columns(a: View<T>, scales: &[T], out: ViewMut<T>)
        = sums::scale_columns::<S, Native<S, T>>(simd, a, scales, out);

    /// The dot product of two runs of whole lines.
    fn dot(a: &[T], b: &[T]) -> f64 = sums::dot::<S, Native<S, T>>(simd, a, b);

    /// `to += factor·values`, on whole lines.
    fn add_scaled(to: &mut [T], factor: f64, values: &[T])
        = sums::add_scaled::<S, Native<S, T>>(simd, to, factor, values);

    /// Applies an elementary function in place, on whole lines.
    fn apply(function: Function, values: &mut [T]) = math::apply::<S, Native<S, T>>(simd, function, values);

    /// Runs nothing but multiply-adds in registers, to measure the core's peak, and returns the operations done.
    fn spin_multiply_adds(rounds: usize) -> usize = spin::<S, Native<S, T>>(simd, rounds);
}

#[inline(always)]
fn spin<S: Simd, V: Vector<S>>(simd: S, rounds: usize) -> usize {
    const CHAINS: usize = 12;
    let (mut sums, half) = black_box(([V::all(simd, 1.0); CHAINS], V::all(simd, 0.5)));
    for _ in 0..rounds {
        for chain in 0..CHAINS {
            sums[chain] = sums[chain].mul_add(half, half);
        }
    }
    black_box(sums);
    2 * rounds * CHAINS * V::LEN
}
