//! The flat columns of a Parquet file, some thousands of rows at a time.

use std::fs::File;

use lightmlp::table::{Column, Names, Presumption};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::DataType;
use parquet::errors::{ParquetError, Result};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::schema::types::{ColumnDescPtr, ColumnDescriptor};

use super::batch::Batch;
use super::{Body, Heading, Problem, ReadNote, ReadOptions};

const CELLS_AT_A_TIME: usize = 1 << 18;

struct Parquet {
    file: SerializedFileReader<File>,
    fields: Vec<Field>,
    next_group: usize,
    /// One per field, in the current row group.
    readers: Vec<ColumnReader>,
    left_in_group: usize,
    rows_read: usize,
}

struct Field {
    leaf: usize,
    schema: ColumnDescPtr,
    meaning: Meaning,
    is_verbatim: bool,
}

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy)]
enum Meaning {
    Plain,
    Unsigned,
    /// A count of `10^-scale`.
    Decimal {
        scale: i32,
    },
    Days,
    Moment {
        ticks_a_millisecond: i64,
    },
    Half,
}

pub(super) fn open(file: File, options: &ReadOptions) -> Result<(Heading, Box<dyn Body>), Problem> {
    let file = SerializedFileReader::new(file)?;
    let leaves = file.metadata().file_metadata().schema_descr().columns().iter().enumerate();
    let (flat, nested): (Vec<_>, Vec<_>) =
        leaves.partition(|(_, schema)| schema.path().parts().len() == 1 && schema.max_rep_level() == 0);
    let mut notes: Vec<_> =
        nested.iter().map(|(_, schema)| ReadNote::Nested(schema.path().parts()[0].clone())).collect();
    notes.dedup();

    let names = Names::new(&flat.iter().map(|(_, schema)| schema.name()).collect::<Vec<_>>())?;
    if names.is_empty() {
        return Err(Problem::Empty);
    }
    let field = |((leaf, schema), is_verbatim): ((usize, &ColumnDescPtr), bool)| Field {
        leaf,
        schema: schema.clone(),
        meaning: Meaning::of(schema),
        is_verbatim,
    };
    let fields = flat.into_iter().zip(options.verbatim.of(&names)).map(field).collect();
    let (presumption, oddities) = (Presumption::Dot, Default::default());
    let heading = Heading { names, is_text: false, may_have_footer: false, presumption, oddities, notes };
    Ok((
        heading,
        Box::new(Parquet { file, fields, next_group: 0, readers: Vec::new(), left_in_group: 0, rows_read: 0 }),
    ))
}

impl Body for Parquet {
    fn fill(&mut self, batch: &mut Batch) -> Result<bool, Problem> {
        while self.left_in_group == 0 {
            if self.next_group == self.file.num_row_groups() {
                return Ok(false);
            }
            let group = self.file.get_row_group(self.next_group)?;
            self.readers =
                self.fields.iter().map(|field| group.get_column_reader(field.leaf)).collect::<Result<_>>()?;
            self.left_in_group = usize::try_from(group.metadata().num_rows()).unwrap_or(0);
            self.next_group += 1;
        }
        let rows = self.left_in_group.min(CELLS_AT_A_TIME.div_ceil(self.fields.len()));
        batch.reserve(rows)?;
        batch.lines.set(batch.rows(), self.rows_read + 1);
        for ((field, reader), column) in self.fields.iter().zip(&mut self.readers).zip(&mut batch.columns) {
            field.read(reader, rows, column)?;
        }
        self.left_in_group -= rows;
        self.rows_read += rows;
        Ok(true)
    }

    fn rows(&self) -> Option<usize> {
        usize::try_from(self.file.metadata().file_metadata().num_rows()).ok()
    }
}

