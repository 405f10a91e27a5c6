//! Fills the matrix, a block of rows at a time, so that the block stays in cache while each column is written.

use std::fmt;

use hashbrown::HashMap;
use lightmlp_kernels::prefer_huge_pages;
use ndarray::Array2;

use super::{EncodeError, Encoder, Kind, Numeric, Scaling, share};
use crate::table::text::count;
use crate::table::{Cell, Column, Fault, Mark, Packed, Table, Values};

/// A table as a network sees it.
#[derive(Clone, Debug)]
pub struct Encoded {
    pub x: Array2<f32>,
    /// The columns with cells of a sort that training never saw.
    pub unseen: Vec<Unseen>,
}

/// Counts of one column's cells that training never saw.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Unseen {
    pub column: String,
    /// Cells with a new level.
    pub levels: usize,
    /// Gaps, where training had none.
    pub gaps: usize,
}

const BLOCK_ROWS: usize = 512;
const SHARE_ROWS: usize = 8 * BLOCK_ROWS;
const UNSEEN: f32 = -1.0;

impl Encoder {
    /// Encodes every row. Columns are found by name, and their kinds come from training.
    pub fn encode(&self, table: &Table, threads: usize) -> Result<Encoded, EncodeError> {
        self.encode_rows(table, &(0..table.rows()).collect::<Vec<_>>(), threads)
    }

    /// Encodes some rows.
    pub fn encode_rows(&self, table: &Table, rows: &[usize], threads: usize) -> Result<Encoded, EncodeError> {
        let columns = table.find_all(&self.names())?;
        let (sources, width) = self.sources(table, &columns, rows);
        let mut x = vec![0.0; rows.len() * width];
        prefer_huge_pages(&x);
        let shares = rows.chunks(SHARE_ROWS).zip(x.chunks_mut(SHARE_ROWS * width.max(1)));
        let mut shares: Vec<_> = shares.map(|(rows, x)| (rows, x, Ok(Vec::new()))).collect();
        share(threads, rows.len() * width, &mut shares, |_, (rows, x, outcome)| {
            *outcome = fill(&sources, self.scaling, rows, x, width);
        });

        let mut totals = vec![Tally::default(); sources.len()];
        for (_, _, outcome) in shares {
            let advice = ", but the model was trained on a column of them. Correct it or empty it";
            let tallies =
                outcome.map_err(|(feature, fault)| EncodeError::fault(table, columns[feature], fault, advice))?;
            for (total, tally) in totals.iter_mut().zip(tallies) {
                *total = Tally { levels: total.levels + tally.levels, gaps: total.gaps + tally.gaps };
            }
        }
        let unseen = self.features.iter().zip(totals).filter(|(_, tally)| tally.levels + tally.gaps > 0);
        Ok(Encoded {
            x: Array2::from_shape_vec((rows.len(), width), x).expect("x was made with this shape"),
            unseen: unseen.map(|(f, Tally { levels, gaps })| Unseen { column: f.name.clone(), levels, gaps }).collect(),
        })
    }

    /// Each feature's cells and its places in a matrix row, and that row's width.
    fn sources<'a>(&'a self, table: &'a Table, columns: &[usize], rows: &[usize]) -> (Vec<Source<'a>>, usize) {
        let layout = self.layout();
        let [mut number, mut flag, mut code] = [0, layout.numbers, layout.numbers + layout.flags];
        let take = |next: &mut usize, places: usize| std::mem::replace(next, *next + places);
        let sources = self.features.iter().zip(columns).map(|(feature, &index)| {
            let column = &table.columns()[index];
            let (numeric, cells) = match &feature.kind {
                Kind::Number(numeric) => (numeric, numbers_near(numeric, table, index, rows)),
                Kind::Date { numeric, order } => (numeric, table.dates(index, *order)),
                Kind::Category(levels) => {
                    let code_of = |cell| levels.code(column.open(cell)).map_or(UNSEEN, |code| code as f32);
                    let codes = column.counts(rows).into_keys().map(|cell| (cell, code_of(cell))).collect();
                    return Source::Category { column, codes, at: take(&mut code, 1) };
                }
            };
            let flag_at = numeric.flags_gaps.then(|| take(&mut flag, 1));
            Source::Numeric { numeric, cells, at: take(&mut number, numeric.parts.len()), flag_at }
        });
        (sources.collect(), layout.width())
    }
}

