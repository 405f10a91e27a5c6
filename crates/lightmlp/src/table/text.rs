//! When two spellings are the same word.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::{DateOrder, Mark, date, number};

const GAPS: [&str; 26] = [
    "",
    "na",
    "n/a",
    "nan",
    "-nan",
    "null",
    "?",
    "none",
    "nil",
    "nat",
    "<na>",
    "n.a.",
    "\\n",
    "-",
    "--",
    "–",
    "—",
    ".",
    "missing",
    "unknown",
    "#n/a",
    "#div/0!",
    "#value!",
    "#null!",
    "0000-00-00",
    "0000-00-00 00:00:00",
];

/// Whether `text` stands for a missing value when it is among numbers or dates.
pub fn is_gap(text: &str) -> bool {
    let text = text.trim();
    GAPS.iter().any(|gap| gap.eq_ignore_ascii_case(text))
}

/// Whether `text` is a number or a date in any notation.
pub fn is_value(text: &str) -> bool {
    Mark::BOTH.iter().any(|&mark| number::parse(text, mark).is_some())
        || DateOrder::BOTH.iter().any(|&order| date::parse(text, order).is_some())
}

/// `text` without the differences that nobody can see: stray spaces, and accents stored apart from their letters.
pub fn tidy(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("  ") {
        return text.into();
    }
    let visible: String = text.nfc().filter(|c| !matches!(c, '\u{feff}' | '\u{200b}')).collect();
    visible.split_whitespace().collect::<Vec<_>>().join(" ").into()
}

/// [`tidy`], in lower case, and with the full-width letters of East Asian keyboards as ordinary ones.
pub fn fold(text: &str) -> String {
    let text = tidy(text).to_lowercase();
    if text.contains(|c| matches!(c, '！'..='～')) { text.nfkc().collect() } else { text }
}

/// The start of `text`, short enough for a message.
pub fn excerpt(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Four significant digits.
pub fn figure(value: f64) -> String {
    match value.abs() {
        0.0 => "0".to_owned(),
        size @ 1e-3..1e9 => format!("{value:.*}", (3.0 - size.log10().floor()).max(0.0) as usize),
        _ => format!("{value:.3e}"),
    }
}

/// `1 row`, `2 rows`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