impl Field {
    fn read(&self, reader: &mut ColumnReader, rows: usize, column: &mut Column) -> Result<()> {
        match reader {
            ColumnReader::BoolColumnReader(reader) => {
                self.copy(reader, rows, column, |column, &value| column.push(if value { "true" } else { "false" }))
            }
            ColumnReader::Int32ColumnReader(reader) => {
                self.copy(reader, rows, column, |column, &n| self.push_integer(column, n.into(), (n as u32).into()))
            }
            ColumnReader::Int64ColumnReader(reader) => {
                self.copy(reader, rows, column, |column, &n| self.push_integer(column, n, n as u64))
            }
            ColumnReader::Int96ColumnReader(reader) => {
                self.copy(reader, rows, column, |column, moment| column.push_time(moment.to_millis()))
            }
            ColumnReader::FloatColumnReader(reader) => {
                self.copy(reader, rows, column, |column, &value| column.push_single(value))
            }
            ColumnReader::DoubleColumnReader(reader) => {
                self.copy(reader, rows, column, |column, &value| column.push_number(value))
            }
            ColumnReader::ByteArrayColumnReader(reader) => {
                self.copy(reader, rows, column, |column, bytes| self.push_bytes(column, bytes.data()))
            }
            ColumnReader::FixedLenByteArrayColumnReader(reader) => {
                self.copy(reader, rows, column, |column, bytes| self.push_bytes(column, bytes.data()))
            }
        }
    }

    /// Parquet stores only the values that are there, and a level per row that says which rows they belong to.
    fn copy<T: DataType>(
        &self,
        reader: &mut ColumnReaderImpl<T>,
        rows: usize,
        column: &mut Column,
        push: impl Fn(&mut Column, &T::T),
    ) -> Result<()> {
        let (mut values, mut levels) = (Vec::new(), Vec::new());
        if reader.read_records(rows, Some(&mut levels), None, &mut values)?.0 != rows {
            return Err(ParquetError::EOF(format!("column {:?} has too few rows", self.schema.name())));
        }
        // A column that cannot hold gaps has no levels.
        levels.resize(rows, 0);
        let mut values = values.iter();
        for level in levels {
            match (level == self.schema.max_def_level()).then(|| values.next()).flatten() {
                Some(value) => push(column, value),
                None => column.push_gap(),
            }
        }
        Ok(())
    }

    fn push_integer(&self, column: &mut Column, signed: i64, unsigned: u64) {
        match self.meaning {
            Meaning::Plain | Meaning::Half => column.push_integer(signed.into()),
            Meaning::Unsigned => column.push_integer(unsigned.into()),
            Meaning::Decimal { scale } => push_decimal(column, signed.into(), scale),
            Meaning::Days => column.push_time(signed.saturating_mul(86_400_000)),
            Meaning::Moment { ticks_a_millisecond } => column.push_time(signed.div_euclid(ticks_a_millisecond)),
        }
    }

    fn push_bytes(&self, column: &mut Column, bytes: &[u8]) {
        match (self.meaning, bytes, str::from_utf8(bytes)) {
            (Meaning::Half, &[low, high], _) => column.push_number(half::f16::from_le_bytes([low, high]).into()),
            (Meaning::Decimal { scale }, [first, rest @ ..], _) => {
                let count = rest.iter().fold(i128::from(*first as i8), |count, &byte| count << 8 | i128::from(byte));
                push_decimal(column, count, scale);
            }
            (_, _, Ok(text)) if self.is_verbatim => column.push_verbatim(text),
            (_, _, Ok(text)) => column.push(text),
            (_, _, Err(_)) => column.push_verbatim(&bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
        }
    }
}

fn push_decimal(column: &mut Column, count: i128, scale: i32) {
    if scale == 0 { column.push_integer(count) } else { column.push_number(count as f64 / 10f64.powi(scale)) }
}

impl Meaning {
    /// Older writers give only the converted type; nanoseconds and halves have only the logical one.
    fn of(schema: &ColumnDescriptor) -> Self {
        let moment = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => Self::Moment { ticks_a_millisecond: 1 },
            TimeUnit::MICROS => Self::Moment { ticks_a_millisecond: 1_000 },
            TimeUnit::NANOS => Self::Moment { ticks_a_millisecond: 1_000_000 },
        };
        match (schema.logical_type_ref(), schema.converted_type()) {
            (Some(LogicalType::Timestamp(kind) | LogicalType::Time(kind)), _) => moment(&kind.unit),
            (Some(LogicalType::Float16), _) => Self::Half,
            (_, ConvertedType::TIMESTAMP_MILLIS | ConvertedType::TIME_MILLIS) => moment(&TimeUnit::MILLIS),
            (_, ConvertedType::TIMESTAMP_MICROS | ConvertedType::TIME_MICROS) => moment(&TimeUnit::MICROS),
            (_, ConvertedType::DATE) => Self::Days,
            (_, ConvertedType::DECIMAL) => Self::Decimal { scale: schema.type_scale() },
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            _ => Self::Plain,
        }
    }
}