/// A column's numbers. A file of a few rows may not prove its decimal mark; but the two readings of `1,234` are a
/// thousandfold apart, so it is settled where only one of them is near what training saw.
pub(crate) fn numbers_near<'a>(numeric: &Numeric, table: &'a Table, column: usize, rows: &[usize]) -> Values<'a> {
    let (values, [low, high]) = (table.numbers_in(&numeric.unit, column), numeric.range);
    if !values.may_be_ambiguous() {
        return values;
    }
    let sizes =
        if low * high > 0.0 { low.abs().min(high.abs()) / 10.0 } else { 0.0 }..=low.abs().max(high.abs()) * 10.0;
    let doubtful = rows.iter().filter(|&&row| values.get(row) == Err(Fault::AmbiguousMark));
    let is_near =
        |reading: &Values| doubtful.clone().all(|&row| reading.get(row).is_ok_and(|x| sizes.contains(&x.abs())));
    let read = |mark| Values::numbers_in(&numeric.unit, &table.columns()[column], Some(mark));
    let mut near = Mark::BOTH.into_iter().map(read).filter(is_near);
    if let (Some(only), None) = (near.next(), near.next()) { only } else { values }
}

enum Source<'a> {
    Numeric { numeric: &'a Numeric, cells: Values<'a>, at: usize, flag_at: Option<usize> },
    Category { column: &'a Column, codes: HashMap<Packed, f32>, at: usize },
}

#[derive(Clone, Copy, Default)]
struct Tally {
    levels: usize,
    gaps: usize,
}

/// A feature's index, with a row and what is wrong in it.
type Failure = (usize, (usize, Fault));

fn fill(
    sources: &[Source],
    scaling: Scaling,
    rows: &[usize],
    x: &mut [f32],
    width: usize,
) -> Result<Vec<Tally>, Failure> {
    let mut tallies = vec![Tally::default(); sources.len()];
    let (mut values, mut inputs) = (Vec::new(), Vec::new());
    for (rows, x) in rows.chunks(BLOCK_ROWS).zip(x.chunks_mut(BLOCK_ROWS * width)) {
        let mut put = |at: usize, inputs: &[f32]| {
            x.chunks_exact_mut(width).zip(inputs).for_each(|(row, &input)| row[at] = input);
        };
        values.resize(rows.len(), 0.0);
        inputs.resize(rows.len(), 0.0);
        for (feature, (source, unseen)) in sources.iter().zip(&mut tallies).enumerate() {
            match source {
                Source::Numeric { numeric, cells, at, flag_at } => {
                    for (value, &row) in values.iter_mut().zip(rows) {
                        *value = cells.get(row).map_err(|fault| (feature, (row, fault)))?;
                    }
                    if let Some(code) = numeric.missing_code {
                        values.iter_mut().filter(|value| **value == code).for_each(|value| *value = f64::NAN);
                    }
                    for (at, &(part, scale)) in (*at..).zip(&numeric.parts) {
                        scaling.apply(scale, &part.of_each(&values), &mut inputs);
                        put(at, &inputs);
                    }
                    if let Some(at) = *flag_at {
                        inputs.iter_mut().zip(&values).for_each(|(flag, value)| *flag = value.is_nan().into());
                        put(at, &inputs);
                    } else {
                        unseen.gaps += values.iter().filter(|value| value.is_nan()).count();
                    }
                }
                Source::Category { column, codes, at } => {
                    for (input, &row) in inputs.iter_mut().zip(rows) {
                        *input = codes[&column.packed(row)];
                        if *input == UNSEEN {
                            *if column.cell(row) == Cell::Empty { &mut unseen.gaps } else { &mut unseen.levels } += 1;
                        }
                    }
                    put(*at, &inputs);
                }
            }
        }
    }
    Ok(tallies)
}

impl Unseen {
    /// Adds the counts of one more chunk of rows to `total`.
    pub fn merge(total: &mut Vec<Self>, more: Vec<Self>) {
        let known: HashMap<String, usize> = total.iter().enumerate().map(|(i, old)| (old.column.clone(), i)).collect();
        for new in more {
            match known.get(&new.column).map(|&index| &mut total[index]) {
                Some(old) => (old.levels, old.gaps) = (old.levels + new.levels, old.gaps + new.gaps),
                None => total.push(new),
            }
        }
    }
}

impl fmt::Display for Unseen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let levels =
            (self.levels > 0).then(|| format!("{} with a level never seen in training", count(self.levels, "cell")));
        let gaps = (self.gaps > 0).then(|| format!("{}, where training had none", count(self.gaps, "gap")));
        write!(f, "column {:?} has {}", self.column, levels.into_iter().chain(gaps).collect::<Vec<_>>().join(", and "))
    }
}
