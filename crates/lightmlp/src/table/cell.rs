//! One cell, and its eight bytes in a column.

use std::fmt;

use super::{Decimal, Mark, date};

/// What a cell holds. It displays as it was typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// A number that came as one, or that was typed with an exponent or more than 13 digits.
    Number(f64),
    Decimal(Decimal),
    /// Unix milliseconds.
    Time(i64),
    Text(&'a str),
}

impl fmt::Display for Cell<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Empty => Ok(()),
            Self::Number(value) if value == 0.0 || (1e-5..1e16).contains(&value.abs()) => write!(f, "{value}"),
            Self::Number(value) => write!(f, "{value:e}"),
            Self::Decimal(decimal) => decimal.fmt(f),
            Self::Time(milliseconds) => date::write(f, milliseconds),
            Self::Text(text) => f.write_str(text),
        }
    }
}

/// A cell in eight bytes: the bits of an `f64`, with every other kind of cell stored in the spare bits of a NaN.
///
/// ```text
/// sign | 11 ones | kind: 2 bits | 50 bits: a text's code, a time, or a decimal's mark (1), places (4) and digits (45)
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Packed(u64);

/// A [`Cell`] whose text is still a code in its column's dictionary.
pub(super) enum Unpacked {
    Empty,
    Number(f64),
    Decimal(Decimal),
    Time(i64),
    Text(usize),
}

const PAYLOAD: u64 = (1 << 50) - 1;
const TEXT: u64 = 0x7ff << 52 | 1 << 50;
const TIME: u64 = 0x7ff << 52 | 2 << 50;
const DECIMAL: u64 = 0x7ff << 52 | 3 << 50;
const TIME_ZERO: i64 = 1 << 49;

impl Packed {
    pub(super) const EMPTY: Self = Self(TEXT | PAYLOAD);

    #[inline]
    pub(super) fn number(value: f64) -> Self {
        if value.is_nan() { Self::EMPTY } else { Self(value.to_bits()) }
    }

    /// `None` if it has too many digits.
    #[inline]
    pub(super) fn decimal(Decimal { negative, digits, places, mark }: Decimal) -> Option<Self> {
        let bits = DECIMAL | u64::from(negative) << 63 | (mark as u64) << 49 | u64::from(places) << 45 | digits;
        (digits < 1 << 45 && places < 16).then_some(Self(bits))
    }

    pub(super) fn time(milliseconds: i64) -> Self {
        Self(TIME | (milliseconds.clamp(-TIME_ZERO, TIME_ZERO - 1) + TIME_ZERO) as u64)
    }

    pub(super) fn text(code: usize) -> Self {
        Self(TEXT | code as u64)
    }

    #[inline]
    pub(super) fn unpack(self) -> Unpacked {
        let payload = self.0 & PAYLOAD;
        match self.0 & DECIMAL {
            DECIMAL => Unpacked::Decimal(Decimal {
                negative: self.0 >> 63 == 1,
                digits: payload & ((1 << 45) - 1),
                places: (payload >> 45 & 15) as u8,
                mark: if payload >> 49 == 0 { Mark::Dot } else { Mark::Comma },
            }),
            TEXT if self == Self::EMPTY => Unpacked::Empty,
            TEXT => Unpacked::Text(payload as usize),
            TIME => Unpacked::Time(payload as i64 - TIME_ZERO),
            _ => Unpacked::Number(f64::from_bits(self.0)),
        }
    }
}
