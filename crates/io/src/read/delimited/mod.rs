//! CSV and its relatives, parsed a few blocks at a time on several threads.
//!
//! Blocks are cut at line breaks, on the bet that the break is not inside quotes. Where the block before turns out
//! to end in an open quote, the bet was lost, and the block is parsed again behind that unfinished row.

mod blocks;
mod records;

use blocks::Blocks;
pub(super) use blocks::ROW_BYTES;
use lightmlp::table::{Column, Presumption, TableError, limits};
use lightmlp::threads::Team;
use records::{Progress, split};

use super::batch::{Batch, Raw};
use super::error::Flaw;
use super::header::{self, Header, Row};
use super::open::Stream;
use super::{Body, Heading, Problem, ReadOptions};

const SEPARATORS: [u8; 4] = *b",;\t|";
const SNIFFED_BYTES: usize = 1 << 16;
/// Blocks read at a time. It is fixed, so that chunks do not depend on the number of threads.
const ROUND: usize = 16;

struct Delimited {
    ahead: Ahead,
    separator: u8,
    header: Header,
    team: Team,
    /// The start of a row whose quote was still open at the end of its block.
    carried: String,
    /// The lines before `carried`.
    lines: usize,
    pieces: Vec<Piece>,
}

/// The blocks of the next round, which one thread reads while the others parse.
struct Ahead {
    blocks: Blocks,
    texts: [String; ROUND],
    /// How many of `texts` have been read.
    count: Result<usize, Problem>,
}

