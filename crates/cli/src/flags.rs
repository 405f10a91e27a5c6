//! Flags that several subcommands share.

use std::path::Path;

use anyhow::Result;
use clap::builder::RangedU64ValueParser;
use lightmlp::table::{DateOrder, Mark, Names, Table};
use lightmlp::threads;
use lightmlp_io::ReadOptions;
use serde::de::DeserializeOwned;
use serde::de::value::{Error, StrDeserializer};

use crate::text;

/// A fault in the call itself, which the exit status tells from a failure.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct WrongCall(String);

impl WrongCall {
    pub fn new(problem: impl ToString) -> Self {
        Self(problem.to_string())
    }
}

#[derive(clap::Args)]
pub struct Threads {
    /// The most threads to use; the result is the same on any number [default: all cores]
    #[arg(long, value_name = "N", value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    threads: Option<usize>,
}

impl Threads {
    pub fn count(&self) -> usize {
        threads::or_all(self.threads.unwrap_or(0))
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Reading tables (found from the file unless given)")]
pub struct Reading {
    /// The character between cells, or `tab`
    #[arg(long, value_name = "C", value_parser = separator)]
    separator: Option<u8>,
    /// The decimal mark: . or ,
    #[arg(long, value_name = "C", value_parser = decimal)]
    decimal: Option<Mark>,
    /// 03/04/2025 is the 3rd of April
    #[arg(long, conflicts_with = "month_first")]
    day_first: bool,
    /// 03/04/2025 is March the 4th
    #[arg(long)]
    month_first: bool,
    /// The first row is data; the columns are column_1, column_2 and so on
    #[arg(long)]
    no_header: bool,
    /// The sheet of a workbook
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
}

impl Reading {
    /// `expected` names columns that the header should have.
    pub fn options(&self, expected: &[impl AsRef<str>], threads: usize) -> ReadOptions {
        ReadOptions {
            separator: self.separator,
            decimal: self.decimal,
            date_order: self
                .day_first
                .then_some(DateOrder::DayFirst)
                .or(self.month_first.then_some(DateOrder::MonthFirst)),
            no_header: self.no_header,
            sheet: self.sheet.clone(),
            expected: expected.iter().map(|name| name.as_ref().to_owned()).collect(),
            threads,
            ..ReadOptions::default()
        }
    }

    /// Reads a whole table, and says what was left out of it.
    pub fn table(&self, path: &Path, expected: &[impl AsRef<str>], threads: usize) -> Result<Table> {
        let (table, notes) = lightmlp_io::read_table(path, &self.options(expected, threads))?;
        text::say_notes(notes);
        Ok(table)
    }
}

pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

/// The columns in the values of a `COLUMN,...` flag. A value that is a column's whole name is not cut at its commas.
pub fn column_list(values: &[String], names: &Names) -> Vec<String> {
    let cut = |value: &String| match names.find(value) {
        Some(_) => vec![value.clone()],
        None => value.split(',').map(str::to_owned).collect(),
    };
    values.iter().flat_map(cut).collect()
}

/// Whatever [`column_list`] could find in `values`, for use before the header is known.
pub fn possible_columns(values: &[String]) -> Vec<String> {
    let parts = values.iter().filter(|value| value.contains(',')).flat_map(|value| value.split(','));
    parts.map(str::to_owned).chain(values.iter().cloned()).collect()
}

/// Parses a choice by the name that it has in the model file.
pub fn by_name<T: DeserializeOwned>(name: &str) -> Result<T, String> {
    T::deserialize(StrDeserializer::<Error>::new(name)).map_err(|error| error.to_string().replace("variant", "name"))
}

fn separator(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | br"\t" => Ok(b'\t'),
        &[byte] if !matches!(byte, b'"' | b'\n' | b'\r') => Ok(byte),
        _ => Err("give one ASCII character, such as ';', or `tab`"),
    }
}

fn decimal(text: &str) -> Result<Mark, &'static str> {
    match text {
        "." => Ok(Mark::Dot),
        "," => Ok(Mark::Comma),
        _ => Err("give a dot or a comma"),
    }
}
