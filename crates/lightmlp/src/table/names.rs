use std::sync::OnceLock;

use hashbrown::{HashMap, HashSet};

use super::dictionary::Dictionary;
use super::text::{excerpt, fold, tidy};
use super::{TableError, limits};

/// The distinct names of a table's columns.
///
/// Stray spaces go, unless they tell two names apart. An empty name becomes `Unnamed: 0` and a second `x` becomes
/// `x.1`. Those are the names that pandas gives, so a file and the frame read from it fit the same model.
#[derive(Clone, Debug)]
pub struct Names {
    names: Dictionary,
    /// The column of each folded name, or `None` where several share it.
    folded: OnceLock<HashMap<String, Option<usize>>>,
}

/// The name of a column in a file that has no header: `column_1` for index 0.
pub fn positional_name(index: usize) -> String {
    format!("column_{}", index + 1)
}

impl Names {
    pub fn new<S: AsRef<str>>(typed: &[S]) -> Result<Self, TableError> {
        if typed.len() > limits::COLUMNS {
            return Err(TableError::TooManyColumns(typed.len()));
        }
        let all = OnceLock::new();
        let is_typed =
            |name: &str| all.get_or_init(|| typed.iter().map(S::as_ref).collect::<HashSet<_>>()).contains(name);
        let mut names = Dictionary::default();
        let mut repeats = HashMap::new();
        for (index, raw) in typed.iter().map(S::as_ref).enumerate() {
            let name = match tidy(raw) {
                name if name.is_empty() => format!("Unnamed: {index}").into(),
                name if name != raw && is_typed(&name) => raw.into(),
                name => name,
            };
            let first = names.insert(&name);
            while names.len() == index {
                let repeat = repeats.entry(first).and_modify(|count| *count += 1).or_insert(1);
                let numbered = format!("{name}.{repeat}");
                if !is_typed(&numbered) {
                    names.insert(&numbered);
                }
            }
        }
        Ok(Self { names, folded: OnceLock::new() })
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The name of a column.
    ///
    /// # Panics
    /// If there is no such column.
    pub fn get(&self, column: usize) -> &str {
        self.names.get(column)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter()
    }

    /// The column of exactly this name, or else the only one that differs by case or spaces.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.names.find(name).or_else(|| self.names.find(&tidy(name))).or_else(|| *self.folded().get(&fold(name))?)
    }

    /// Like [`find`](Self::find), with exact matches served first and no column given to a second name.
    pub(super) fn find_all(&self, names: &[&str]) -> Vec<Option<usize>> {
        let mut found: Vec<_> = names.iter().map(|name| self.names.find(name)).collect();
        if found.contains(&None) {
            let mut taken: HashSet<usize> = found.iter().flatten().copied().collect();
            for (name, column) in names.iter().zip(&mut found).filter(|(_, column)| column.is_none()) {
                *column = self.find(name).filter(|&column| taken.insert(column));
            }
        }
        found
    }

    /// The name most like `name` among the columns that `admits` lets through.
    pub(super) fn nearest(&self, name: &str, admits: impl Fn(usize) -> bool) -> Option<&str> {
        let name = fold(&excerpt(name));
        let likeness = |other| strsim::normalized_damerau_levenshtein(&name, &fold(&excerpt(other)));
        let admitted = self.iter().enumerate().filter(|&(column, _)| admits(column));
        let scored = admitted.map(|(_, other)| (likeness(other), other));
        scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, other)| other)
    }

    fn folded(&self) -> &HashMap<String, Option<usize>> {
        self.folded.get_or_init(|| {
            let mut folded = HashMap::new();
            for (column, name) in self.iter().enumerate() {
                folded.entry(fold(name)).and_modify(|shared| *shared = None).or_insert(Some(column));
            }
            folded
        })
    }
}
