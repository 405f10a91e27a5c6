//! The distinct values of a category or a target, and which spellings count as the same one.

use std::cmp::Reverse;
use std::sync::OnceLock;

use hashbrown::HashMap;
use serde::{Deserialize, Serialize};

use crate::table::text::{fold, is_gap, tidy};
use crate::table::{Cell, Mark, number};

/// Levels in a fixed order, which depends neither on the order of rows nor on how the file was saved.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Levels {
    names: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    aliases: Vec<(String, usize)>,
    #[serde(skip)]
    index: OnceLock<Index>,
}

#[derive(Clone, Debug, Default)]
struct Index {
    exact: HashMap<String, usize>,
    /// `None` where several levels share a key.
    loose: HashMap<String, Option<usize>>,
    has_cased_codes: bool,
}

impl PartialEq for Levels {
    fn eq(&self, other: &Self) -> bool {
        (&self.names, &self.aliases) == (&other.names, &other.aliases)
    }
}

/// A cell as typed, and how many rows hold it.
struct Spelling {
    typed: String,
    rows: usize,
    /// Spellings are one level only if their keys are equal.
    key: String,
}

impl Levels {
    /// The levels of cells with their counts, and the spellings that differ to the eye but were merged.
    pub(super) fn fit<'a>(cells: impl Iterator<Item = (Cell<'a>, usize)>) -> (Self, Vec<Vec<String>>) {
        let mut spellings: Vec<_> = cells.map(|(cell, rows)| Spelling::new(cell.to_string(), rows)).collect();
        spellings
            .sort_unstable_by(|a, b| (&a.key, Reverse(a.rows), &a.typed).cmp(&(&b.key, Reverse(b.rows), &b.typed)));
        spellings.dedup_by(|a, b| a.typed == b.typed);
        let is_numeric = spellings.iter().all(|spelling| is_gap(&spelling.key) || value(&spelling.key).is_some());
        let is_yes_or_no = spellings.iter().all(|spelling| matches!(spelling.key.as_str(), "y" | "n" | "t" | "f" | ""));

        let mut levels: Vec<Vec<&Spelling>> = Vec::new();
        for alike in spellings.chunk_by(|a, b| a.key == b.key) {
            if alike.len() == 1 || is_numeric || is_yes_or_no || !differences_matter(alike) {
                levels.push(alike.iter().collect());
            } else {
                let mut apart: Vec<_> = alike.iter().collect();
                apart.sort_by_cached_key(|spelling| tidy(&spelling.typed));
                levels.extend(apart.chunk_by(|a, b| tidy(&a.typed) == tidy(&b.typed)).map(<[_]>::to_vec));
            }
        }
        // Gaps come first however they are spelled, and numbers go by size.
        let size = |level: &[&Spelling]| is_numeric.then(|| value(&level[0].key)).flatten().unwrap_or(0.0);
        levels.sort_by_cached_key(|level| (!is_gap(&level[0].key), ordinal(size(level))));
        Self::gather(&levels)
    }

    fn gather(levels: &[Vec<&Spelling>]) -> (Self, Vec<Vec<String>>) {
        let (mut names, mut aliases, mut merged) = (Vec::new(), Vec::new(), Vec::new());
        for (code, level) in levels.iter().enumerate() {
            let name = tidy(&level[0].typed).into_owned();
            aliases.extend(level.iter().filter(|s| s.typed != name).map(|s| (s.typed.clone(), code)));
            if level.len() > 1 {
                merged.push(level.iter().map(|spelling| spelling.typed.clone()).collect());
            }
            names.push(name);
        }
        (Self { names, aliases, index: OnceLock::new() }, merged)
    }

    /// Each level in its most frequent spelling. The empty name is the level of empty cells.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Every spelling seen in training, with its level.
    pub fn spellings(&self) -> impl Iterator<Item = (&str, usize)> {
        let names = self.names.iter().enumerate().map(|(code, name)| (name.as_str(), code));
        names.chain(
            self.aliases.iter().filter(|(_, code)| *code < self.len()).map(|(text, code)| (text.as_str(), *code)),
        )
    }

    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// The level spelled exactly as `cell`, or else the only one that it can be another spelling of.
    pub fn code(&self, cell: Cell) -> Option<usize> {
        match cell {
            Cell::Text(text) => self.code_of(text),
            other => self.code_of(&other.to_string()),
        }
    }

    fn code_of(&self, text: &str) -> Option<usize> {
        let index = self.index.get_or_init(|| self.build_index());
        index.exact.get(text).or_else(|| index.exact.get(&*tidy(text))).copied().or_else(|| {
            let key = loose_key(text);
            index.loose.get(&key).copied().flatten().filter(|_| !(index.has_cased_codes && is_short_code(&key)))
        })
    }

    fn build_index(&self) -> Index {
        let exact = self.spellings().map(|(text, code)| (text.to_owned(), code)).collect();
        let mut index = Index { exact, ..Index::default() };
        for (code, name) in self.names.iter().enumerate() {
            let key = loose_key(name);
            index.has_cased_codes |= is_short_code(&key) && index.loose.contains_key(&key);
            index.loose.entry(key).and_modify(|shared| *shared = None).or_insert(Some(code));
        }
        index
    }
}

