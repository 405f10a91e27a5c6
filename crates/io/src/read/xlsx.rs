//! One sheet of a workbook. A sheet has at most about a million rows, so it is read whole.

use std::fs::File;
use std::io::{BufReader, Seek};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};
use lightmlp::table::{Cell, Column, Presumption, text::fold};

use super::batch::{Batch, Raw};
use super::budget::MOST_CELLS;
use super::header::{self, Header, Row};
use super::{Body, Heading, Problem, ReadNote, ReadOptions};

/// The most that a workbook may unpack to.
pub const UNPACKED_BYTES: u128 = 4 << 30;
const MOST_COLUMNS: u32 = 16_384;

type Workbook = Xlsx<BufReader<File>>;

#[derive(Clone, Debug)]
enum Value {
    Number(f64),
    Text(String),
}

const EMPTY: Value = Value::Text(String::new());

pub(super) fn open(mut file: File, options: &ReadOptions) -> Result<(Heading, Box<dyn Body>), Problem> {
    let archive = zip::ZipArchive::new(&file).map_err(problem)?;
    if archive.index_for_name("[Content_Types].xml").is_none() {
        return Err(Problem::Archive);
    }
    if archive.decompressed_size().is_some_and(|size| size > UNPACKED_BYTES) {
        return Err(Problem::UnpacksTooLarge);
    }
    file.rewind()?;
    let mut workbook = Xlsx::new(BufReader::new(file)).map_err(problem)?;
    let sheets = candidates(&workbook, options.sheet.as_deref())?;
    // A cover sheet may come first, so the table is the first that has the expected names, if any has.
    let mut chosen: Option<(usize, Heading, Header, usize)> = None;
    for (index, name) in sheets.iter().enumerate() {
        let Some((heading, header, left)) = find_table(&mut workbook, name, options)? else { continue };
        let has_names = options.expected.iter().all(|name| heading.names.find(name).is_some());
        if has_names || chosen.is_none() {
            chosen = Some((index, heading, header, left));
        }
        if has_names {
            break;
        }
    }
    let (index, mut heading, header, left) = chosen.ok_or(Problem::Empty)?;
    (heading.is_text, heading.presumption) = (false, Presumption::DotUnlessCommas);
    heading.notes.extend((sheets.len() > 1).then(|| ReadNote::Sheet(sheets[index].clone())));
    Ok((heading, Box::new(Sheet { workbook, name: sheets[index].clone(), header, left })))
}

/// A sheet's header, and the number of empty columns to its left, unless the sheet is empty.
fn find_table(
    workbook: &mut Workbook,
    sheet: &str,
    options: &ReadOptions,
) -> Result<Option<(Heading, Header, usize)>, Problem> {
    let mut rows = Vec::new();
    for_each_row(workbook, sheet, |line, values| {
        let row = Row { line, typed: values.iter().map(Value::to_text).collect() };
        rows.extend((!row.is_blank()).then_some(row));
        Ok(!header::is_sample_full(&rows))
    })?;
    let Some(left) = rows.iter().filter_map(|row| row.typed.iter().position(|cell| !cell.is_empty())).min() else {
        return Ok(None);
    };
    // A row in a sheet ends at its last filled cell.
    let right = rows.iter().map(|row| row.typed.len()).max().unwrap_or(left);
    for row in &mut rows {
        row.typed.resize(right, String::new());
        row.typed.drain(..left);
    }
    let (heading, header) = header::find(&rows, options)?;
    Ok(Some((heading, header, left)))
}

/// The sheet that was asked for, or else every visible one.
fn candidates(workbook: &Workbook, wanted: Option<&str>) -> Result<Vec<String>, Problem> {
    let Some(name) = wanted else {
        let shown = workbook.sheets_metadata().iter().filter(|sheet| sheet.visible == SheetVisible::Visible);
        return Ok(shown.filter(|sheet| sheet.typ == SheetType::WorkSheet).map(|sheet| sheet.name.clone()).collect());
    };
    let sheets = workbook.sheet_names();
    match sheets.iter().find(|sheet| *sheet == name).or_else(|| sheets.iter().find(|sheet| fold(sheet) == fold(name))) {
        Some(sheet) => Ok(vec![sheet.clone()]),
        None => Err(Problem::NoSuchSheet { name: name.to_owned(), sheets }),
    }
}

