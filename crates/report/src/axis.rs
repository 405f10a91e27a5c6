//! An axis: its range, where a value falls on it, and its ticks.

use crate::text::digits;

/// A labelled axis, which fits itself to the data unless given a range.
#[derive(Clone, Debug)]
pub struct Axis {
    pub(crate) label: String,
    log: bool,
    pub(crate) range: Option<(f64, f64)>,
}

impl Axis {
    /// Equal steps are equal differences.
    pub fn linear(label: &str) -> Self {
        Self { label: label.to_owned(), log: false, range: None }
    }

    /// Equal steps are equal ratios. Values that are not positive are left out.
    pub fn log(label: &str) -> Self {
        Self { log: true, ..Self::linear(label) }
    }

    /// Shows exactly this range, and cuts off the rest.
    pub fn range(self, low: f64, high: f64) -> Self {
        Self { range: Some((low, high)), ..self }
    }

    pub(crate) fn fit(&self, values: impl Iterator<Item = f64>) -> Scale {
        let mut scale =
            Scale { log: self.log, low: f64::INFINITY, high: f64::NEG_INFINITY, whole: self.range.is_none() };
        let (values, margin) = match self.range {
            Some((low, high)) => (vec![low, high], 0.0),
            None => (values.collect(), 0.04),
        };
        for value in values {
            if let Some(place) = scale.warp(value) {
                (scale.low, scale.high) = (scale.low.min(place), scale.high.max(place));
                scale.whole &= value.fract() == 0.0;
            }
        }
        if scale.low > scale.high {
            (scale.low, scale.high) = (0.0, 1.0);
        }
        let (span, size) = (scale.high - scale.low, scale.high.abs());
        let margin = if span > 1e-12 * size && span > 1e-300 {
            margin * span
        } else if size > 1e-290 {
            0.1 * size
        } else {
            1.0
        };
        Scale { low: scale.low - margin, high: scale.high + margin, ..scale }
    }
}

/// An axis fitted to data. `low` and `high` are logarithms on a log axis.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    log: bool,
    low: f64,
    high: f64,
    /// The data are counts, so no tick falls between two.
    whole: bool,
}

impl Scale {
    /// 0 at the low end and 1 at the high end, or `None` for a value that has no place.
    pub fn share(&self, value: f64) -> Option<f64> {
        // Far outside the frame, browsers stop drawing a path at all.
        Some(((self.warp(value)? - self.low) / (self.high - self.low)).clamp(-1e3, 1e3))
    }

    /// At most `most` round values, as (share, label).
    pub fn ticks(&self, most: usize) -> Vec<(f64, String)> {
        let values = if self.log { self.log_ticks(most) } else { self.even_ticks(self.low, self.high, most) };
        let labels = |significant| values.iter().map(move |&value| digits(value, significant));
        let exact = |&significant: &usize| labels(significant).eq(labels(significant + 1));
        let distinct = |&significant: &usize| labels(significant).zip(labels(significant).skip(1)).all(|(a, b)| a != b);
        let significant = (3..15).filter(distinct).find(exact).unwrap_or(15);
        values.iter().zip(labels(significant)).filter_map(|(&value, label)| Some((self.share(value)?, label))).collect()
    }

    fn warp(&self, value: f64) -> Option<f64> {
        // Beyond this, the axis's length itself could overflow.
        Some(if self.log { value.log10() } else { value }).filter(|place| place.abs() < 1e307)
    }

    fn log_ticks(&self, most: usize) -> Vec<f64> {
        let (low, high) = (10f64.powf(self.low - 1e-9), 10f64.powf(self.high + 1e-9));
        if self.high - self.low < 0.9 {
            return self.even_ticks(low, high, most);
        }
        let candidates = |factors: &[f64], stride: i32| -> Vec<f64> {
            let decades = (self.low.floor() as i32..=self.high.ceil() as i32).filter(|decade| decade % stride == 0);
            let values = decades.flat_map(|decade| factors.iter().map(move |factor| factor * 10f64.powi(decade)));
            values.filter(|value| (low..=high).contains(value)).collect()
        };
        let dense = [candidates(&[1.0, 2.0, 5.0], 1), candidates(&[1.0, 3.0], 1)];
        let sparse = (1..700).map(|stride| candidates(&[1.0], stride));
        dense.into_iter().chain(sparse).find(|ticks| ticks.len() <= most).unwrap_or_default()
    }

    fn even_ticks(&self, low: f64, high: f64, most: usize) -> Vec<f64> {
        let unit = 10f64.powf(((high - low) / most as f64).log10().floor());
        let unit = if self.whole { unit.max(1.0) } else { unit };
        let multiples = |step: f64| (low / step - 1e-9).ceil() as i64..=(high / step + 1e-9).floor() as i64;
        let steps = [1.0, 2.0, 5.0, 10.0, 20.0].map(|factor| factor * unit);
        let step = steps.into_iter().find(|&step| multiples(step).take(most + 1).count() <= most);
        step.map_or(Vec::new(), |step| multiples(step).map(|multiple| multiple as f64 * step).collect())
    }
}
