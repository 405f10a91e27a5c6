use std::borrow::Cow;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Levels, Scale};
use crate::table::DateOrder;
use crate::table::date::{self, SECONDS_A_DAY};
use crate::table::text::count;

/// A column that a model uses.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Feature {
    pub name: String,
    pub kind: Kind,
}

/// What a column means.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Number(Numeric),
    /// Its values are Unix seconds. `order` is the training table's, and serves for tables that prove none.
    Date {
        numeric: Numeric,
        order: Option<DateOrder>,
    },
    Category(Levels),
}

/// How a column of numbers or dates becomes inputs. A gap is 0 in each part.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Numeric {
    /// An input each. Parts that were constant in training are not here.
    pub parts: Vec<(Part, Scale)>,
    /// Whether training had gaps, so that one more input flags them.
    pub flags_gaps: bool,
    /// A value such as -9999999 that lay far from all the others in training. It is read as a gap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub missing_code: Option<f64>,
    /// The least and greatest value in training.
    pub range: [f64; 2],
    /// What followed the numbers in training, such as `mm`. Later cells may have it or not.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub unit: String,
}

/// A quantity taken from a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    /// The value itself; for a date, the trend.
    Value,
    /// 1 to 12.
    Month,
    /// 0 for Monday to 6 for Sunday.
    Weekday,
    /// 0 up to 24, with its fraction.
    Hour,
}

impl Part {
    pub(super) const OF_DATES: [Self; 4] = [Self::Value, Self::Month, Self::Weekday, Self::Hour];

    /// This part of a value. A gap stays NaN.
    pub fn of(self, value: f64) -> f64 {
        match self {
            Self::Value => value,
            Self::Month if value.is_nan() => value,
            Self::Month => date::month(value).into(),
            // Unix time began on a Thursday.
            Self::Weekday => ((value / SECONDS_A_DAY).floor() + 3.0).rem_euclid(7.0),
            Self::Hour => value.rem_euclid(SECONDS_A_DAY) / 3600.0,
        }
    }

    pub(super) fn of_each(self, values: &[f64]) -> Cow<'_, [f64]> {
        if self == Self::Value { values.into() } else { values.iter().map(|&value| self.of(value)).collect() }
    }

    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Value => "",
            Self::Month => " (month)",
            Self::Weekday => " (weekday)",
            Self::Hour => " (hour)",
        }
    }
}

impl Kind {
    pub(super) fn is_sound(&self) -> bool {
        match self {
            Self::Number(numeric) | Self::Date { numeric, .. } => {
                numeric.parts.iter().all(|(_, scale)| scale.is_sound())
            }
            Self::Category(levels) => !levels.is_empty(),
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let gaps = |numeric: &Numeric| if numeric.flags_gaps { ", with gaps" } else { "" };
        match self {
            Self::Number(numeric) if !numeric.unit.is_empty() => {
                write!(f, "number in {}{}", numeric.unit, gaps(numeric))
            }
            Self::Number(numeric) => write!(f, "number{}", gaps(numeric)),
            Self::Date { numeric, .. } => write!(f, "date{}", gaps(numeric)),
            Self::Category(levels) => write!(f, "category, {}", count(levels.len(), "level")),
        }
    }
}