struct Sheet {
    workbook: Workbook,
    name: String,
    header: Header,
    /// The empty columns to the left of the table.
    left: usize,
}

impl Body for Sheet {
    fn fill(&mut self, batch: &mut Batch) -> Result<bool, Problem> {
        let Self { workbook, name, header, left } = self;
        let none = vec![Column::default(); batch.columns.len()];
        for_each_row(workbook, name, |line, values| {
            if line >= header.start {
                values.resize(values.len().max(*left + batch.columns.len()), EMPTY);
                let cells = values[*left..].iter().map(Value::raw);
                batch.push_row(&none, header, line, cells).map_err(|flaw| Problem::At { unit: "row", line, flaw })?;
            }
            if batch.cells() > MOST_CELLS { Err(Problem::TooManyCells) } else { Ok(true) }
        })?;
        Ok(false)
    }
}

/// Offers each row that has cells to `take`, with its number, until that answers `false`.
fn for_each_row(
    workbook: &mut Workbook,
    sheet: &str,
    mut take: impl FnMut(usize, &mut Vec<Value>) -> Result<bool, Problem>,
) -> Result<(), Problem> {
    let mut cells = workbook.worksheet_cells_reader(sheet).map_err(problem)?;
    let (mut line, mut values) = (0, Vec::new());
    while let Some(cell) = cells.next_cell().map_err(problem)? {
        let (row, column) = cell.get_position();
        let Some(value) = Value::of(cell.get_value()) else { continue };
        if column >= MOST_COLUMNS {
            return Err(problem("a cell lies past the last column that a sheet can have"));
        }
        if row as usize + 1 != line {
            if !values.is_empty() && !take(line, &mut values)? {
                return Ok(());
            }
            line = row as usize + 1;
            values.clear();
        }
        values.resize(values.len().max(column as usize + 1), EMPTY);
        values[column as usize] = value;
    }
    if values.is_empty() { Ok(()) } else { take(line, &mut values).map(drop) }
}

impl Value {
    fn of(data: &DataRef) -> Option<Self> {
        Some(match data {
            DataRef::Empty => return None,
            DataRef::Int(value) => Self::Number(*value as f64),
            DataRef::Float(value) => Self::Number(*value),
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => Self::Text(text.clone()),
            DataRef::SharedString(text) => Self::Text((*text).to_owned()),
            DataRef::Bool(value) => Self::Text(if *value { "TRUE" } else { "FALSE" }.to_owned()),
            DataRef::DateTime(moment) => Self::Text(iso(moment)),
            DataRef::Error(error) => Self::Text(error.to_string()),
        })
    }

    fn raw(&self) -> Raw<'_> {
        match self {
            Self::Number(value) => Raw::Number(*value),
            Self::Text(text) => Raw::Text(text),
        }
    }

    fn to_text(&self) -> String {
        match self {
            Self::Number(value) => Cell::Number(*value).to_string(),
            Self::Text(text) => text.clone(),
        }
    }
}

fn iso(moment: &ExcelDateTime) -> String {
    let clock = |hour: u64, minute, second, milli| match milli {
        0 => format!("{hour:02}:{minute:02}:{second:02}"),
        _ => format!("{hour:02}:{minute:02}:{second:02}.{milli:03}"),
    };
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let milli = (moment.as_f64() * 86_400_000.0).round() as u64;
        return clock(milli / 3_600_000, milli / 60_000 % 60, milli / 1000 % 60, milli % 1000);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, 0, 0) => format!("{year:04}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, second, milli) => {
            format!("{year:04}-{month:02}-{day:02} {}", clock(hour.into(), minute.into(), second.into(), milli.into()))
        }
    }
}

fn problem(error: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Problem {
    Problem::Workbook(error.into())
}
