//! One cell, and its eight bytes in a column.

use std::fmt;

use super::{Mark, date};

/// What a cell holds. It displays as it was typed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    Empty,
    /// A number that came as one, or that was typed with more digits than a [`Decimal`] holds.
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

/// Digits with at most one dot or comma, kept as typed: `2.50` is not `2.5` as a label, and whether `1,234` is
/// near one or near a thousand is known only once the whole file is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decimal {
    negative: bool,
    digits: u64,
    places: u8,
    mark: Mark,
}

const MOST_DIGITS: usize = 13;
const POWERS: [f64; 16] = [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

impl Decimal {
    /// Reads `-12.50`, but no spelling that would not display the same, such as `+1`, `01` or `.5`.
    #[inline]
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let negative = text.first() == Some(&b'-');
        let text = &text[usize::from(negative)..];
        if text.len() > MOST_DIGITS + 1 {
            return None;
        }
        let (whole, digits) = leading_digits(text, 0);
        if whole == 0 || whole > MOST_DIGITS || (whole > 1 && text[0] == b'0') {
            return None;
        }
        let Some((&mark, fraction)) = text[whole..].split_first() else {
            return Some(Self { negative, digits, places: 0, mark: Mark::Dot });
        };
        let mark = Mark::from_byte(mark)?;
        let (places, digits) = leading_digits(fraction, digits);
        (places > 0 && places == fraction.len()).then_some(Self { negative, digits, places: places as u8, mark })
    }

    /// The mark that it was typed with, if any.
    #[inline]
    pub(super) fn mark(self) -> Option<Mark> {
        (self.places > 0).then_some(self.mark)
    }

    /// Whether its mark could as well be setting off thousands.
    #[inline]
    pub(super) fn is_ambiguous(self) -> bool {
        self.places == 3 && (1_000..1_000_000).contains(&self.digits)
    }

    /// Its value where `mark` is the decimal mark.
    #[inline]
    pub(super) fn value(self, mark: Mark) -> Option<f64> {
        let places =
            if self.places == 0 || self.mark == mark { self.places } else { self.is_ambiguous().then_some(0)? };
        // Both operands are exact, so the quotient is the correctly rounded value.
        let size = self.digits as i64 as f64 / POWERS[usize::from(places & 15)];
        Some(f64::from_bits(size.to_bits() | u64::from(self.negative) << 63))
    }
}

/// How many digits `text` starts with, and `value` with those digits added to its right.
#[inline]
fn leading_digits(text: &[u8], mut value: u64) -> (usize, u64) {
    let mut count = 0;
    while let Some(digit @ 0..=9) = text.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        value = value * 10 + u64::from(digit);
        count += 1;
    }
    (count, value)
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = 10u64.pow(self.places.into());
        write!(f, "{}{}", if self.negative { "-" } else { "" }, self.digits / unit)?;
        match self.mark() {
            Some(mark) => write!(f, "{}{:02$}", mark.char(), self.digits % unit, self.places.into()),
            None => Ok(()),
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

    #[inline]
    pub(super) fn decimal(Decimal { negative, digits, places, mark }: Decimal) -> Self {
        Self(DECIMAL | u64::from(negative) << 63 | (mark as u64) << 49 | u64::from(places) << 45 | digits)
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
