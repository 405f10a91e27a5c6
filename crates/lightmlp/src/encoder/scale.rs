//! Brings numbers of any size near zero, in `f64`, so that narrowing them loses nothing that matters.

use serde::{Deserialize, Serialize};

/// How numbers are scaled. One wild cell leaves the other rows as they would be without it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scaling {
    /// `z = (x − median) / interquartile range`, then the soft clip `z / √(1 + (z/3)²)`.
    #[default]
    Robust,
    /// `z = (x − mean) / standard deviation`, both taken without wild cells.
    Standard,
    /// As `Robust` without the clip, for a model that is linear.
    Straight,
}

/// `z = (x − centre) / spread`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scale {
    pub centre: f64,
    pub spread: f64,
}

/// A cell is wild when it is this many robust spreads from the median.
const WILD: f64 = 100.0;

impl Scaling {
    /// The value that the soft clip tends to.
    pub const SOFT_LIMIT: f64 = 3.0;

    /// `z` is clamped to this size first.
    pub fn hard_limit(self) -> f64 {
        match self {
            Self::Robust | Self::Straight => 1e6,
            Self::Standard => 10.0,
        }
    }

    /// Undoes the soft clip, as far as `f32` can tell.
    pub(crate) fn unclip(input: f32) -> f32 {
        let input = f64::from(input);
        (input / (1.0 - (input / Self::SOFT_LIMIT).powi(2)).max(f32::EPSILON.into()).sqrt()) as f32
    }

    /// Scales `values` into `inputs`. A gap becomes 0.
    pub(super) fn apply(self, scale: Scale, values: &[f64], inputs: &mut [f32]) {
        let limit = self.hard_limit();
        let softness = if self == Self::Robust { Self::SOFT_LIMIT.powi(-2) as f32 } else { 0.0 };
        for (input, value) in inputs.iter_mut().zip(values) {
            let z = ((value - scale.centre) / scale.spread).clamp(-limit, limit) as f32;
            *input = if z.is_nan() { 0.0 } else { z / (1.0 + z * z * softness).sqrt() };
        }
    }

    /// The scale of finite `values`, which it reorders, or `None` if they are all the same.
    pub(super) fn fit(self, values: &mut [f64]) -> Option<Scale> {
        let robust = Scale::robust(values)?;
        let tame = values.iter().copied().filter(|value| (value - robust.centre).abs() <= WILD * robust.spread);
        Some(if self == Self::Standard { Scale::standard(tame).unwrap_or(robust) } else { robust })
    }
}

impl Scale {
    pub(super) fn is_sound(self) -> bool {
        self.centre.is_finite() && self.spread.is_finite() && self.spread > 0.0
    }

    /// The mean and standard deviation, unless that is zero or too large for an `f64`.
    pub(super) fn standard(values: impl Iterator<Item = f64> + Clone) -> Option<Self> {
        // Offsets from one of the values, in units of the largest, neither cancel nor overflow when squared.
        let origin = values.clone().next()?;
        let (rows, unit) =
            values.clone().fold((0.0, 0.0), |(rows, unit), x| (rows + 1.0, (x - origin).abs().max(unit)));
        let offsets = values.map(|value| (value - origin) / unit);
        let mean = offsets.clone().sum::<f64>() / rows;
        let variance = offsets.map(|offset| (offset - mean).powi(2)).sum::<f64>() / rows;
        Some(Self { centre: origin + mean * unit, spread: variance.sqrt() * unit }).filter(|scale| scale.is_sound())
    }

    /// The median and interquartile range; where that is zero, the median of the deviations that are not.
    fn robust(values: &mut [f64]) -> Option<Self> {
        let [low, centre, high] = quartiles(values)?;
        let mut spread = high - low;
        if spread == 0.0 {
            let mut deviations: Vec<f64> = values.iter().map(|x| (x - centre).abs()).filter(|&d| d > 0.0).collect();
            spread = quartiles(&mut deviations)?[1];
        }
        Some(Self { centre, spread: spread.min(f64::MAX) })
    }
}

/// Found by selection, each in what the one before leaves, and interpolated between neighbours.
fn quartiles(values: &mut [f64]) -> Option<[f64; 3]> {
    let last = values.len().checked_sub(1)?;
    let mut start = 0;
    Some([1, 2, 3].map(|quarter| {
        let (index, share) = (last * quarter / 4, (last * quarter % 4) as f64 / 4.0);
        let (_, &mut low, above) = values[start..].select_nth_unstable_by(index - start, f64::total_cmp);
        start = index;
        let high = if share > 0.0 { above.iter().copied().fold(f64::INFINITY, f64::min) } else { low };
        if high == low { low } else { low * (1.0 - share) + high * share }
    }))
}
