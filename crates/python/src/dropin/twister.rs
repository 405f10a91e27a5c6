//! Shuffling and drawing as NumPy's `RandomState` does, from the same stream, but faster and without the GIL.
//!
//! The Mersenne Twister is written out because its state has to go back to NumPy, and the crates keep theirs private.

use lightmlp::Real;
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::{IntoPyObjectExt, prelude::*};

use crate::error::OrRaise;

const WORDS: usize = 624;
const MIDDLE: usize = 397;

/// A copy of a `RandomState`'s MT19937.
pub struct Twister {
    state: [u32; WORDS],
    /// `state`, tempered: the stream's current block.
    draws: [u32; WORDS],
    next: usize,
    /// A normal draw that NumPy has kept for later, and whether it has one.
    spare: (i32, f64),
}

impl Twister {
    /// As `RandomState(seed)` starts.
    pub fn seeded(seed: u32) -> Self {
        let mut state = [seed; WORDS];
        for at in 1..WORDS {
            state[at] = (state[at - 1] ^ (state[at - 1] >> 30)).wrapping_mul(1_812_433_253).wrapping_add(at as u32);
        }
        Self { state, draws: [0; WORDS], next: WORDS, spare: (0, 0.0) }
    }

    pub fn copy_of(random_state: &Bound<'_, PyAny>) -> PyResult<Self> {
        let state = random_state.call_method0("get_state")?;
        let words: PyReadonlyArray1<u32> = state.get_item(1)?.extract()?;
        let (next, spare) =
            (state.get_item(2)?.extract()?, (state.get_item(3)?.extract()?, state.get_item(4)?.extract()?));
        let state: [u32; WORDS] = words.as_slice()?.try_into().or_raise()?;
        Ok(Self { state, draws: state.map(temper), next, spare })
    }

    /// Moves `random_state` on to where this copy stands.
    pub fn hand_back(&self, random_state: &Bound<'_, PyAny>) -> PyResult<()> {
        random_state.call_method1("set_state", (self.state(random_state.py())?,)).map(drop)
    }

    /// What `RandomState.get_state` would give.
    pub fn state<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        ("MT19937", PyArray1::from_slice(py, &self.state), self.next, self.spare.0, self.spare.1).into_bound_py_any(py)
    }

    /// Fills `values` as `RandomState.uniform(-bound, bound)` would. Each takes 53 bits from two draws.
    pub fn uniform<T: Real>(&mut self, bound: f64, values: &mut [T]) {
        let mut draws = [0; 2 * WORDS];
        for values in values.chunks_mut(WORDS) {
            self.fill(&mut draws[..2 * values.len()]);
            for (value, &[high, low]) in values.iter_mut().zip(draws.as_chunks().0) {
                let bits = f64::from((high >> 5) as i32) * f64::from(1 << 26) + f64::from((low >> 6) as i32);
                *value = T::of(2.0 * bound * (bits / (1u64 << 53) as f64) - bound);
            }
        }
    }

    fn fill(&mut self, mut draws: &mut [u32]) {
        while !draws.is_empty() {
            if self.next >= WORDS {
                self.twist();
            }
            let count = draws.len().min(WORDS - self.next);
            draws[..count].copy_from_slice(&self.draws[self.next..][..count]);
            (draws, self.next) = (&mut draws[count..], self.next + count);
        }
    }

    /// Fisher and Yates's shuffle from the end. Each index is masked from a draw, and drawn again if it is too large.
    pub fn shuffle(&mut self, rows: &mut [u32]) {
        let mut last = rows.len().saturating_sub(1);
        while last > 0 {
            if self.next >= WORDS {
                self.twist();
            }
            let mask = usize::MAX >> last.leading_zeros();
            // Each draw settles at most one row, so the mask holds for this many.
            let count = (last - mask / 2).min(WORDS - self.next);
            for &draw in &self.draws[self.next..][..count] {
                // No branch could predict a refused draw, so it swaps a row with itself.
                let other = draw as usize & mask;
                rows.swap(last, other.min(last));
                last -= usize::from(other <= last);
            }
            self.next += count;
        }
    }

    fn twist(&mut self) {
        let mix = |word: u32, next: u32, far: u32| {
            let joined = word & 0x8000_0000 | next & 0x7fff_ffff;
            far ^ (joined >> 1) ^ ((joined & 1).wrapping_neg() & 0x9908_b0df)
        };
        // Three runs with no wrapping index, so that they vectorise.
        let state = &mut self.state;
        for at in 0..WORDS - MIDDLE {
            state[at] = mix(state[at], state[at + 1], state[at + MIDDLE]);
        }
        for at in WORDS - MIDDLE..WORDS - 1 {
            state[at] = mix(state[at], state[at + 1], state[at + MIDDLE - WORDS]);
        }
        state[WORDS - 1] = mix(state[WORDS - 1], state[0], state[MIDDLE - 1]);
        self.draws.iter_mut().zip(state).for_each(|(draw, word)| *draw = temper(*word));
        self.next = 0;
    }
}

fn temper(mut word: u32) -> u32 {
    word ^= word >> 11;
    word ^= (word << 7) & 0x9d2c_5680;
    word ^= (word << 15) & 0xefc6_0000;
    word ^ (word >> 18)
}
