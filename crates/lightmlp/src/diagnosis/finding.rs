//! One thing that is wrong with a fit.

use std::fmt;

use serde::{Serialize, Serializer};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    pub kind: Kind,
    /// What was measured, in a sentence.
    pub evidence: String,
    /// What to do, in a sentence that names the `flags`.
    pub advice: String,
    /// Arguments for the next `lightmlp train`, in place of any of the same names. Empty where new rows are needed.
    pub flags: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One column gives the target away.
    Leak,
    /// A column's values have shifted since training.
    Drift,
    /// The learning rate is too high.
    Unstable,
    /// Sigmoid or tanh units sit on their flat tails.
    Saturated,
    /// Units compute the same as others in their layer.
    DuplicateUnits,
    /// Units are off on every row.
    DeadUnits,
    /// The first layer gets a tiny share of the gradient.
    VanishingGradient,
    /// The model does much worse on new rows than on its own.
    Overfit,
    /// Training ended too soon.
    NotConverged,
    /// Other starting weights do clearly better.
    PoorMinimum,
    /// The prediction is the same for every row.
    ConstantOutput,
    /// The model is no better than a linear one.
    Underfit,
}

impl Kind {
    /// Its name in text and JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Leak => "leak",
            Self::Drift => "drift",
            Self::Unstable => "unstable",
            Self::Saturated => "saturated",
            Self::DuplicateUnits => "duplicate-units",
            Self::DeadUnits => "dead-units",
            Self::VanishingGradient => "vanishing-gradient",
            Self::Overfit => "overfit",
            Self::NotConverged => "not-converged",
            Self::PoorMinimum => "poor-minimum",
            Self::ConstantOutput => "constant-output",
            Self::Underfit => "underfit",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Kind {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// A remedy in words, and as flags.
#[derive(Clone, Debug)]
pub(super) struct Advice {
    pub text: String,
    pub flags: Vec<String>,
}

impl Advice {
    /// `flags` are separated by spaces.
    pub fn new(remedy: &str, flags: impl AsRef<str>) -> Self {
        let flags = flags.as_ref();
        Self { text: format!("{remedy}: {flags}"), flags: flags.split(' ').map(str::to_owned).collect() }
    }
}

impl Finding {
    pub(super) fn new(kind: Kind, evidence: String, Advice { text, flags }: Advice) -> Self {
        Self { kind, evidence, advice: text, flags }
    }
}

/// A share, as `37%`. Only none and all are shown as 0% and 100%.
pub(super) fn percent(share: f64) -> String {
    let percent = 100.0 * share;
    format!("{:.0}%", if 0.0 < share && share < 1.0 { percent.clamp(1.0, 99.0) } else { percent })
}

/// A setting to one significant digit, as it would be typed.
pub(super) fn rounded(value: f64) -> f64 {
    format!("{value:.0e}").parse().expect("Rust reads the numbers that it writes")
}
