//! Removes what people put under the data: totals that add up, and remarks.

use lightmlp::table::text::{fold, is_gap, is_value};
use lightmlp::table::{Cell, Table};

use super::note::{Oddities, Oddity};

/// The most rows that a footer has.
pub(super) const MOST_ROWS: usize = 16;

const SUMS: [&str; 12] = [
    "total",
    "totals",
    "totale",
    "totaal",
    "totaux",
    "sum",
    "summe",
    "suma",
    "somme",
    "gesamt",
    "gesamtergebnis",
    "合計",
];
const MEANS: [&str; 3] = ["mean", "average", "avg"];

/// The sums of each column over the chunks that have been handed out.
#[derive(Debug)]
pub(super) struct Totals(Vec<Sum>);

#[derive(Clone, Copy, Debug, Default)]
struct Sum {
    total: f64,
    magnitude: f64,
    terms: usize,
    nonzero: usize,
}

impl Totals {
    pub fn new(width: usize) -> Self {
        Self(vec![Sum::default(); width])
    }

    pub fn add(&mut self, table: &Table) {
        (0..self.0.len()).for_each(|column| self.0[column] = self.above(table, column, table.rows()));
    }

    /// The sum of a column's numbers above `row`.
    fn above(&self, table: &Table, column: usize, row: usize) -> Sum {
        let values = table.numbers(column);
        let numbers = (0..row).filter_map(|row| values.get(row).ok().filter(|value| !value.is_nan()));
        numbers.fold(self.0[column], |sum, value| Sum {
            total: sum.total + value,
            magnitude: sum.magnitude + value.abs(),
            terms: sum.terms + 1,
            nonzero: sum.nonzero + usize::from(value != 0.0),
        })
    }
}

pub(super) fn remove(table: &mut Table, earlier: &Totals, oddities: &mut Oddities) {
    let lowest = table.rows().saturating_sub(MOST_ROWS).max(1);
    // A total is followed only by remarks and other summaries, so the footer starts at the highest row that fits.
    let mut end = table.rows();
    let mut start = end;
    while start > lowest && (is_lone_text(table, start - 1) || label(table, start - 1).is_some()) {
        start -= 1;
    }
    let candidates = start.saturating_sub(1).max(lowest)..end;
    if let Some(first) = candidates.into_iter().find(|&row| is_total(table, row, earlier) || starts_remarks(table, row))
    {
        for row in first..end {
            let oddity = if is_lone_text(table, row) { Oddity::Remark } else { Oddity::Total };
            oddities.add(oddity, table.origin().lines.of(row));
        }
        end = first;
    }
    table.truncate(end);
}

fn texts(table: &Table, row: usize) -> impl Iterator<Item = &str> {
    table.columns().iter().filter_map(move |column| match column.cell(row) {
        Cell::Text(text) if !is_gap(text) && !is_value(text) => Some(text),
        _ => None,
    })
}

fn filled(table: &Table, row: usize) -> usize {
    table.columns().iter().filter(|column| !column.cell(row).to_string().trim().is_empty()).count()
}

/// The word that calls a row a sum or a mean.
fn label(table: &Table, row: usize) -> Option<&'static str> {
    texts(table, row).find_map(|text| {
        let text = fold(text);
        let has = |label: &&str| text.split(|c: char| !c.is_alphanumeric()).any(|word| word == *label);
        SUMS.into_iter().chain(MEANS).find(has)
    })
}

/// Whether a row holds nothing but words in its first cell.
fn is_lone_text(table: &Table, row: usize) -> bool {
    table.columns().len() > 1
        && matches!(table.columns()[0].cell(row), Cell::Text(_))
        && filled(table, row) == 1
        && texts(table, row).count() == 1
}

/// Whether the rows from `row` on are sentences rather than half-empty rows of data.
fn starts_remarks(table: &Table, row: usize) -> bool {
    if !(row..table.rows()).all(|row| is_lone_text(table, row)) {
        return false;
    }
    let lines = &table.origin().lines;
    let text = texts(table, row).next().map(fold).unwrap_or_default();
    let is_apart = lines.of(row) > lines.of(row - 1) + 1;
    let is_under_values = is_value(&table.columns()[0].cell(row - 1).to_string());
    ["source:", "note:", "notes:", "# ", "* ", "©", "```"].iter().any(|start| text.starts_with(start))
        || (text.contains(' ') && (is_apart || is_under_values))
}

/// With a label, one column that adds up is enough, rounded or not. Without one, every number must add up exactly.
fn is_total(table: &Table, row: usize, earlier: &Totals) -> bool {
    let mut numbers = (0..table.columns().len()).filter_map(|column| {
        if matches!(table.columns()[column].cell(row), Cell::Text(text) if !is_value(text)) {
            return None;
        }
        let value = table.numbers(column).get(row).ok().filter(|value| !value.is_nan())?;
        Some((value, earlier.above(table, column, row)))
    });
    let adds_up = |value: f64, sum: Sum, slack: f64| (value - sum.total).abs() <= slack * sum.magnitude;
    match label(table, row) {
        Some(label) if MEANS.contains(&label) => {
            // A level may be called "average" too, and lie near the mean in one column by chance.
            let is_mean = |(value, sum): (f64, Sum)| sum.nonzero > 2 && adds_up(value * sum.terms as f64, sum, 1e-3);
            let verdicts: Vec<bool> = numbers.map(is_mean).collect();
            verdicts.len() > 1 && !verdicts.contains(&false) && texts(table, row).count() == 1
        }
        Some(_) => numbers.any(|(value, sum)| sum.nonzero > 1 && value != 0.0 && adds_up(value, sum, 1e-3)),
        None => {
            let tally = |telling, (value, sum): (f64, Sum)| {
                adds_up(value, sum, 1e-9).then_some(telling + usize::from(sum.nonzero > 4 && value != 0.0))
            };
            let is_alone = table.columns().len() > 1 && filled(table, row) == 1;
            numbers.try_fold(0, tally).is_some_and(|telling| telling > 1 || (telling == 1 && is_alone))
        }
    }
}
