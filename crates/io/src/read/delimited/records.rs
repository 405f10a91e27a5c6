//! Splits text into records. A line without quotes is cut in place; the `csv` crate's parser takes the others.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};
use lightmlp::table::limits;
use memchr::{memchr_iter, memchr3};

use super::blocks::line_breaks;
use crate::read::Problem;
use crate::read::error::Flaw;

/// One row of cells. An empty line has none.
pub struct Record<'a> {
    /// Counted from 1 at the start of the text.
    pub line: usize,
    text: &'a str,
    ends: &'a [usize],
    /// The bytes between one cell's end and the next one's start.
    gap: usize,
}

impl<'a> Record<'a> {
    #[inline]
    pub fn cells(&self) -> impl ExactSizeIterator<Item = &'a str> + Clone + use<'a> {
        let Self { text, ends, gap, .. } = *self;
        let mut start = 0;
        ends.iter().map(move |&end| &text[std::mem::replace(&mut start, end + gap)..end])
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
    let mut ends = Vec::new();
    let mut quoted = None;
    loop {
        let (rest, line) = (&text[done.bytes..], done.lines + 1);
        let bytes = rest.as_bytes();
        let Some(stop) = memchr3(b'\n', b'\r', b'"', bytes) else { return Ok(done) };
        let (record, end, lines) = if bytes[stop] == b'"' {
            let quoted = quoted.get_or_insert_with(|| Quoted::new(separator));
            let Some((record, end)) = quoted.read(bytes, line)? else { return Ok(done) };
            (record, end, line_breaks(&bytes[..end]) + 1)
        } else {
            ends.clear();
            ends.extend(memchr_iter(separator, &bytes[..stop]));
            ends.extend((stop > 0).then_some(stop));
            (Record { line, text: rest, ends: &ends, gap: 1 }, stop, 1)
        };
        if !take(&record)? {
            return Ok(done);
        }
        done.bytes += end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 };
        done.lines += lines;
    }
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

    /// The first record of `input` and the position of the line break that ends it, unless a quote is still open.
    fn read(&mut self, input: &[u8], line: usize) -> Result<Option<(Record<'_>, usize)>, Problem> {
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
                    return Ok(Some((Record { line, text, ends: &self.ends[..cells], gap: 0 }, read - 1)));
                }
            }
        }
        Ok(None)
    }
}
