//! Tells a file's format from its first bytes, so that a wrong extension or standard input makes no difference.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek};
use std::path::Path;

use flate2::read::MultiGzDecoder;

use super::{Body, Heading, Problem, ReadOptions, delimited, parquet, xlsx};

pub(super) type Stream = Box<dyn Read + Send>;

pub(super) enum Input {
    File(File),
    Stream(Stream),
}

impl Input {
    pub fn file(path: &Path) -> Result<Self, Problem> {
        let file = File::open(path)?;
        Ok(if file.metadata()?.is_file() { Self::File(file) } else { Self::Stream(Box::new(file)) })
    }

    pub fn open(self, options: &ReadOptions) -> Result<(Heading, Box<dyn Body>), Problem> {
        let (start, input) = self.peek()?;
        match start.as_slice() {
            [b'P', b'K', 3, 4, ..] => xlsx::open(input.seekable()?, options),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Err(Problem::OldWorkbook),
            _ if options.sheet.is_some() => Err(Problem::NotAWorkbook),
            // A column may be called PAR1 too, but Parquet goes on with a field header of its binary protocol.
            [b'P', b'A', b'R', b'1', 0x15] => parquet::open(input.seekable()?, options),
            [0x1f, 0x8b, ..] => delimited::open(Box::new(MultiGzDecoder::new(input.stream())), options),
            _ => delimited::open(input.stream(), options),
        }
    }

    /// The first bytes, and an input that still starts with them.
    fn peek(self) -> io::Result<(Vec<u8>, Self)> {
        let mut start = Vec::new();
        match self {
            Self::File(mut file) => {
                (&file).take(5).read_to_end(&mut start)?;
                file.rewind()?;
                Ok((start, Self::File(file)))
            }
            Self::Stream(mut stream) => {
                (&mut stream).take(5).read_to_end(&mut start)?;
                Ok((start.clone(), Self::Stream(Box::new(Cursor::new(start).chain(stream)))))
            }
        }
    }

    fn stream(self) -> Stream {
        match self {
            Self::File(file) => Box::new(file),
            Self::Stream(stream) => stream,
        }
    }

    /// Workbooks and Parquet files keep their index at the end, so a stream of one is copied to a nameless file.
    fn seekable(self) -> io::Result<File> {
        match self {
            Self::File(file) => Ok(file),
            Self::Stream(mut stream) => {
                let mut file = tempfile::tempfile()?;
                io::copy(&mut stream, &mut file)?;
                file.rewind()?;
                Ok(file)
            }
        }
    }
}
