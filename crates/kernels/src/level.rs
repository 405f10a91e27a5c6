//! Choosing the instruction set at run time.

use std::{fmt, sync::LazyLock};

use fearless_simd::Simd;

use crate::{Kernels, Real, kernels::Vectorised};

/// An instruction set that this machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Level(Set);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Set {
    #[cfg(target_arch = "x86_64")]
    Avx512,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "aarch64")]
    Neon,
    Portable,
}

/// `LIGHTMLP_SIMD` names no level of this machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownLevel(String);

impl Level {
    /// Every level of this machine, the fastest first.
    pub fn available() -> Vec<Self> {
        #[allow(unused_variables)]
        let found = fearless_simd::Level::new();
        let sets = [
            #[cfg(target_arch = "x86_64")]
            found.as_avx512().map(|_| Set::Avx512),
            #[cfg(target_arch = "x86_64")]
            found.as_avx2().map(|_| Set::Avx2),
            #[cfg(target_arch = "aarch64")]
            found.as_neon().map(|_| Set::Neon),
            Some(Set::Portable),
        ];
        sets.into_iter().flatten().map(Self).collect()
    }

    /// The level that `LIGHTMLP_SIMD` names, or else the fastest.
    pub fn chosen() -> Result<Self, UnknownLevel> {
        static CHOSEN: LazyLock<Result<Level, UnknownLevel>> = LazyLock::new(|| {
            let wanted = std::env::var("LIGHTMLP_SIMD").unwrap_or_default();
            let fits = |level: &Level| wanted.is_empty() || wanted.eq_ignore_ascii_case(level.name());
            Level::available().into_iter().find(fits).ok_or(UnknownLevel(wanted))
        });
        CHOSEN.clone()
    }

    /// The name that `LIGHTMLP_SIMD` takes.
    pub fn name(self) -> &'static str {
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => "avx512",
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => "avx2",
            #[cfg(target_arch = "aarch64")]
            Set::Neon => "neon",
            Set::Portable => "portable",
        }
    }

    pub(crate) fn kernels<T: Real>(self) -> &'static dyn Kernels<T> {
        fn of<T: Real, S: Simd>(token: Option<S>) -> &'static dyn Kernels<T> {
            // A token has no size, so nothing is allocated or leaked.
            Box::leak(Box::new(Vectorised(token.expect("a `Level` exists only for an available set"))))
        }
        #[allow(unused_variables)]
        let found = fearless_simd::Level::new();
        match self.0 {
            #[cfg(target_arch = "x86_64")]
            Set::Avx512 => of(found.as_avx512()),
            #[cfg(target_arch = "x86_64")]
            Set::Avx2 => of(found.as_avx2()),
            #[cfg(target_arch = "aarch64")]
            Set::Neon => of(found.as_neon()),
            // Every x86-64 processor has SSE2.
            #[cfg(target_arch = "x86_64")]
            Set::Portable => of(found.as_sse2()),
            #[cfg(not(target_arch = "x86_64"))]
            Set::Portable => of(Some(fearless_simd::Fallback::new())),
        }
    }
}

impl fmt::Display for UnknownLevel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = Level::available().into_iter().map(Level::name).collect();
        write!(f, "LIGHTMLP_SIMD is `{}`, but this machine has only: {}", self.0, names.join(", "))
    }
}

impl std::error::Error for UnknownLevel {}
