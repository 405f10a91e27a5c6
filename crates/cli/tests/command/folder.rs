//! A scratch folder in which to run the command.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const PENGUINS: &str = include_str!("../../../../data/penguins.csv");
/// Flags for a test that needs a model, but not a good one.
pub const QUICK: &str = "--hidden 8 --epochs 3";

pub struct Folder(TempDir);

/// What a run printed.
pub struct Printed {
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with one file in it.
    pub fn with(name: &str, content: impl AsRef<[u8]>) -> Self {
        let folder = Self::new();
        folder.write(name, content);
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// The names of the files, sorted.
    pub fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `lightmlp` with the words of `line` as its arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_lightmlp"));
        command.args(line.split_whitespace()).current_dir(&self.0);
        command
    }

    /// Runs `line`, which must succeed.
    #[track_caller]
    pub fn run(&self, line: &str) -> Printed {
        Printed::expecting(0, self.command(line).output().unwrap())
    }

    /// Runs `line`, which must exit with `status`, and returns its standard error.
    #[track_caller]
    pub fn fail(&self, status: i32, line: &str) -> String {
        Printed::expecting(status, self.command(line).output().unwrap()).err
    }

    /// As [`fail`](Self::fail), from a shell that first runs `limits`.
    #[cfg(unix)]
    #[track_caller]
    pub fn run_limited(&self, limits: &str, status: i32, line: &str) -> String {
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("{limits}; exec \"$0\" {line}")).arg(env!("CARGO_BIN_EXE_lightmlp"));
        Printed::expecting(status, shell.current_dir(&self.0).output().unwrap()).err
    }

    /// Runs `line` with `--json`.
    #[track_caller]
    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(&format!("{line} --json")).out).unwrap()
    }
}

impl Printed {
    #[track_caller]
    pub fn expecting(status: i32, output: Output) -> Self {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert_eq!(output.status.code(), Some(status), "{err}");
        Self { out, err }
    }

    /// The cells under `name` in CSV output that has no quoted cells.
    #[track_caller]
    pub fn column(&self, name: &str) -> Vec<&str> {
        let mut lines = self.out.lines();
        let index = lines.next().unwrap().split(',').position(|found| found == name).unwrap();
        lines.map(|line| line.split(',').nth(index).unwrap()).collect()
    }

    #[track_caller]
    pub fn numbers(&self, name: &str) -> Vec<f64> {
        self.column(name).iter().map(|cell| cell.parse().unwrap()).collect()
    }
}

/// A CSV file with a line for each of `0..rows`.
pub fn csv(header: &str, rows: usize, line: impl Fn(usize) -> String) -> String {
    (0..rows).fold(format!("{header}\n"), |text, row| text + &line(row) + "\n")
}

/// A repeatable number from 0 to 1 that looks random, for a row and a column.
pub fn noise(row: usize, column: usize) -> f64 {
    let mix = |bits: u64| (bits ^ (bits >> 31)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mix(mix(mix(row as u64 + 1) + column as u64)) >> 44) as f64 / f64::from(1 << 20)
}

#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}

pub fn gzip(text: &str) -> Vec<u8> {
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    zipped.write_all(text.as_bytes()).unwrap();
    zipped.finish().unwrap()
}
