use super::cell::Unpacked;
use super::{Column, DateOrder, Mark, date, number, text, unit};

/// A column read as numbers or as dates. Each distinct text is parsed once.
#[derive(Clone, Debug)]
pub struct Values<'a> {
    column: &'a Column,
    texts: Vec<Result<f64, Fault>>,
    reading: Reading,
}

#[derive(Clone, Copy, Debug)]
enum Reading {
    Numbers(Option<Mark>),
    Dates(Option<DateOrder>),
}

/// Why a cell has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    #[error("is not a number")]
    NotANumber,
    #[error("is not a date")]
    NotADate,
    #[error("is infinite. Give a finite number, or leave the cell empty")]
    Infinite,
    #[error(
        "is ambiguous: its mark may set off decimals or thousands. Give the decimal mark: --decimal . or --decimal ,"
    )]
    AmbiguousMark,
    #[error("is ambiguous: the day or the month may come first. Say which with --day-first or --month-first")]
    AmbiguousOrder,
    #[error("does not have the decimal mark of the other numbers. Correct it, or give the mark with --decimal")]
    OtherMark,
    #[error(
        "does not have day and month in the order of the other dates. Correct it, or give --day-first or --month-first"
    )]
    OtherOrder,
}

impl Fault {
    /// Whether the cell is no number, or no date, in any notation.
    pub fn is_word(self) -> bool {
        matches!(self, Self::NotANumber | Self::NotADate)
    }
}

impl<'a> Values<'a> {
    /// Without a `mark`, the cells that depend on it are faults.
    pub fn numbers(column: &'a Column, mark: Option<Mark>) -> Self {
        Self::numbers_in("", column, mark)
    }

    /// As [`numbers`](Self::numbers), where `unit` may follow each.
    pub fn numbers_in(unit: &str, column: &'a Column, mark: Option<Mark>) -> Self {
        let read = |text: &str| choose_number(|mark| number::parse(unit::strip(text, unit), mark), mark);
        Self::new(column, Reading::Numbers(mark), read)
    }

    /// Without an `order`, the cells that depend on it are faults.
    pub fn dates(column: &'a Column, order: Option<DateOrder>) -> Self {
        let faults = [Fault::NotADate, Fault::AmbiguousOrder, Fault::OtherOrder];
        let read = |text: &str| choose(|order| date::parse(text, order), order, DateOrder::BOTH, faults);
        Self::new(column, Reading::Dates(order), read)
    }

    fn new(column: &'a Column, reading: Reading, read: impl Fn(&str) -> Result<f64, Fault>) -> Self {
        let texts = column.texts.iter().map(|text| if text::is_gap(text) { Ok(f64::NAN) } else { read(text) });
        Self { column, texts: texts.collect(), reading }
    }

    /// The finite value of a row, or NaN for a gap.
    #[inline(always)]
    pub fn get(&self, row: usize) -> Result<f64, Fault> {
        match (self.column.packed(row).unpack(), self.reading) {
            (Unpacked::Decimal(decimal), Reading::Numbers(mark)) => match mark.and_then(|mark| decimal.value(mark)) {
                Some(value) => Ok(value),
                None => choose_number(|mark| decimal.value(mark), mark),
            },
            (Unpacked::Number(value), Reading::Numbers(_)) => finite(value),
            (Unpacked::Time(milliseconds), Reading::Dates(_)) => Ok(date::seconds(milliseconds)),
            (Unpacked::Text(code), _) => self.texts[code],
            (Unpacked::Empty, _) => Ok(f64::NAN),
            (_, Reading::Numbers(_)) => Err(Fault::NotANumber),
            (_, Reading::Dates(_)) => Err(Fault::NotADate),
        }
    }

    /// Whether numbers are read without knowing the decimal mark.
    pub fn may_be_ambiguous(&self) -> bool {
        matches!(self.reading, Reading::Numbers(None))
    }

    /// The order in which dates are read, if it is known.
    pub fn date_order(&self) -> Option<DateOrder> {
        if let Reading::Dates(order) = self.reading { order } else { None }
    }
}

#[inline(never)]
fn choose_number(read: impl Fn(Mark) -> Option<f64>, mark: Option<Mark>) -> Result<f64, Fault> {
    choose(read, mark, Mark::BOTH, [Fault::NotANumber, Fault::AmbiguousMark, Fault::OtherMark])
}

/// A cell's value under the `known` convention, or its only value where none is known.
#[inline]
fn choose<T: Copy>(
    read: impl Fn(T) -> Option<f64>,
    known: Option<T>,
    both: [T; 2],
    [unreadable, ambiguous, other]: [Fault; 3],
) -> Result<f64, Fault> {
    if let Some(value) = known.and_then(&read) {
        return finite(value);
    }
    match both.map(read) {
        [None, None] => Err(unreadable),
        _ if known.is_some() => Err(other),
        [Some(first), Some(second)] if first != second => Err(ambiguous),
        [Some(value), _] | [_, Some(value)] => finite(value),
    }
}

#[inline]
fn finite(value: f64) -> Result<f64, Fault> {
    if value.is_finite() { Ok(value) } else { Err(Fault::Infinite) }
}
