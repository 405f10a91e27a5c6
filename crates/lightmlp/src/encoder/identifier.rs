//! Finds columns that only number the rows. In a file sorted by its target, they would give the target away.

use hashbrown::HashSet;

use crate::table::{positional_name, text::fold};

const NAMES: [&str; 17] = [
    "#",
    "no",
    "nr",
    "idx",
    "index",
    "row",
    "rowid",
    "rowname",
    "rownames",
    "rownum",
    "rownumber",
    "rowindex",
    "serial",
    "srno",
    "slno",
    "indexlevel0",
    "level0",
];

/// Whether the column at `position` holds distinct whole numbers under no name, or under an id's.
pub(super) fn is_row_counter(name: &str, position: usize, values: &[f64]) -> bool {
    let is_headerless = position == 0 && name == positional_name(0);
    if values.len() < 2 || !(is_headerless || is_id_name(name)) || values.iter().any(|value| value.fract() != 0.0) {
        return false;
    }
    // Without a header no column has a name, so distinct numbers alone prove too little.
    if is_headerless {
        return values.is_sorted_by(|a, b| a < b) && values[values.len() - 1] - values[0] < 1.5 * values.len() as f64;
    }
    let mut seen = HashSet::new();
    values.iter().all(|value| seen.insert(value.to_bits()))
}

fn is_id_name(name: &str) -> bool {
    let folded = fold(name);
    let words: Vec<&str> = folded.split(|c: char| !c.is_alphanumeric() && c != '#').filter(|w| !w.is_empty()).collect();
    folded.starts_with("unnamed: ")
        || [words.first(), words.last()].contains(&Some(&"id"))
        || name.ends_with("Id")
        || name.strip_suffix("ID").is_some_and(|start| start.ends_with(char::is_lowercase))
        || NAMES.contains(&words.concat().as_str())
}
