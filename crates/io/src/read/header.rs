//! Finds the header among a file's first rows: titles may stand above it and units below it, or there may be none.
//!
//! The first row with cells is the header unless there is strong evidence against it.

use std::collections::HashSet;

use lightmlp::table::text::{fold, is_gap, is_value};
use lightmlp::table::{Names, Presumption, positional_name};

use super::note::{Oddities, Oddity};
use super::{Heading, Problem, ReadNote, ReadOptions};

/// One of a file's first rows.
#[derive(Clone, Debug)]
pub(super) struct Row {
    pub line: usize,
    pub typed: Vec<String>,
}

/// What the rows of data are checked against.
#[derive(Debug)]
pub(super) struct Header {
    /// The line on which the data starts.
    pub start: usize,
    /// The rows of names and units, which may come again further down.
    pub repeatable: Vec<Vec<String>>,
    pub verbatim: Vec<bool>,
}

const SAMPLE_ROWS: usize = 100;
const SAMPLE_CELLS: usize = 200_000;
const MOST_TITLES: usize = 50;

/// Whether `rows` are enough to find the header in.
pub(super) fn is_sample_full(rows: &[Row]) -> bool {
    rows.len() >= SAMPLE_ROWS
        || (rows.len() > 4 && rows.iter().map(|row| row.typed.len()).sum::<usize>() > SAMPLE_CELLS)
}

impl Row {
    pub fn is_blank(&self) -> bool {
        self.filled() == 0
    }

    fn cell(&self, column: usize) -> &str {
        self.typed.get(column).map_or("", |cell| cell.trim())
    }

    fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        self.typed.iter().map(|cell| cell.trim())
    }

    fn filled(&self) -> usize {
        self.cells().filter(|cell| !cell.is_empty()).count()
    }

    /// The number of cells up to the last filled one.
    fn reach(&self) -> usize {
        self.typed.iter().rposition(|cell| !cell.trim().is_empty()).map_or(0, |last| last + 1)
    }

    fn is_same(&self, other: &Self) -> bool {
        self.cells().eq(other.cells())
    }
}

/// `rows` are the file's first rows, without the blank ones.
pub(super) fn find(rows: &[Row], options: &ReadOptions) -> Result<(Heading, Header), Problem> {
    if rows.is_empty() {
        return Err(Problem::Empty);
    }
    let sample = Sample::new(rows, &options.expected);
    let titles = if options.no_header { 0 } else { sample.titles() };
    let has_names = !options.no_header && sample.is_names(titles);
    let has_units = has_names && sample.is_units(titles + 1);
    let (top, data) = rows[titles..].split_at(usize::from(has_names) + usize::from(has_units));

    // Trailing separators make columns with no name and no cells.
    let reach = rows[titles..].iter().map(Row::reach).max().unwrap_or(0);
    let width = reach.min(rows[titles].typed.len());
    let names = match top.first() {
        Some(names) => Names::new(&names.typed[..width])?,
        None => Names::new(&(0..width).map(positional_name).collect::<Vec<_>>())?,
    };
    let words = |row: &Row| (0..width).map(|column| row.cell(column).to_owned()).collect();
    // A label may equal its column's name, and a row of numbers may equal a header of them.
    let may_repeat = width > 1 && top.first().is_some_and(|names| names.cells().any(is_word));
    let header = Header {
        start: data.first().map_or(usize::MAX, |row| row.line),
        repeatable: if may_repeat { top.iter().map(words).collect() } else { Vec::new() },
        verbatim: options.verbatim.of(&names),
    };

    let mut oddities = Oddities::default();
    rows[..titles].iter().for_each(|row| oddities.add(Oddity::Title, row.line));
    top.iter().skip(1).for_each(|row| oddities.add(Oddity::Units, row.line));
    let notes = Vec::from_iter((!has_names && !options.no_header).then_some(ReadNote::NoHeader));
    let heading =
        Heading { names, is_text: true, may_have_footer: true, presumption: Presumption::Dot, oddities, notes };
    Ok((heading, header))
}

