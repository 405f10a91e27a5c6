//! Dates and times as people type them, as Unix seconds.
//!
//! A time with an offset is moved to UTC. A time of day alone counts from zero.

use std::fmt;

use jiff::civil::{Date, DateTime, date};
use jiff::{SignedDuration, Timestamp, tz::Offset};
use serde::{Deserialize, Serialize};

/// Which comes first in `03/04/2025`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

impl DateOrder {
    pub const BOTH: [Self; 2] = [Self::DayFirst, Self::MonthFirst];
}

pub const SECONDS_A_DAY: f64 = 86_400.0;
const EPOCH: Date = date(1970, 1, 1);
const LONGEST: usize = 64;
const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// Hours from UTC. The North American names are those of RFC 2822.
const ZONES: [(&str, i64); 10] = [
    ("EST", -5),
    ("EDT", -4),
    ("CST", -6),
    ("CDT", -5),
    ("MST", -7),
    ("MDT", -6),
    ("PST", -8),
    ("PDT", -7),
    ("CET", 1),
    ("CEST", 2),
];

/// The Unix seconds of `text`, to the millisecond. `order` matters only where the spelling leaves it open.
pub fn parse(text: &str, order: DateOrder) -> Option<f64> {
    let text = Some(text.trim()).filter(|text| (4..=LONGEST).contains(&text.len()))?;
    let (day, milliseconds) = match text.find(':') {
        None => (text, 0),
        Some(colon) => {
            let day = text[..colon].trim_end_matches(|c: char| c.is_ascii_digit());
            (day, clock(&text[day.len()..], day.is_empty())?)
        }
    };
    let days = if day.is_empty() { 0 } else { calendar(day, order)?.duration_since(EPOCH).as_secs() / 86_400 };
    Some(seconds(days * 86_400_000 + milliseconds))
}

/// Unix milliseconds as seconds.
pub fn seconds(milliseconds: i64) -> f64 {
    milliseconds as f64 / 1000.0
}

/// The month, from 1 to 12, of a moment in Unix seconds.
pub fn month(seconds: f64) -> i8 {
    let moment = Timestamp::from_second(seconds.floor() as i64).unwrap_or(Timestamp::MAX);
    Offset::UTC.to_datetime(moment).month()
}

/// Writes Unix milliseconds in ISO form, without the time at midnight.
pub(super) fn write(f: &mut fmt::Formatter<'_>, milliseconds: i64) -> fmt::Result {
    let moment = DateTime::from(EPOCH).saturating_add(SignedDuration::from_millis(milliseconds));
    write!(f, "{}", moment.date())?;
    if milliseconds % 86_400_000 == 0 { Ok(()) } else { write!(f, " {}", moment.time()) }
}

fn calendar(text: &str, order: DateOrder) -> Option<Date> {
    let text = text.trim_end_matches(['T', ' ', ',', '_']);
    let mut fields = text.split(['-', '/', '.', ' ', ',']).filter(|field| !field.is_empty()).peekable();
    fields.next_if(|field| named(field, &WEEKDAYS).is_some());
    let (first, second, third) = (fields.next()?, fields.next()?, fields.next());
    if fields.next().is_some() || !text.starts_with(|c: char| c.is_ascii_alphanumeric()) {
        return None;
    }
    let is_name = |field| named(field, &MONTHS).is_some();
    let (year, month, day) = match third {
        None if first.len() == 4 && second.len() == 2 && text.contains('-') => (first, second, "1"),
        None if is_name(first) && second.len() == 4 => (second, first, "1"),
        None => return None,
        Some(third) if is_name(first) => (third, first, second),
        Some(third) if first.len() == 4 && !first.ends_with(char::is_alphabetic) => (first, second, third),
        Some(third) if is_name(second) => (third, second, first),
        // `1.2.10` is a version and `1 2 10` a list.
        Some(third) if third.len() == 2 && !text.contains('/') && (text.len() != 8 || text.contains([' ', ','])) => {
            return None;
        }
        // No country writes the month first with dots.
        Some(third) if text.contains('.') || order == DateOrder::DayFirst => (third, second, first),
        Some(third) => (third, first, second),
    };
    let year = match (year.len(), digits(year, 4)?) {
        (4, year @ 1..) => year,
        (2, year @ 69..) => 1900 + year,
        (2, year) => 2000 + year,
        _ => return None,
    };
    let month = digits(month, 2).or_else(|| named(month, &MONTHS))?;
    let day = ["st", "nd", "rd", "th"].iter().find_map(|suffix| day.strip_suffix(suffix)).unwrap_or(day);
    Date::new(year as i16, month as i8, digits(day, 2)? as i8).ok()
}

/// Milliseconds from midnight UTC of `14:30`, `2:30:15.5 pm` or `14:30:00+01:00`. A duration may pass 24 hours.
fn clock(text: &str, may_be_duration: bool) -> Option<i64> {
    let (time, rest) = text.split_at(text.find(|c| !matches!(c, '0'..='9' | ':' | '.' | ',')).unwrap_or(text.len()));
    let (time, fraction) = time.split_once(['.', ',']).unwrap_or((time, "0"));
    let mut fields = time.split(':');
    let sixtieths = |field: &str| digits(field, 2).filter(|&value| field.len() == 2 && value <= 60);
    let (mut hours, minutes) = (digits(fields.next()?, 3)?, sixtieths(fields.next()?)?);
    let seconds = fields.next().map_or(Some(0), sixtieths)?;
    let milliseconds = digits(fraction, 9)? * 1000 / 10i64.pow(fraction.len() as u32);

    let mut rest = rest.trim_start();
    if let Some(half) = ["am", "pm"].iter().position(|half| rest.get(..2).is_some_and(|r| r.eq_ignore_ascii_case(half)))
    {
        hours = (hours <= 12).then_some(hours % 12 + 12 * half as i64)?;
        rest = rest[2..].trim_start();
    }
    let minutes = minutes - offset_minutes(rest)?;
    let is_valid = fields.next().is_none() && (hours <= 24 || may_be_duration);
    is_valid.then_some(((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds)
}

fn offset_minutes(text: &str) -> Option<i64> {
    if let Some((_, hours)) = ZONES.iter().find(|(name, _)| *name == text) {
        return Some(hours * 60);
    }
    let text = ["Z", "UTC", "GMT"].iter().find_map(|zone| text.strip_prefix(zone)).unwrap_or(text);
    if text.is_empty() {
        return Some(0);
    }
    let (hours, minutes) = text.strip_prefix(['+', '-'])?.split_at_checked(2)?;
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.strip_prefix(':').unwrap_or(minutes), 2)? };
    let size = digits(hours, 2).filter(|&hours| hours <= 14)? * 60 + minutes;
    Some(if text.starts_with('-') { -size } else { size })
}

fn digits(field: &str, most: usize) -> Option<i64> {
    let is_valid = (1..=most).contains(&field.len()) && field.bytes().all(|byte| byte.is_ascii_digit());
    is_valid.then(|| field.bytes().fold(0, |value, digit| value * 10 + i64::from(digit - b'0')))
}

/// The position, from 1, of the name that `field` spells in full or cuts short.
fn named(field: &str, names: &[&str]) -> Option<i64> {
    if field.len() < 3 || !field.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }
    let found = names.iter().position(|name| name.get(..field.len()).is_some_and(|n| n.eq_ignore_ascii_case(field)));
    found.map(|index| index as i64 + 1)
}
