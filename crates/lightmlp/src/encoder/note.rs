use std::fmt;

use serde::{Deserialize, Serialize};

use super::Task;
use crate::table::text::count;

/// A decision about a table that its owner should hear of.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "note", rename_all = "snake_case")]
pub enum Note {
    /// The task, where the target's cells chose it.
    Task {
        task: Task,
        reason: String,
    },
    RowsWithoutTarget {
        rows: usize,
    },
    /// A value such as -9999999, far from all the others, was taken to mean "missing".
    MissingCode {
        column: String,
        code: f64,
    },
    LeftOut {
        column: String,
        reason: Omission,
    },
    /// Spellings that are read as one level: the first is its name.
    Merged {
        column: String,
        spellings: Vec<Vec<String>>,
    },
}

/// Why a column is not a feature.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Omission {
    Ignored,
    Empty,
    Constant,
    AllDistinct,
    RowCounter,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Task { task: task @ Task::Classification, reason } => {
                write!(f, "{task}, since {reason} (--task regression changes that)")
            }
            Self::Task { task, reason } => write!(f, "{task}, since {reason} (--task classification changes that)"),
            Self::RowsWithoutTarget { rows } => write!(f, "left out {} with no target", count(*rows, "row")),
            Self::MissingCode { column, code } => {
                write!(f, "took {code} in {column:?} to mean \"missing\": it is far from every other value")
            }
            Self::LeftOut { column, reason } => write!(f, "left out {column:?}: {reason}"),
            Self::Merged { column, spellings } => {
                const SHOWN: usize = 3;
                let join = |words: &Vec<String>| words.iter().map(|w| format!("{w:?}")).collect::<Vec<_>>().join(" = ");
                let shown: Vec<_> = spellings.iter().take(SHOWN).map(join).collect();
                write!(f, "merged spellings in {column:?}: {}", shown.join(", "))?;
                if spellings.len() > SHOWN { write!(f, " and {} more", spellings.len() - SHOWN) } else { Ok(()) }
            }
        }
    }
}

impl fmt::Display for Omission {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Ignored => "ignored, as asked",
            Self::Empty => "it is empty",
            Self::Constant => "it is constant",
            Self::AllDistinct => "it has a new text in every row, as an id has (--use keeps it)",
            Self::RowCounter => "it looks like a row counter or an id (--use keeps it)",
        })
    }
}