fn is_word(cell: &str) -> bool {
    !is_gap(cell) && !is_value(cell)
}

struct Sample<'a> {
    rows: &'a [Row],
    /// The columns that hold numbers or dates in the later rows.
    valued: Vec<usize>,
    /// The number of cells that a full row has.
    width: usize,
    expected: HashSet<String>,
}

impl<'a> Sample<'a> {
    fn new(rows: &'a [Row], expected: &[String]) -> Self {
        let later = &rows[rows.len() / 2..];
        let mut reaches: Vec<usize> = later.iter().map(Row::reach).collect();
        reaches.sort_unstable();
        let width = reaches[reaches.len() * 3 / 4];
        let holds_values = |&column: &usize| {
            let filled = later.iter().rev().map(|row| row.cell(column)).filter(|cell| !is_gap(cell)).take(9);
            filled.map(|cell| if is_value(cell) { 1 } else { -1 }).sum::<i32>() > 0
        };
        let valued = (0..width).filter(holds_values).collect();
        Self { rows, valued, width, expected: expected.iter().map(|name| fold(name)).collect() }
    }

    /// How many of the expected names a row holds.
    fn matches(&self, row: &Row) -> usize {
        row.cells().map(fold).filter(|cell| self.expected.contains(cell)).collect::<HashSet<_>>().len()
    }

    fn holds_expected(&self, row: &Row) -> bool {
        !self.expected.is_empty() && self.matches(row) == self.expected.len()
    }

    /// The number of rows above the header.
    fn titles(&self) -> usize {
        let top = &self.rows[..self.rows.len().min(MOST_TITLES)];
        let mut titles = 0;
        for (next, row) in top.iter().enumerate().skip(1) {
            if self.is_better_header(next, titles) {
                titles = next;
            } else if row.filled() >= self.width && !row.cell(0).starts_with('#') {
                break;
            }
        }
        // Lines such as `Author,Ann` above a narrow table give themselves away only by lacking the expected names.
        let is_named = |row: &Row| self.holds_expected(row) && self.is_all_names(row);
        let named = top.iter().position(is_named).filter(|_| self.matches(&top[titles]) == 0);
        named.unwrap_or(titles)
    }

    fn is_better_header(&self, next: usize, current: usize) -> bool {
        let (first, row) = (&self.rows[current], &self.rows[next]);
        let (is_fuller, is_apart) = (row.filled() > first.filled(), row.line > self.rows[next - 1].line + 1);
        if self.is_slight(first) && is_fuller {
            return self.is_names(next) && self.matches(row) >= self.matches(first);
        }
        let is_comment = first.cell(0).starts_with("# ") && !row.cells().any(is_known_unit);
        (is_comment || ((is_fuller || is_apart) && !self.is_units_under(first, row)))
            && self.is_all_names(row)
            && self.matches(first) == 0
            && !row.is_same(first)
            && next + 1 < self.rows.len()
    }

    /// Whether a row has too few cells to be the header, or a full row of data.
    fn is_slight(&self, row: &Row) -> bool {
        row.filled() * 2 <= self.width || row.typed.len() < self.width
    }

    /// Whether a row has a word above every column of values, and no value.
    fn is_all_names(&self, row: &Row) -> bool {
        let named = self.valued.iter().filter(|&&column| is_word(row.cell(column))).count();
        // A frame's index has no name.
        named > 0 && named + usize::from(row.cell(0).is_empty()) >= self.valued.len() && !row.cells().any(is_value)
    }

