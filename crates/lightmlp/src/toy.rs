//! Small classification problems that no straight line solves, made on demand.
//!
//! ```
//! use lightmlp::toy::Toy;
//!
//! let moons = Toy::Moons.sample(Some(300), Some(0.1), 7)?;
//! assert_eq!(moons.x.dim(), (300, 2));
//! # Ok::<(), lightmlp::toy::ToyError>(())
//! ```

use std::f64::consts::{PI, TAU};
use std::str::FromStr;

use ndarray::Array2;
use rand::{RngExt, SeedableRng, rngs::ChaCha8Rng};
use rand_distr::StandardNormal;

/// The most rows that [`Toy::sample`] makes.
pub const MAX_ROWS: usize = 10_000_000;

/// The lit segments of each digit: top, upper right, lower right, bottom, lower left, upper left, middle.
pub const SEGMENTS: [[u8; 7]; 10] = [
    [1, 1, 1, 1, 1, 1, 0],
    [0, 1, 1, 0, 0, 0, 0],
    [1, 1, 0, 1, 1, 0, 1],
    [1, 1, 1, 1, 0, 0, 1],
    [0, 1, 1, 0, 0, 1, 1],
    [1, 0, 1, 1, 0, 1, 1],
    [1, 0, 1, 1, 1, 1, 1],
    [1, 1, 1, 0, 0, 0, 0],
    [1, 1, 1, 1, 1, 1, 1],
    [1, 1, 1, 1, 0, 1, 1],
];

/// A kind of problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Toy {
    /// The corners of the unit square, labelled 1 where the coordinates differ.
    Xor,
    /// Two half circles that reach into each other.
    Moons,
    /// A ring of radius ½ (label 1) inside one of radius 1.
    Circles,
    /// Two arms of one and a half turns each.
    Spirals,
    /// The ten digits of a display, as in [`SEGMENTS`].
    SevenSegment,
}

/// Rows of a toy problem.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// rows × inputs
    pub x: Array2<f64>,
    /// Each row's class.
    pub labels: Vec<usize>,
}

/// Why a sample could not be made.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ToyError {
    #[error("there is no data set named {0:?}; choose one of {names}", names = Toy::ALL.map(Toy::name).join(", "))]
    Name(String),
    #[error("the number of rows must be from 1 to {MAX_ROWS}, not {0}")]
    Rows(usize),
    #[error("the noise is a standard deviation from 0 to 1000000, not {0}")]
    Noise(f64),
}

impl Toy {
    /// Every problem.
    pub const ALL: [Toy; 5] = [Toy::Xor, Toy::Moons, Toy::Circles, Toy::Spirals, Toy::SevenSegment];

    /// The name that [`FromStr`] reads.
    pub fn name(self) -> &'static str {
        match self {
            Toy::Xor => "xor",
            Toy::Moons => "moons",
            Toy::Circles => "circles",
            Toy::Spirals => "spirals",
            Toy::SevenSegment => "seven-segment",
        }
    }

    /// The names of the input columns.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Toy::SevenSegment => &["a", "b", "c", "d", "e", "f", "g"],
            _ => &["x1", "x2"],
        }
    }

    /// Makes `rows` rows, taking the classes in turn, and adds normal noise of deviation `noise` to each input.
    ///
    /// Left as `None`, XOR and the digits come once each and exact, and the curves as 400 rows with a little noise.
    pub fn sample(self, rows: Option<usize>, noise: Option<f64>, seed: u64) -> Result<Sample, ToyError> {
        let (usual_rows, usual_noise) = match self {
            Toy::Xor => (4, 0.0),
            Toy::Moons => (400, 0.15),
            Toy::Circles => (400, 0.08),
            Toy::Spirals => (400, 0.03),
            Toy::SevenSegment => (10, 0.0),
        };
        let (rows, noise) = (rows.unwrap_or(usual_rows), noise.unwrap_or(usual_noise));
        if !(1..=MAX_ROWS).contains(&rows) {
            return Err(ToyError::Rows(rows));
        }
        if !(0.0..=1e6).contains(&noise) {
            return Err(ToyError::Noise(noise));
        }
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let mut sample = Sample { x: Array2::zeros((rows, self.columns().len())), labels: Vec::with_capacity(rows) };
        for (index, mut row) in sample.x.outer_iter_mut().enumerate() {
            let (point, label) = self.exact_row(index, random.random());
            for (cell, exact) in row.iter_mut().zip(point) {
                *cell = exact + noise * random.sample::<f64, _>(StandardNormal);
            }
            sample.labels.push(label);
        }
        Ok(sample)
    }

    /// `along`, from 0 to 1, is the place on the class's curve.
    fn exact_row(self, index: usize, along: f64) -> (Vec<f64>, usize) {
        let polar = |radius: f64, angle: f64| vec![radius * angle.cos(), radius * angle.sin()];
        let class = index % 2;
        match self {
            Toy::Xor => {
                let first = index / 2 % 2;
                (vec![first as f64, class as f64], first ^ class)
            }
            Toy::Moons if class == 0 => (polar(1.0, PI * along), class),
            Toy::Moons => (vec![1.0 - (PI * along).cos(), 0.5 - (PI * along).sin()], class),
            Toy::Circles => (polar([1.0, 0.5][class], TAU * along), class),
            Toy::Spirals => {
                // The root spreads rows evenly along an arm, whose outer turns are longer.
                let out = along.sqrt();
                (polar(0.1 + 0.9 * out, PI * (3.0 * out + class as f64)), class)
            }
            Toy::SevenSegment => (SEGMENTS[index % 10].map(f64::from).to_vec(), index % 10),
        }
    }
}

impl FromStr for Toy {
    type Err = ToyError;

    fn from_str(name: &str) -> Result<Self, ToyError> {
        Toy::ALL.into_iter().find(|toy| toy.name() == name).ok_or_else(|| ToyError::Name(name.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;

    #[test]
    fn xor_is_its_truth_table() {
        let xor = Toy::Xor.sample(None, None, 3).unwrap();
        assert_eq!(xor.x, array![[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]);
        assert_eq!(xor.labels, [0, 1, 1, 0]);
    }

    #[test]
    fn noise_has_the_deviation_asked_for() {
        let [exact, noisy] = [0.0, 0.3].map(|noise| Toy::Circles.sample(Some(5000), Some(noise), 1).unwrap());
        for (row, &label) in exact.x.outer_iter().zip(&exact.labels) {
            assert!((row[0].hypot(row[1]) - [1.0, 0.5][label]).abs() < 1e-12);
        }
        assert!(((noisy.x - exact.x).std(0.0) - 0.3).abs() < 0.01);
    }

    #[test]
    fn the_seed_alone_decides_the_rows() {
        for toy in Toy::ALL {
            let [first, again, other] = [1, 1, 2].map(|seed| toy.sample(Some(20), Some(0.1), seed).unwrap());
            assert_eq!(first, again);
            assert_ne!(first, other);
            assert_eq!(toy.name().parse::<Toy>().unwrap(), toy);
        }
    }

    #[test]
    fn impossible_requests_are_refused() {
        assert!(matches!(Toy::Xor.sample(Some(0), None, 0), Err(ToyError::Rows(0))));
        assert!(matches!(Toy::Xor.sample(Some(usize::MAX), None, 0), Err(ToyError::Rows(_))));
        assert!(matches!(Toy::Xor.sample(None, Some(f64::NAN), 0), Err(ToyError::Noise(_))));
    }
}
