//! Splits text into records.
//!
//! Most lines can be cut in place at each separator outside quotes. The `csv` crate's parser takes those that have a
//! line break inside quotes, or a quote anywhere but at the two ends of a cell.

use std::ops::Range;

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use lightmlp::table::limits;
use wide::u8x16;

use super::blocks::line_breaks;
use crate::read::Problem;
use crate::read::error::Flaw;

/// One row of cells. An empty line has none.
pub struct Record<'a> {
    /// Counted from 1 at the start of the text.
    pub line: usize,
    text: &'a str,
    cells: &'a [Range<usize>],
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let text = self.text;
        self.cells.iter().map(move |cell| &text[cell.clone()])
    }
}

/// How much of a text has been split.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    pub bytes: usize,
    pub lines: usize,
}

/// Offers each whole record to `take`, until that answers `false`. What is left starts with a record.
pub fn split(
    text: &str,
    separator: u8,
    mut take: impl FnMut(&Record) -> Result<bool, Problem>,
) -> Result<Progress, Problem> {
    let mut done = Progress::default();
    let mut cells = Vec::new();
    let mut quoted = None;
    loop {
        let (rest, line) = (&text[done.bytes..], done.lines + 1);
        let bytes = rest.as_bytes();
        let Some((stop, quotes)) = cut(bytes, separator, &mut cells) else { return Ok(done) };
        let (text, end, lines) = if quotes == 0 || unquote(bytes, &mut cells) == quotes {
            (rest, stop, 1)
        } else {
            let quoted = quoted.get_or_insert_with(|| Quoted::new(separator));
            let Some((text, end)) = quoted.read(bytes, line, &mut cells)? else { return Ok(done) };
            let lines = line_breaks(&bytes[..end]) + 1;
            if lines > 1 && !quotes_end_cells(&rest[..end], separator) {
                return Err(Flaw::OpenQuote.on_line(line));
            }
            (text, end, lines)
        };
        let record = Record { line, text, cells: &cells };
        if !take(&record)? {
            return Ok(done);
        }
        done.bytes += end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        done.lines += lines;
    }
}

/// Cuts the first line at each separator outside quotes, and returns its length and its number of quotes.
///
/// It looks at 64 bytes at a time: a search for each separator would cost more than parsing the cell.
#[inline]
fn cut(bytes: &[u8], separator: u8, cells: &mut Vec<Range<usize>>) -> Option<(usize, u32)> {
    cells.clear();
    let (mut start, mut quotes) = (0, 0);
    for (base, chunk) in (0..).step_by(64).zip(bytes.chunks(64)) {
        let window = Window::new(chunk);
        let length = (window.positions(b'\n') | window.positions(b'\r')).trailing_zeros();
        let in_line = !u64::MAX.unbounded_shl(length);
        let (marks, mut separators) = (window.positions(b'"') & in_line, window.positions(separator) & in_line);
        if marks != 0 || quotes != 0 {
            separators &= if quotes % 2 == 0 { !after_odd(marks) } else { after_odd(marks) };
            quotes += marks.count_ones();
        }
        cells.extend((0..separators.count_ones()).map(|_| {
            let at = base + separators.trailing_zeros() as usize;
            separators &= separators - 1;
            std::mem::replace(&mut start, at + 1)..at
        }));
        if length < 64 {
            let end = base + length as usize;
            cells.extend((end > 0).then_some(start..end));
            return Some((end, quotes));
        }
    }
    None
}

/// The bits that have an odd number of `marks` at or below them.
fn after_odd(marks: u64) -> u64 {
    [1, 2, 4, 8, 16, 32].into_iter().fold(marks, |bits, shift| bits ^ bits << shift)
}

/// Up to 64 bytes in vector registers, padded with a byte that text never holds.
struct Window([u8x16; 4]);