    /// Whether a row holds names rather than data.
    fn is_names(&self, index: usize) -> bool {
        let (row, below) = (&self.rows[index], &self.rows[index + 1..]);
        let over_values = || self.valued.iter().map(|&column| row.cell(column));
        let values: Vec<&str> = over_values().filter(|cell| is_value(cell)).collect();
        let words = over_values().filter(|cell| is_word(cell)).count();
        if values.is_empty() {
            // Above columns of words, it is data only if each of its cells is a level of its column.
            let others = || below.iter().filter(|other| !other.is_same(row));
            let recurs = |(column, cell)| others().any(|other| other.cell(column) == cell);
            let is_data = row.filled() > 1 && row.cells().enumerate().all(recurs);
            return words > 0 || self.holds_expected(row) || !is_data;
        }
        // One word among values is more likely a typo, unless it is a name that was asked for.
        let is_named = row.cells().any(|cell| is_word(cell) && self.expected.contains(&fold(cell)));
        is_named || words >= values.len().min(2) || is_series(&values, row, below)
    }

    /// Whether a row holds the units of the columns: no value, but short words above numbers.
    fn is_units(&self, index: usize) -> bool {
        let Some(([.., names, row], below)) = self.rows.split_at_checked(index + 1) else { return false };
        let is_level = |(column, cell)| !is_gap(cell) && below.iter().any(|other| other.cell(column) == cell);
        !below.is_empty() && self.is_units_under(names, row) && !row.cells().enumerate().any(is_level)
    }

    fn is_units_under(&self, names: &Row, row: &Row) -> bool {
        let over_values = self.valued.iter().map(|&column| row.cell(column));
        let words: Vec<&str> = over_values.filter(|cell| !is_gap(cell)).collect();
        // `12o` is a typo, and `1/s` a unit.
        let may_be_unit =
            |cell: &&str| !is_value(cell) && (!cell.starts_with(|c: char| c.is_ascii_digit()) || cell.contains('/'));
        let is_plain = words.iter().any(|cell| is_known_unit(cell));
        let is_under_names = self.valued.iter().all(|&column| !names.cell(column).is_empty()) && !self.is_slight(names);
        let is_likely = is_plain || (row.line == names.line + 1 && (words.len() > 1 || row.filled() == 1));
        !words.is_empty()
            && words.iter().all(may_be_unit)
            && is_under_names
            && is_likely
            && !row.is_same(names)
            && self.matches(row) <= self.matches(names)
    }
}

fn is_known_unit(cell: &str) -> bool {
    const UNITS: [&str; 26] = [
        "%", "$", "€", "£", "°c", "°f", "mm", "cm", "m", "km", "mg", "g", "kg", "ml", "l", "ms", "s", "min", "h",
        "days", "years", "usd", "eur", "m/s", "unit", "units",
    ];
    (cell.starts_with(['(', '[']) && cell.ends_with([')', ']'])) || UNITS.contains(&fold(cell).as_str())
}

/// Whether numbers in the first row are names: 0, 1, 2, as a frame numbers its columns, or a run of years or of
/// wavelengths. They step evenly, and the rows below do not.
fn is_series(values: &[&str], row: &Row, below: &[Row]) -> bool {
    let step = |cells: &mut dyn Iterator<Item = &str>| {
        let numbers: Vec<i64> = cells.map(|cell| cell.parse::<i32>().ok().map(i64::from)).collect::<Option<_>>()?;
        let step = numbers.get(1)? - numbers[0];
        (step != 0 && numbers.windows(2).all(|pair| pair[1] - pair[0] == step)).then_some((numbers[0], step))
    };
    let Some((first, by)) = step(&mut values.iter().copied()) else { return false };
    let columns: Vec<usize> = (0..row.typed.len()).filter(|&column| is_value(row.cell(column))).collect();
    let under = |other: &'_ Row| step(&mut columns.iter().map(|&column| other.cell(column)));
    let is_whole_below = || below.iter().all(|other| columns.iter().all(|&c| other.cell(c).parse::<i64>().is_ok()));
    let is_year = |cell: &str| cell.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year));
    let is_telling = match (first, by) {
        _ if values.iter().all(|cell| is_year(cell)) => !below.iter().all(|other| is_year(other.cell(columns[0]))),
        (0, 1) => values.len() > 2 || !is_whole_below(),
        _ => values.len() > 3,
    };
    is_telling && !below.is_empty() && (values.len() == 2 || below.iter().all(|other| under(other).is_none()))
}