enum Job<'a> {
    Read(&'a mut Ahead),
    Parse(&'a mut Piece),
}

/// A block, and what came of parsing it.
struct Piece {
    text: String,
    batch: Batch,
    outcome: Result<Progress, Problem>,
}

pub(super) fn open(stream: Stream, options: &ReadOptions) -> Result<(Heading, Box<dyn Body>), Problem> {
    let mut blocks = Blocks::new(stream);
    let mut text = String::new();
    blocks.read(&mut text)?;
    if text.contains('\0') {
        return Err(Problem::NotText);
    }
    let declared = take_declaration(&mut text);
    let separator = options.separator.or(declared).unwrap_or_else(|| sniff(&text));

    let mut rows = first_rows(&text, separator)?;
    while !header::is_sample_full(&rows.0) && !blocks.is_done() && text.len() < ROW_BYTES {
        // Doubling keeps the time spent on parsing again in proportion.
        let wanted = 2 * text.len();
        while text.len() <= wanted && !blocks.is_done() {
            blocks.read(&mut text)?;
        }
        rows = first_rows(&text, separator)?;
    }
    let (rows, progress) = rows;
    if rows.is_empty() && progress.bytes < text.len() {
        return Err(Flaw::OpenQuote.on_line(progress.lines + 1));
    }
    let (mut heading, mut header) = header::find(&rows, options)?;
    header.start = header.start.min(progress.lines + 1);
    heading.presumption = match separator {
        b',' => Presumption::Dot,
        b';' => Presumption::Neither,
        _ => Presumption::DotUnlessCommas,
    };
    let top = split(&text, separator, |record| Ok(record.line < header.start))?;
    text.drain(..top.bytes);
    // A file of one block is not worth starting a thread for.
    let team = Team::new(if blocks.is_done() { 1 } else { options.threads.min(ROUND) });
    let mut ahead = Ahead { blocks, texts: Default::default(), count: Ok(1) };
    ahead.texts[0] = text;
    let body =
        Delimited { ahead, separator, header, team, carried: String::new(), lines: top.lines, pieces: Vec::new() };
    Ok((heading, Box::new(body)))
}

/// The separator of Excel's `sep=;` line. The line is left blank, so that the others keep their numbers.
fn take_declaration(text: &mut String) -> Option<u8> {
    let line = text.split(['\r', '\n']).next()?;
    let (key, rest) = line.trim_start_matches('"').split_at_checked(4)?;
    let (&separator, padding) = rest.as_bytes().split_first().filter(|_| key.eq_ignore_ascii_case("sep="))?;
    if !separator.is_ascii() || padding.iter().any(|&byte| byte != separator && byte != b'"') {
        return None;
    }
    text.drain(..line.len());
    Some(separator)
}

fn sniff(text: &str) -> u8 {
    let sample = &text.as_bytes()[..text.len().min(SNIFFED_BYTES)];
    let present: Vec<u8> = SEPARATORS.into_iter().filter(|separator| sample.contains(separator)).collect();
    // The sniffer takes longer to start than a one-row prediction takes in all, so it is asked only to choose.
    let found = (present.len() > 1).then(|| csv_nose::Sniffer::new().sniff_bytes(sample).ok()).flatten();
    let found = found.map(|metadata| metadata.dialect.delimiter).filter(|separator| present.contains(separator));
    found.or(present.first().copied()).unwrap_or(b',')
}

fn first_rows(text: &str, separator: u8) -> Result<(Vec<Row>, Progress), Problem> {
    let mut rows = Vec::new();
    let progress = split(text, separator, |record| {
        if record.cells().len() > limits::COLUMNS {
            return Err(TableError::TooManyColumns(record.cells().len()).into());
        }
        if record.cells().any(|cell| cell.len() > limits::CELL_BYTES) {
            return Err(Flaw::LongCell.on_line(record.line));
        }
        let has_room = !header::is_sample_full(&rows);
        let row = Row { line: record.line, typed: record.cells().map(str::to_owned).collect() };
        // In a single column, an empty cell under the header is a row with a gap.
        let is_gap = row.typed.len() == 1 && rows.last().is_some_and(|above: &Row| above.typed.len() == 1);
        rows.extend((has_room && (!row.is_blank() || is_gap)).then_some(row));
        Ok(has_room)
    })?;
    Ok((rows, progress))
}

impl Piece {
    fn parse(&mut self, earlier: &[Column], separator: u8, header: &Header) {
        self.batch.clear();
        self.outcome = split(&self.text, separator, |record| {
            let pushed = self.batch.push_row(earlier, header, record.line, record.cells().map(Raw::Text));
            pushed.map(|()| true).map_err(|flaw| flaw.on_line(record.line))
        });
    }
}

impl Ahead {
    fn read(&mut self) -> Result<usize, Problem> {
        let mut count = 0;
        while count < ROUND && !self.blocks.is_done() {
            self.texts[count].clear();
            self.blocks.read(&mut self.texts[count])?;
            count += 1;
        }
        Ok(count)
    }
}

impl Body for Delimited {
    fn fill(&mut self, batch: &mut Batch) -> Result<bool, Problem> {
        let Self { ahead, separator, header, team, carried, lines, pieces } = self;
        let count = std::mem::replace(&mut ahead.count, Ok(0))?;
        let new =
            || Piece { text: String::new(), batch: Batch::new(batch.columns.len()), outcome: Ok(Progress::default()) };
        pieces.resize_with(pieces.len().max(count), new);
        pieces.iter_mut().zip(&mut ahead.texts).for_each(|(piece, text)| std::mem::swap(&mut piece.text, text));

        let mut jobs = Vec::from_iter([Job::Read(ahead)].into_iter().chain(pieces[..count].iter_mut().map(Job::Parse)));
        team.for_each(&mut jobs, |_, job| match job {
            Job::Read(ahead) => ahead.count = ahead.read(),
            Job::Parse(piece) => piece.parse(&batch.columns, *separator, header),
        });

        let mut parsed = Vec::new();
        for piece in &mut pieces[..count] {
            if !carried.is_empty() {
                piece.text.insert_str(0, carried);
                piece.parse(&batch.columns, *separator, header);
            }
            let outcome = std::mem::replace(&mut piece.outcome, Ok(Progress::default()));
            let progress = outcome.map_err(|problem| problem.after(*lines))?;
            *carried = piece.text[progress.bytes..].to_owned();
            parsed.push((&piece.batch, *lines));
            *lines += progress.lines;
            if carried.len() > ROW_BYTES {
                return Err(Flaw::LongRow.on_line(*lines + 1));
            }
        }
        batch.append(&parsed, team)?;
        let is_done = matches!(ahead.count, Ok(0));
        if is_done && !carried.is_empty() {
            return Err(Flaw::OpenQuote.on_line(*lines + 1));
        }
        Ok(!is_done)
    }
}