impl Window {
    #[inline(always)]
    fn new(chunk: &[u8]) -> Self {
        let padded = || std::array::from_fn(|index| chunk.get(index).copied().unwrap_or(0xff));
        let bytes: [u8; 64] = chunk.try_into().unwrap_or_else(|_| padded());
        Self(std::array::from_fn(|quarter| u8x16::from_array(bytes.as_chunks().0[quarter])))
    }

    /// A bit for each byte, set where it is `wanted`.
    #[inline(always)]
    fn positions(&self, wanted: u8) -> u64 {
        let bits = |quarter: &u8x16| u64::from(quarter.simd_eq(u8x16::splat(wanted)).to_bitmask());
        self.0.iter().rev().fold(0, |all, quarter| all << 16 | bits(quarter))
    }
}

/// Takes the quotes off the cells that are wrapped in them, and returns how many it took.
fn unquote(bytes: &[u8], cells: &mut [Range<usize>]) -> u32 {
    let mut quotes = 0;
    for cell in cells {
        // People type a space after the separator.
        if let [.., b'"'] = bytes[cell.clone()]
            && let [b'"', inner @ .., b'"'] = bytes[cell.clone()].trim_ascii_start()
        {
            *cell = cell.end - 1 - inner.len()..cell.end - 1;
            quotes += 2;
        }
    }
    quotes
}

/// Whether each closing quote ends its cell. If not, two stray quotes may have swallowed the rows between them.
fn quotes_end_cells(record: &str, separator: u8) -> bool {
    let mut after_quotes = record.split('"').step_by(2).skip(1);
    after_quotes
        .all(|text| text.bytes().find(|&byte| byte != b' ' || byte == separator).is_none_or(|byte| byte == separator))
}

/// The parser for records with quotes, and its buffers.
struct Quoted {
    reader: Reader,
    text: Vec<u8>,
    ends: Vec<usize>,
}

impl Quoted {
    fn new(separator: u8) -> Self {
        Self { reader: ReaderBuilder::new().delimiter(separator).build(), text: vec![0; 1024], ends: vec![0; 64] }
    }

    /// The text of the first record of `input` and the position of its line break, unless a quote is still open.
    fn read(
        &mut self,
        input: &[u8],
        line: usize,
        spans: &mut Vec<Range<usize>>,
    ) -> Result<Option<(&str, usize)>, Problem> {
        self.reader.reset();
        let (mut read, mut written, mut cells) = (0, 0, 0);
        // The parser takes empty input for the end of the file.
        while read < input.len() {
            let (result, more_read, more_written, more_cells) =
                self.reader.read_record(&input[read..], &mut self.text[written..], &mut self.ends[cells..]);
            (read, written, cells) = (read + more_read, written + more_written, cells + more_cells);
            if written - self.ends[..cells].last().unwrap_or(&0) > limits::CELL_BYTES {
                return Err(Flaw::LongCell.on_line(line));
            }
            match result {
                ReadRecordResult::OutputFull => self.text.resize(2 * self.text.len(), 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::InputEmpty | ReadRecordResult::End => break,
                ReadRecordResult::Record => {
                    let text = str::from_utf8(&self.text[..written]).expect("only ASCII was taken out of valid text");
                    let mut start = 0;
                    spans.clear();
                    spans.extend(self.ends[..cells].iter().map(|&end| std::mem::replace(&mut start, end)..end));
                    return Ok(Some((text, read - 1)));
                }
            }
        }
        Ok(None)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

        #[test]
        fn cutting_in_place_agrees_with_the_csv_crate(text in "(([aé]{0,9}|\"[a,]{0,70}\"|[a\",]{0,3}),){0,9}a\n") {
            let mut found = Vec::new();
            let done = split(&text, b',', |record| {
                found.extend(record.cells().map(str::to_owned));
                Ok(true)
            });
            let mut reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
            let expected = reader.records().next().unwrap().unwrap();
            let is_quote_open = expected.as_slice().ends_with('\n');
            prop_assert_eq!(done.unwrap().bytes, if is_quote_open { 0 } else { text.len() });
            prop_assert!(is_quote_open || expected == found);
        }
    }
}
