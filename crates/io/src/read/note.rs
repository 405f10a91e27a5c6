use std::collections::BTreeMap;
use std::fmt;

/// Something that reading left out or assumed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ReadNote {
    /// `first` is the line of the first such row, or its row in a sheet.
    Rows {
        oddity: Oddity,
        count: usize,
        first: usize,
        is_text: bool,
    },
    NoHeader,
    /// The sheet that was chosen, of several.
    Sheet(String),
    /// A Parquet column of lists or records.
    Nested(String),
}

/// A row that is not plain data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Oddity {
    Title,
    Units,
    Blank,
    RepeatedHeader,
    /// It has fewer cells than the header. It is kept.
    Short,
    Total,
    Remark,
}

impl fmt::Display for ReadNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Rows { oddity, count, first, is_text } => {
                let (verb, noun, rest) = match oddity {
                    Oddity::Title => ("left out", "title row", " above the header"),
                    Oddity::Units => ("left out", "units row", " below the header"),
                    Oddity::Blank => ("left out", "blank row", ""),
                    Oddity::RepeatedHeader => ("left out", "repeated header row", ""),
                    Oddity::Short => ("filled", "short row", " with gaps"),
                    Oddity::Total => ("left out", "total row", ""),
                    Oddity::Remark => ("left out", "remark", " below the table"),
                };
                let (plural, from) = if *count == 1 { ("", "") } else { ("s", "the first is ") };
                let unit = if *is_text { "line" } else { "row" };
                write!(f, "{verb} {count} {noun}{plural}{rest} ({from}{unit} {first})")
            }
            Self::NoHeader => f.write_str("found no header, so the columns are called column_1, column_2 and so on"),
            Self::Sheet(name) => write!(f, "read the sheet {name:?} (--sheet chooses another)"),
            Self::Nested(name) => write!(f, "left out {name:?}: its cells are lists or records"),
        }
    }
}

/// The number of rows with each oddity, and the first one's line.
#[derive(Clone, Debug, Default)]
pub(super) struct Oddities(BTreeMap<Oddity, (usize, usize)>);

impl Oddities {
    pub fn add(&mut self, oddity: Oddity, line: usize) {
        self.add_many(oddity, 1, line);
    }

    /// Adds those of `other`, whose lines were counted from a point `offset` lines into the file.
    pub fn merge(&mut self, other: &Self, offset: usize) {
        other.0.iter().for_each(|(&oddity, &(count, first))| self.add_many(oddity, count, first + offset));
    }

    pub fn count(&self, oddity: Oddity) -> usize {
        self.0.get(&oddity).map_or(0, |&(count, _)| count)
    }

    pub fn notes(&self, is_text: bool) -> impl Iterator<Item = ReadNote> {
        self.0.iter().map(move |(&oddity, &(count, first))| ReadNote::Rows { oddity, count, first, is_text })
    }

    fn add_many(&mut self, oddity: Oddity, more: usize, line: usize) {
        let (count, first) = self.0.entry(oddity).or_insert((0, line));
        (*count, *first) = (*count + more, line.min(*first));
    }
}
