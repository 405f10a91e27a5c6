//! Turns a stream of bytes into blocks of text that end at line breaks.

use std::io::Read;

use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};
use memchr::{memchr_iter, memrchr};

use crate::read::Problem;
use crate::read::error::Flaw;
use crate::read::open::Stream;

const BLOCK_BYTES: usize = 1 << 17;
/// The longest row.
pub const ROW_BYTES: usize = 16 << 20;

pub struct Blocks {
    /// UTF-16 arrives as UTF-8 and without its mark; any other encoding, as it is.
    stream: DecodeReaderBytes<Stream, Vec<u8>>,
    /// Read, but not handed out.
    bytes: Vec<u8>,
    /// Known from the first block that is not ASCII, which may come late.
    encoding: Option<&'static Encoding>,
    lines: usize,
    is_done: bool,
}

impl Blocks {
    pub fn new(stream: Stream) -> Self {
        let stream = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
        Self { stream, bytes: Vec::new(), encoding: None, lines: 0, is_done: false }
    }

    pub fn is_done(&self) -> bool {
        self.is_done
    }

    /// Adds the next block to `text`.
    pub fn read(&mut self, text: &mut String) -> Result<(), Problem> {
        let end = self.read_lines()?;
        let block = &self.bytes[..end];
        if self.encoding.is_none() && !block.is_ascii() {
            self.encoding = Encoding::for_label(csv_nose::detect_encoding(block).name.as_bytes());
        }
        let encoding = self.encoding.unwrap_or(UTF_8);
        let (decoded, is_malformed) = encoding.decode_without_bom_handling(block);
        if is_malformed {
            let before = decoded.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
            return Err(Flaw::Encoding(encoding.name()).on_line(self.lines + line_breaks(before.as_bytes()) + 1));
        }
        text.push_str(&decoded);
        self.lines += line_breaks(block);
        self.bytes.drain(..end);
        Ok(())
    }

    /// Reads on until `bytes` holds whole lines, and returns their length.
    fn read_lines(&mut self) -> Result<usize, Problem> {
        while !self.is_done {
            let start = self.bytes.len();
            self.is_done = (&mut self.stream).take(BLOCK_BYTES as u64).read_to_end(&mut self.bytes)? < BLOCK_BYTES;
            let new = &self.bytes[start..];
            // A last CR may be half of a CRLF.
            match memrchr(b'\n', new).or_else(|| memrchr(b'\r', new.split_last()?.1)) {
                Some(last) if !self.is_done => return Ok(start + last + 1),
                None if self.bytes.len() > ROW_BYTES => return Err(Flaw::LongRow.on_line(self.lines + 1)),
                _ => {}
            }
        }
        // Ctrl-Z ends some files from DOS programs.
        self.bytes.pop_if(|last| *last == 0x1a);
        if self.bytes.last().is_some_and(|last| !matches!(last, b'\n' | b'\r')) {
            self.bytes.push(b'\n');
        }
        Ok(self.bytes.len())
    }
}

/// LF, CRLF and CR each count once.
pub fn line_breaks(text: &[u8]) -> usize {
    memchr_iter(b'\n', text).count() + memchr_iter(b'\r', text).filter(|&at| text.get(at + 1) != Some(&b'\n')).count()
}