impl Spelling {
    fn new(typed: String, rows: usize) -> Self {
        Self { key: key(&typed), typed, rows }
    }
}

/// `text` folded; `2.50` and `2,5` both give `2.5`, since frames and spreadsheets respell numbers. A full stop
/// after a word goes too.
fn key(text: &str) -> String {
    let folded = fold(text);
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    match folded.split_once(['.', ',']) {
        Some((word, "")) if folded.ends_with('.') && word.ends_with(char::is_alphabetic) => word.to_owned(),
        // Three digits after a comma may be thousands.
        Some((_, fraction)) if fraction.len() == 3 && folded.contains(',') => folded,
        Some((whole, fraction)) if is_digits(whole.trim_start_matches('-')) && is_digits(fraction) => {
            format!("{whole}.{}", fraction.trim_end_matches('0')).trim_end_matches('.').to_owned()
        }
        _ => folded,
    }
}

/// Like [`key`], and blind to what else other programs change: leading zeros, and the word for a gap.
fn loose_key(text: &str) -> String {
    match key(text) {
        key if is_gap(&key) => String::new(),
        key if key.bytes().all(|byte| byte.is_ascii_digit()) => format!("0{}", key.trim_start_matches('0')),
        key => key,
    }
}

fn value(key: &str) -> Option<f64> {
    number::parse(key, Mark::Dot)
}

/// An integer that sorts as `value` does.
fn ordinal(value: f64) -> i64 {
    let size = value.abs().to_bits() as i64;
    if value < 0.0 { -size } else { size }
}

/// Whether spellings with one key name different things: genotypes (`AA`, `Aa`, `AaBb`), ratings (`AAA`, `Aaa`),
/// or versions among words (`1.1`, `1.10`).
fn differences_matter(alike: &[Spelling]) -> bool {
    let key = &alike[0].key;
    let is_oddly_cased = |spelling: &Spelling| {
        let typed = spelling.typed.trim();
        typed.chars().skip(1).any(char::is_uppercase) && typed.chars().any(char::is_lowercase)
    };
    is_short_code(key)
        || value(key).is_some()
        || (key.len() <= 6 && is_doubled(key) && alike.iter().any(is_oddly_cased))
}

fn is_doubled(key: &str) -> bool {
    key.as_bytes().chunks(2).all(|pair| pair.first() == pair.get(1))
}

fn is_short_code(key: &str) -> bool {
    const WORDS: [&str; 7] = ["no", "ok", "on", "up", "ja", "si", "sí"];
    let mut letters = key.chars();
    let Some(first) = letters.next().filter(|first| first.is_lowercase()) else { return false };
    (key.chars().count() <= 2 && !WORDS.contains(&key)) || letters.all(|letter| letter == first)
}
