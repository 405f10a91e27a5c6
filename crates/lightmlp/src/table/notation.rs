//! Settles what `1,234` and `03/04/2025` mean, from the cells that can be read only one way.

use super::{Cell, Column, DateOrder, Mark, date, number, text};

/// How a table writes numbers and dates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Notation {
    pub mark: Convention<Mark>,
    pub date_order: Convention<DateOrder>,
    /// What holds where no cell proves the mark. A file's separator suggests it.
    pub presumption: Presumption,
}

/// How to read `1.234` and `1,234` where no other cell proves the decimal mark.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presumption {
    /// The mark is the dot, so they are about one and about a thousand.
    Dot,
    /// The first is about one, since three decimals are far more common than thousands set off by dots.
    DotUnlessCommas,
    /// Both are ambiguous.
    Neither,
}

/// What is known about one choice of notation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Convention<T> {
    /// No cell has proved it.
    Open,
    /// No cell has proved it, and some cells depend on it.
    Needed,
    Proved(T),
    /// The user said so.
    Given(T),
}

impl Default for Notation {
    fn default() -> Self {
        Self { mark: Convention::Open, date_order: Convention::Open, presumption: Presumption::Dot }
    }
}

impl Notation {
    /// This notation, with what it leaves open settled by `columns` where they can.
    pub fn settled_by(self, columns: &[Column]) -> Self {
        Self {
            mark: self.mark.settled_by(columns.iter().map(mark_votes), Mark::BOTH),
            date_order: self.date_order.settled_by(columns.iter().map(order_votes), DateOrder::BOTH),
            ..self
        }
    }

    pub(super) fn mark_of(&self, column: &Column) -> Option<Mark> {
        match self.mark {
            Convention::Given(mark) => Some(mark),
            // A column may differ from its file only where nothing in it is in doubt.
            Convention::Proved(mark) => Some(mark_votes(column).unanimous(Mark::BOTH).unwrap_or(mark)),
            Convention::Open | Convention::Needed => match self.presumption {
                Presumption::Dot => Some(Mark::Dot),
                Presumption::DotUnlessCommas => (!column.cells().any(has_comma)).then_some(Mark::Dot),
                Presumption::Neither => None,
            },
        }
    }

    pub(super) fn order_of(&self, column: &Column) -> Option<DateOrder> {
        match self.date_order {
            Convention::Given(order) => Some(order),
            Convention::Proved(order) => Some(order_votes(column).winner(DateOrder::BOTH).unwrap_or(order)),
            Convention::Open | Convention::Needed => None,
        }
    }
}

impl<T: Copy> Convention<T> {
    pub fn given(choice: Option<T>) -> Self {
        choice.map_or(Self::Open, Self::Given)
    }

    fn settled_by(self, columns: impl Iterator<Item = Votes>, choices: [T; 2]) -> Self {
        if matches!(self, Self::Proved(_) | Self::Given(_)) {
            return self;
        }
        let mut votes = Votes::default();
        columns.for_each(|column| votes.merge(column));
        votes.winner(choices).map_or(if votes.doubts > 0 { Self::Needed } else { self }, Self::Proved)
    }
}

/// How many cells prove each of two conventions, and how many have a different value under each.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Votes {
    proofs: [usize; 2],
    doubts: usize,
}

impl Votes {
    #[inline]
    pub fn add(&mut self, proof: Option<usize>) {
        *proof.map_or(&mut self.doubts, |choice| &mut self.proofs[choice]) += 1;
    }

    pub fn merge(&mut self, other: Self) {
        self.proofs = [0, 1].map(|choice| self.proofs[choice] + other.proofs[choice]);
        self.doubts += other.doubts;
    }

    /// The first choice wins a tie, so that the cells against it are reported.
    fn winner<T: Copy>(self, choices: [T; 2]) -> Option<T> {
        (self.proofs != [0, 0]).then(|| choices[usize::from(self.proofs[1] > self.proofs[0])])
    }

    fn unanimous<T: Copy>(self, choices: [T; 2]) -> Option<T> {
        self.winner(choices).filter(|_| self.doubts == 0 && self.proofs.contains(&0))
    }

    /// These votes and those of a column's texts. A column of words has no say: a `1,5` there is no number.
    fn with_texts(mut self, column: &Column, read: impl Fn(&str) -> [Option<f64>; 2]) -> Self {
        let (mut values, mut words) = (self.proofs[0] + self.proofs[1] + self.doubts, 0);
        for text in column.texts.iter() {
            let has_digit = text.contains(char::is_numeric);
            match if has_digit { read(text) } else { [None; 2] } {
                [None, None] => {
                    words += usize::from(!text::is_gap(text));
                    if words > values + HOPELESS {
                        break;
                    }
                    continue;
                }
                [Some(first), Some(second)] if first == second => {}
                [Some(_), Some(_)] => self.add(None),
                [_, second] => self.add(Some(usize::from(second.is_some()))),
            }
            values += 1;
        }
        if words > values { Self::default() } else { self }
    }
}

/// A lead of words over values after which the rest of a column is not worth reading.
const HOPELESS: usize = 1000;

fn has_comma(cell: Cell) -> bool {
    match cell {
        Cell::Decimal(decimal) => decimal.mark() == Some(Mark::Comma),
        Cell::Text(text) => text.contains(','),
        _ => false,
    }
}

fn mark_votes(column: &Column) -> Votes {
    column.marks.with_texts(column, |text| Mark::BOTH.map(|mark| number::parse(text, mark)))
}

fn order_votes(column: &Column) -> Votes {
    Votes::default().with_texts(column, |text| DateOrder::BOTH.map(|order| date::parse(text, order)))
}
