//! Several vectors that go through a function in step.
//!
//! Each function is one long chain of dependent operations. Interleaving a few chains keeps the processor busy, which
//! it cannot arrange by itself over so long a distance.

use std::ops::{Add, Div, Mul, Neg, Sub};

use fearless_simd::prelude::*;

use crate::vector::Vector;

#[derive(Clone, Copy)]
pub struct Bundle<V, const N: usize>(pub [V; N]);

/// A bundle like `$like` whose vector `$i` is `$value`.
macro_rules! each {
    ($like:expr, |$i:ident| $value:expr) => {{
        let mut out = $like;
        for $i in 0..out.0.len() {
            out.0[$i] = $value;
        }
        out
    }};
}
pub(crate) use each;

/// How many vectors to bundle: as many as the registers hold, beside a function's constants.
pub const TOGETHER: usize = 4;

impl<V: Copy, const N: usize> Bundle<V, N> {
    #[inline(always)]
    pub fn constant<S: Simd>(self, value: f64) -> Self
    where
        V: Vector<S>,
    {
        Self([self.0[0].constant(value); N])
    }

    #[inline(always)]
    pub fn mul_add<S: Simd>(self, times: Self, plus: Self) -> Self
    where
        V: Vector<S>,
    {
        each!(self, |i| self.0[i].mul_add(times.0[i], plus.0[i]))
    }
}

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<V: Copy + $name<Output = V>, const N: usize> $name for Bundle<V, N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                each!(self, |i| self.0[i].$method(other.0[i]))
            }
        }
    )*};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl<V: Copy + Neg<Output = V>, const N: usize> Neg for Bundle<V, N> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        each!(self, |i| -self.0[i])
    }
}
