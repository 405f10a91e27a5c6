//! What a model remembers of its training.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnosis::Profile;
use crate::encoder;
use crate::metrics::Scores;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The rows of the training table that had a target.
    pub rows: usize,
    pub notes: Vec<Note>,
    /// Which rows all the scores here come from.
    pub scored_on: ScoredOn,
    pub scored_rows: usize,
    pub scores: Scores,
    /// The scores of always answering with the training rows' mean, or their shares of the classes.
    pub constant: Scores,
    /// The scores of a ridge or logistic regression. Only networks are compared with one.
    pub linear: Option<Scores>,
    /// How the columns' values were spread, to tell later whether they have drifted.
    pub profile: Profile,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ScoredOn {
    /// Each row is predicted by the members that did not train on it.
    OutOfFold,
    /// A random share of the table.
    HeldOut,
    /// The rows with the latest times.
    Latest,
    /// A table given for the purpose.
    ValidationSet,
    Training,
}

/// Something about a fit that its owner should hear of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Note {
    /// A decision about the table.
    Table(encoder::Note),
    /// Rows that were copies of others, and became their weights.
    Copies(usize),
    /// Validation was wanted, but there were too few rows, groups or times to set any aside.
    NotValidated,
    /// Classes with no row among those scored.
    UnvalidatedClasses(Vec<String>),
    /// Rows of the validation set whose label is not in the training table.
    UnknownLabels(usize),
    /// A column that predicts the target almost perfectly by itself.
    GivesTargetAway(String),
    /// A linear model has replaced the networks.
    Straight,
}

impl fmt::Display for ScoredOn {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfFold => "out-of-fold",
            Self::HeldOut => "on a validation set held out at random",
            Self::Latest => "on a validation set of the latest rows",
            Self::ValidationSet => "on the given validation set",
            Self::Training => "on the training rows",
        })
    }
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 5;
        match self {
            Self::Table(note) => note.fmt(f),
            Self::Copies(rows) => write!(f, "{rows} of the rows are exact copies of others, and add to their weights"),
            Self::NotValidated => {
                f.write_str("could not validate: there are too few rows, or groups or times, to hold any out")
            }
            Self::UnvalidatedClasses(labels) => {
                let shown: Vec<_> = labels.iter().take(SHOWN).map(|label| format!("{label:?}")).collect();
                let noun = if labels.len() == 1 { "class" } else { "classes" };
                write!(f, "could not validate the {noun} {}", shown.join(", "))?;
                if labels.len() > SHOWN {
                    write!(f, " and {} more", labels.len() - SHOWN)?;
                }
                f.write_str(": no row could be held out")
            }
            Self::UnknownLabels(rows) => {
                write!(f, "left out {rows} of the validation rows, since no training row has their label")
            }
            Self::Straight => f.write_str(
                "the target is linear in the columns, so the model is a straight line, \
                 which also holds beyond the training rows",
            ),
            Self::GivesTargetAway(column) => write!(
                f,
                "column {column:?} gives the target away by itself; \
                 if it is not known at the time of prediction, leave it out with --ignore"
            ),
        }
    }
}
