//! Text made safe for markup, measured, and fitted into a width.

/// The font size of every label, in the figure's units.
pub const SIZE: f64 = 12.0;

/// Safe between tags and inside a double-quoted attribute. XML allows no control characters, even escaped.
pub fn escape(text: &str) -> String {
    let printable = text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    html_escape::encode_double_quoted_attribute(&printable).into_owned()
}

/// A generous estimate for Arial and its likes, since the reader's font is unknown.
pub fn width(text: &str) -> f64 {
    text.chars().map(advance).sum()
}

fn advance(c: char) -> f64 {
    SIZE * match c {
        ' ' | '.' | ',' | ':' | ';' | '\'' | 'i' | 'j' | 'l' | 't' | 'f' | 'I' => 0.29,
        'r' | '-' | '(' | ')' => 0.35,
        'm' | 'w' | 'M' | 'W' | '%' | '@' | '…' | '\u{2e80}'.. => 1.02,
        _ if c.is_uppercase() || c == '&' => 0.78,
        _ => 0.59,
    }
}

/// Cuts the middle out of a text that is too wide: long names often differ only at the end.
pub fn shorten(text: &str, room: f64) -> String {
    if width(text) <= room {
        return text.to_owned();
    }
    let take = |chars: &mut dyn Iterator<Item = char>, share: f64| -> Vec<char> {
        let mut left = share * (room - advance('…'));
        chars
            .take_while(|&c| {
                left -= advance(c);
                left >= 0.0
            })
            .collect()
    };
    let (head, tail) = (take(&mut text.chars(), 0.65), take(&mut text.chars().rev(), 0.35));
    head.into_iter().chain(['…']).chain(tail.into_iter().rev()).collect()
}

/// A number as people read it: three significant digits, more for whole numbers, and an exponent at the extremes.
pub fn number(value: f64) -> String {
    digits(value, 3)
}

/// As [`number`], to `significant` digits.
pub fn digits(value: f64, significant: usize) -> String {
    let scientific = format!("{value:.*e}", significant.saturating_sub(1));
    let rounded: f64 = scientific.parse().expect("Rust reads the numbers that it writes");
    let plain_below = 10f64.powi(significant.max(6) as i32);
    let text = match rounded.abs() {
        0.0 => "0".to_owned(),
        size if size < 1e-3 || size >= plain_below => format!("{rounded:e}"),
        size if size >= 10f64.powi(significant as i32) => format!("{value:.0}"),
        _ => rounded.to_string(),
    };
    text.replace('-', "−")
}
