//! Units typed into the cells, as in `39.1 mm`.

use std::collections::BTreeMap;

use super::{Column, Mark, number};

/// With no more distinct cells than this, such as `36 months` and `60 months`, a column serves well as categories.
const FEW: usize = 20;
const SAMPLE: usize = 200;
const LONGEST: usize = 12;
/// These change a number's size, so they may not be dropped.
const MULTIPLIERS: [&str; 6] = ["k", "K", "M", "B", "bn", "million"];

/// The unit that follows the number in many of a column's cells.
pub fn common(column: &Column) -> Option<&str> {
    let mut counts = BTreeMap::<&str, usize>::new();
    for unit in column.texts.iter().take(SAMPLE).filter_map(of) {
        *counts.entry(unit).or_default() += 1;
    }
    counts.into_iter().max_by_key(|&(_, cells)| cells).filter(|&(_, cells)| cells > FEW).map(|(unit, _)| unit)
}

fn of(text: &str) -> Option<&str> {
    let (size, unit) = text.split_at(text.rfind(|c: char| c.is_ascii_digit())? + 1);
    let unit = unit.trim();
    let is_unit = unit.starts_with(|c: char| c.is_alphabetic() || c == '°') && unit.len() <= LONGEST;
    let is_number = || Mark::BOTH.iter().any(|&mark| number::parse(size, mark).is_some());
    (is_unit && !MULTIPLIERS.contains(&unit) && is_number()).then_some(unit)
}

/// `text` without `unit` at its end. Letter case counts, since `mW` is not `MW`.
pub(super) fn strip<'a>(text: &'a str, unit: &str) -> &'a str {
    // Comparing with an empty string is slow under AVX-512, since its address is not mapped.
    if unit.is_empty() { text } else { text.trim_end().strip_suffix(unit).unwrap_or(text) }
}
