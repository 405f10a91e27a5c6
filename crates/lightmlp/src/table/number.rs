//! Numbers as people type them: `1.234,5`, `1 234`, `12%`, `$5`, `(3)`, `−2`, `1E3`.

use unicode_normalization::UnicodeNormalization;

/// The character between a number's whole part and its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Dot,
    Comma,
}

impl Mark {
    pub const BOTH: [Self; 2] = [Self::Dot, Self::Comma];

    #[inline]
    pub fn from_byte(byte: u8) -> Option<Self> {
        match byte {
            b'.' => Some(Self::Dot),
            b',' => Some(Self::Comma),
            _ => None,
        }
    }

    pub fn char(self) -> char {
        match self {
            Self::Dot => '.',
            Self::Comma => ',',
        }
    }
}

const MINUS: [char; 3] = ['-', '−', '–'];
const CURRENCIES: [&str; 22] = [
    "US$", "R$", "A$", "C$", "$", "€", "£", "¥", "￥", "₹", "₩", "₽", "₺", "₪", "USD", "EUR", "GBP", "CHF", "JPY",
    "kr", "zł", "Kč",
];

/// The value of `text` where `mark` is the decimal mark. `12%` is 0.12, as in a spreadsheet.
pub fn parse(text: &str, mark: Mark) -> Option<f64> {
    if !text.is_ascii() && text.contains(|c| matches!(c, '０'..='９')) {
        return parse(&text.nfkc().collect::<String>(), mark);
    }
    let mut affixes = Affixes::default();
    let body = affixes.strip(text);
    if affixes.signs > 1 || affixes.units > 1 {
        return None;
    }
    let is_infinity = body == "∞" || body.eq_ignore_ascii_case("inf") || body.eq_ignore_ascii_case("infinity");
    let size = if is_infinity { f64::INFINITY } else { unsigned(body, mark, if affixes.percent { -2 } else { 0 })? };
    Some(if affixes.negative { -size } else { size })
}

/// The value and mark of a bare number such as `1.5e-07` or `+.12345`, if it has one reading only.
///
/// Short ones and those without a mark may be labels or ids, so they are left to be kept as text.
#[inline]
pub(super) fn parse_long(text: &str) -> Option<(f64, Mark)> {
    if text.len() < 7 || !text.ends_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || c == '+').as_bytes();
    let mark = Mark::from_byte(*rest.first()?).filter(|_| rest.len() != 4)?;
    let value: f64 = match mark {
        Mark::Dot => fast_float2::parse(text).ok()?,
        Mark::Comma => fast_float2::parse(text.replacen(',', ".", 1)).ok()?,
    };
    value.is_finite().then_some((value, mark))
}

/// The signs and units round a number.
#[derive(Default)]
struct Affixes {
    negative: bool,
    percent: bool,
    signs: usize,
    units: usize,
}

impl Affixes {
    /// Takes them off in any order, since `-$5`, `$-5`, `($5)` and `5 €-` all occur.
    fn strip<'a>(&mut self, mut text: &'a str) -> &'a str {
        loop {
            text = text.trim();
            let bracketed = || text.strip_prefix('(')?.strip_suffix(')');
            let priced = |currency: &&str| text.strip_prefix(currency).or_else(|| text.strip_suffix(currency));
            // Every word of a column of text comes here, and one byte rules out nearly every currency.
            let ends = |text: &str| (text.bytes().next(), text.bytes().next_back());
            let is_near = |currency: &&&str| ends(currency).0 == ends(text).0 || ends(currency).1 == ends(text).1;
            if let Some(rest) = text.strip_prefix(MINUS).or_else(|| text.strip_suffix('-')).or_else(bracketed) {
                (text, self.negative, self.signs) = (rest, true, self.signs + 1);
            } else if let Some(rest) = text.strip_prefix('+') {
                (text, self.signs) = (rest, self.signs + 1);
            } else if let Some(rest) = text.strip_suffix('%') {
                (text, self.percent, self.units) = (rest, true, self.units + 1);
            } else if let Some(rest) = CURRENCIES.iter().filter(is_near).find_map(priced) {
                (text, self.units) = (rest, self.units + 1);
            } else {
                return text;
            }
        }
    }
}

/// The value of digits with an optional fraction and exponent, times ten to the power of `shift`.
fn unsigned(text: &str, mark: Mark, shift: i32) -> Option<f64> {
    let (mantissa, exponent) = match text.split_once(['e', 'E']) {
        Some((mantissa, exponent)) => (mantissa, exponent.replace(MINUS, "-").parse::<i32>().ok()?),
        None => (text, 0),
    };
    let (whole, fraction) = mantissa.split_once(mark.char()).unwrap_or((mantissa, ""));
    let may_be_grouped = mantissa.len() == text.len();
    if !(is_digits(whole) || (may_be_grouped && is_grouped(whole))) || !is_digits(fraction) {
        return None;
    }
    let mut plain: String = whole.chars().filter(char::is_ascii_digit).collect();
    plain.extend([".", fraction]);
    // Shifting the exponent, unlike dividing, gives `7%` exactly the value of `0.07`.
    let exponent = exponent.saturating_add(shift);
    if exponent != 0 {
        plain.extend(["e", &exponent.to_string()]);
    }
    fast_float2::parse(plain).ok()
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether `whole` is in groups of thousands, or in India's `12,34,567`.
fn is_grouped(whole: &str) -> bool {
    let Some(separator @ ('.' | ',' | ' ' | '\u{a0}' | '\u{202f}' | '\u{2009}' | '\'' | '’')) =
        whole.chars().find(|c| !c.is_ascii_digit())
    else {
        return false;
    };
    let mut groups = whole.split(separator);
    let (Some(first), Some(last)) = (groups.next(), groups.next_back()) else { return false };
    let all_of = |width| groups.clone().all(|group| group.len() == width && is_digits(group));
    (1..=3).contains(&first.len())
        && !first.starts_with('0')
        && last.len() == 3
        && is_digits(last)
        && (all_of(3) || (separator == ',' && first.len() < 3 && all_of(2)))
}
