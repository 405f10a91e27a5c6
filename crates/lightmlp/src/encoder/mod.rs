//! Decides what each column of a [`Table`](crate::table::Table) means, and turns tables into matrices.
//!
//! A matrix has a row per table row and three blocks of columns, each in the order of the features:
//!
//! ```text
//! [ scaled numbers and parts of dates | 0/1 flags for gaps | one code per category, -1 for an unseen level ]
//! ```
//!
//! ```
//! use lightmlp::encoder::{Roles, Scaling, prepare};
//! use lightmlp::table::{Column, Table};
//!
//! let table = Table::new([
//!     ("mass", Column::from_texts(["3,750.5", "NA", "5,200", "4,900"])),
//!     ("island", Column::from_texts(["Dream", "Biscoe", "biscoe", "Biscoe"])),
//!     ("species", Column::from_texts(["Adelie", "Gentoo", "Gentoo", "Gentoo"])),
//! ])?;
//! let prepared = prepare(&table, &Roles::target("species"), Scaling::Robust, 1)?;
//! assert_eq!(prepared.x.row(1).to_vec(), [0.0, 1.0, 0.0]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod encode;
mod error;
mod feature;
mod fit;
mod identifier;
mod levels;
mod note;
mod prepare;
mod roles;
mod scale;
mod survey;
mod target;

pub(crate) use encode::numbers_near;
pub use encode::{Encoded, Unseen};
pub use error::EncodeError;
pub use feature::{Feature, Kind, Numeric, Part};
pub use levels::Levels;
pub use note::{Note, Omission};
pub use prepare::{Prepared, groups, prepare, times, weights};
pub use roles::{Roles, Task};
pub use scale::{Scale, Scaling};
use serde::{Deserialize, Serialize};
pub use target::{Answers, Output, Target};

use crate::threads::Team;

/// What was learned about a table's columns: enough to encode any other table in the same way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Encoder {
    pub scaling: Scaling,
    pub features: Vec<Feature>,
}

/// The sizes of a matrix's three blocks.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Layout {
    pub numbers: usize,
    pub flags: usize,
    /// The number of levels of each category.
    pub levels: Vec<usize>,
}

impl Layout {
    /// The number of matrix columns.
    pub fn width(&self) -> usize {
        self.numbers + self.flags + self.levels.len()
    }
}

/// One column of the matrix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    /// The index of the feature that it comes from.
    pub feature: usize,
    /// Such as `mass`, `mass (gap)` or `sold (month)`.
    pub name: String,
}

impl Encoder {
    pub fn layout(&self) -> Layout {
        let mut layout = Layout::default();
        for feature in &self.features {
            match &feature.kind {
                Kind::Number(numeric) | Kind::Date { numeric, .. } => {
                    layout.numbers += numeric.parts.len();
                    layout.flags += usize::from(numeric.flags_gaps);
                }
                Kind::Category(levels) => layout.levels.push(levels.len()),
            }
        }
        layout
    }

    /// What each column of the matrix holds.
    pub fn inputs(&self) -> Vec<Input> {
        let [mut numbers, mut flags, mut codes] = [const { Vec::new() }; 3];
        for (feature, Feature { name, kind }) in self.features.iter().enumerate() {
            let input = |suffix| Input { feature, name: format!("{name}{suffix}") };
            match kind {
                Kind::Number(numeric) | Kind::Date { numeric, .. } => {
                    numbers.extend(numeric.parts.iter().map(|(part, _)| input(part.suffix())));
                    flags.extend(numeric.flags_gaps.then(|| input(" (gap)")));
                }
                Kind::Category(_) => codes.push(input("")),
            }
        }
        [numbers, flags, codes].concat()
    }

    /// The names of the columns that a table must have.
    pub fn names(&self) -> Vec<&str> {
        self.features.iter().map(|feature| feature.name.as_str()).collect()
    }

    /// Checks an encoder that was loaded rather than fitted.
    pub fn check(&self) -> Result<(), EncodeError> {
        match self.features.iter().find(|feature| !feature.kind.is_sound()) {
            Some(feature) => Err(EncodeError::Unsound(feature.name.clone())),
            None if self.features.is_empty() => Err(EncodeError::NoFeatures { left_out: Vec::new() }),
            None => Ok(()),
        }
    }
}

/// Runs `work` on each item, on no more threads than `cells` cells are worth.
fn share<T: Send>(threads: usize, cells: usize, items: &mut [T], work: impl Fn(usize, &mut T) + Sync) {
    const CELLS_A_THREAD: usize = 50_000;
    Team::new(threads.min(cells / CELLS_A_THREAD).min(items.len())).for_each(items, work);
}
