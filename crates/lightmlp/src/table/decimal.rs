//! The spelling that nearly every number in a file has: digits, with at most one dot or comma.
//!
//! Reading a large file is mostly this, so it avoids branches on signs and lengths, which come at random.

use std::fmt;

use super::Mark;

/// A number kept as typed: `2.50` is not `2.5` as a label, and whether `1,234` is near one or near a thousand is
/// known only once the whole file is read.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Decimal {
    pub(super) negative: bool,
    /// All the digits, as one whole number.
    pub(super) digits: u64,
    /// How many of them follow the mark.
    pub(super) places: u8,
    pub(super) mark: Mark,
}

/// The digits that always fit in a `u64`.
const MOST_DIGITS: usize = 19;
const POWERS: [u64; MOST_DIGITS + 1] = {
    let (mut powers, mut place) = ([1; MOST_DIGITS + 1], 1);
    while place <= MOST_DIGITS {
        powers[place] = 10 * powers[place - 1];
        place += 1;
    }
    powers
};
/// The first 64 significant bits of one over each power from 10 up. Multiplying by them is far quicker than dividing.
const RECIPROCALS: [u64; MOST_DIGITS + 1] = {
    let (mut reciprocals, mut place) = ([0; MOST_DIGITS + 1], 1);
    while place <= MOST_DIGITS {
        reciprocals[place] = ((1 << (64 + POWERS[place].ilog2())) / POWERS[place] as u128) as u64;
        place += 1;
    }
    reciprocals
};

impl Decimal {
    /// Reads `-12.50`, but no spelling that would not display the same, such as `+1`, `01` or `.5`.
    #[inline(always)]
    pub(super) fn parse(text: &[u8]) -> Option<Self> {
        let negative = *text.first()? == b'-';
        let text = &text[usize::from(negative)..];
        let (whole, digits) = leading_digits(text, 0);
        if whole == 0 || whole > MOST_DIGITS || (whole > 1) & (text[0] == b'0') {
            return None;
        }
        let Some((&mark, fraction)) = text[whole..].split_first() else {
            return Some(Self { negative, digits, places: 0, mark: Mark::Dot });
        };
        let (mark, places) = (Mark::from_byte(mark)?, fraction.len());
        if places == 0 || places + whole - usize::from(digits == 0) > MOST_DIGITS {
            return None;
        }
        let digits = match text.last_chunk() {
            None => Some(leading_digits(fraction, digits)).filter(|&(count, _)| count == places)?.1,
            Some(last) if places <= 8 => digits * POWERS[places] + last_digits(last, places)?,
            Some(last) => {
                let (second, third) = (places.min(16) - 8, places.saturating_sub(16));
                let digits = digits * POWERS[8] + last_digits(fraction.first_chunk()?, 8)?;
                let digits = digits * POWERS[second] + last_digits(fraction[second..].first_chunk()?, second)?;
                digits * POWERS[third] + last_digits(last, third)?
            }
        };
        Some(Self { negative, digits, places: places as u8, mark })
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

    /// The value of a decimal of at most 15 digits, where `mark` is the decimal mark.
    #[inline]
    pub(super) fn value(self, mark: Mark) -> Option<f64> {
        let places =
            if self.places == 0 || self.mark == mark { self.places } else { self.is_ambiguous().then_some(0)? };
        // Both operands are exact, so the quotient is correctly rounded.
        Some(self.signed(self.digits as i64 as f64 / POWERS[usize::from(places & 15)] as i64 as f64))
    }

    /// The correctly rounded value of a fraction of any length, taking its own mark for the decimal mark.
    #[inline]
    pub(super) fn long_value(self) -> f64 {
        let (places, zeros) = (usize::from(self.places), self.digits.leading_zeros());
        let product = u128::from(self.digits.unbounded_shl(zeros)) * u128::from(RECIPROCALS[places]);
        // This is under the true quotient by less than 2, which nearly always leaves no doubt of how that rounds.
        let quotient = (product >> 65) as i64;
        if quotient as f64 != (quotient + 2) as f64 {
            return self.value_by_text();
        }
        let unshift = f64::from_bits(u64::from(1024 - zeros - POWERS[places].ilog2()) << 52);
        self.signed(quotient as f64 * unshift)
    }

    #[cold]
    fn value_by_text(self) -> f64 {
        Self { mark: Mark::Dot, ..self }.to_string().parse().expect("a decimal displays as a number")
    }

    #[inline]
    fn signed(self, size: f64) -> f64 {
        f64::from_bits(size.to_bits() | u64::from(self.negative) << 63)
    }
}

/// How many digits `text` starts with, and `value` with those digits added to its right.
#[inline(always)]
fn leading_digits(text: &[u8], mut value: u64) -> (usize, u64) {
    let mut count = 0;
    while let Some(digit @ 0..=9) = text.get(count).map(|byte| byte.wrapping_sub(b'0')) {
        value = value.wrapping_mul(10).wrapping_add(digit.into());
        count += 1;
    }
    (count, value)
}

/// The value of the last `count` of eight bytes, if they are digits. All are converted at once, in one register.
#[inline(always)]
fn last_digits(bytes: &[u8; 8], count: usize) -> Option<u64> {
    const EACH: u64 = u64::MAX / 0xff;
    let ones = (u64::from_le_bytes(*bytes) ^ (EACH * 0x30)) & !u64::MAX.unbounded_shr(8 * count as u32);
    if (ones | ones.wrapping_add(EACH * 6)) & (EACH * 0xf0) != 0 {
        return None;
    }
    let pairs = (ones * 10 + (ones >> 8)) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs * 100 + (pairs >> 16)) & 0x0000_ffff_0000_ffff;
    Some((fours & 0xffff) * 10_000 + (fours >> 32))
}

impl fmt::Display for Decimal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let unit = POWERS[usize::from(self.places)];
        write!(f, "{}{}", if self.negative { "-" } else { "" }, self.digits / unit)?;
        match self.mark() {
            Some(mark) => write!(f, "{}{:02$}", mark.char(), self.digits % unit, self.places.into()),
            None => Ok(()),
        }
    }
}
