use std::fmt;

use serde::{Deserialize, Serialize};

use super::EncodeError;
use crate::table::Table;

/// Whether a model predicts a label or a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Classification,
    Regression,
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Classification { "classification" } else { "regression" })
    }
}

/// What the user says about columns, by name. Every other column is a feature if it can be one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Roles {
    /// One column, or several for regression.
    pub targets: Vec<String>,
    /// `None` lets the target's cells decide.
    pub task: Option<Task>,
    pub ignore: Vec<String>,
    /// Features to keep although they look like ids.
    pub keep: Vec<String>,
    /// Features to read as categories, whatever they look like.
    pub categorical: Vec<String>,
    /// Row weights. Not a feature.
    pub weight: Option<String>,
    /// Rows with the same cell here belong together. Not a feature, unless it is in `keep` too.
    pub group: Option<String>,
    /// Puts the rows in order of time. It stays a feature.
    pub time: Option<String>,
}

/// How a column takes part in the features.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Free,
    Kept,
    Categorical,
    Ignored,
    /// A target, the weights or the groups.
    Taken,
}

impl Roles {
    /// Roles that name the target alone.
    pub fn target(name: impl Into<String>) -> Self {
        Self { targets: vec![name.into()], ..Self::default() }
    }

    /// The role of each column of `table`.
    pub(super) fn assign(&self, table: &Table) -> Result<Vec<Role>, EncodeError> {
        let claims = [
            (self.targets.as_slice(), Role::Taken, "a target"),
            (self.weight.as_slice(), Role::Taken, "the weights"),
            (&self.ignore, Role::Ignored, "ignored"),
            (&self.keep, Role::Kept, "a feature to use"),
            (&self.categorical, Role::Categorical, "a categorical feature"),
        ];
        let mut roles = vec![(Role::Free, ""); table.columns().len()];
        for (names, role, second) in claims {
            for name in names {
                let slot = &mut roles[table.find(name)?];
                match (*slot, role) {
                    ((Role::Free, _), _) | ((Role::Kept | Role::Categorical, _), Role::Kept | Role::Categorical) => {
                        *slot = (role, second);
                    }
                    ((Role::Ignored, _) | (Role::Taken, "the weights"), Role::Ignored) => {}
                    ((_, first), _) => return Err(EncodeError::TwoRoles { column: name.clone(), first, second }),
                }
            }
        }
        if let Some(name) = &self.group
            && let (role @ Role::Free, _) = &mut roles[table.find(name)?]
        {
            *role = Role::Taken;
        }
        Ok(roles.into_iter().map(|(role, _)| role).collect())
    }
}
