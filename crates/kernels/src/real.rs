//! The two precisions.

use fearless_simd::SimdFloatElement;
use serde::{Serialize, de::DeserializeOwned};

use crate::{Kernels, Level};

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + num_traits::Float + Serialize + DeserializeOwned + Send + Sync + 'static {
    /// Values in a 64-byte cache line, which is also the widest vector.
    const LINE: usize = 64 / size_of::<Self>();
    /// Stored bits of the significand.
    const FRACTION_BITS: u32;
    /// What is added to the exponent before it is stored.
    const EXPONENT_BIAS: f64;

    /// The nearest value to `value`.
    fn of(value: f64) -> Self;

    /// The same value as an `f64`.
    fn wide(self) -> f64;

    /// The kernels for one instruction set.
    fn kernels(level: Level) -> &'static dyn Kernels<Self>;
}

macro_rules! real {
    ($type:ty) => {
        impl Real for $type {
            const FRACTION_BITS: u32 = <$type>::MANTISSA_DIGITS - 1;
            const EXPONENT_BIAS: f64 = (<$type>::MAX_EXP - 1) as f64;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $type
            }

            #[inline(always)]
            fn wide(self) -> f64 {
                self.into()
            }

            // Not generic and never inlined, so the kernels are compiled here and in no other crate.
            #[inline(never)]
            fn kernels(level: Level) -> &'static dyn Kernels<Self> {
                level.kernels()
            }
        }
    };
}

real!(f32);
real!(f64);
