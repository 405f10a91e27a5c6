use std::io::{self, Write};
use std::sync::Arc;

use lightmlp::table::{Cell, Names};
use parquet::basic::{Compression, LogicalType, Repetition, Type as Physical};
use parquet::data_type::{ByteArray, ByteArrayType, DoubleType, FloatType};
use parquet::errors::Result;
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::types::Type;

use super::Field;

/// Each chunk is a row group.
pub struct Writer<W: Write + Send> {
    /// The output, until the first chunk gives the schema.
    waiting: Option<W>,
    file: Option<Box<SerializedFileWriter<W>>>,
}

impl<W: Write + Send> Writer<W> {
    pub fn new(output: W) -> Self {
        Self { waiting: Some(output), file: None }
    }

    pub fn start(&mut self, names: &Names, fields: &[Field]) -> io::Result<()> {
        let columns = names.iter().zip(fields).map(|(name, field)| schema(name, field).map(Arc::new));
        let schema = Type::group_type_builder("predictions").with_fields(columns.collect::<Result<_>>()?).build()?;
        let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
        let open = |output| SerializedFileWriter::new(output, Arc::new(schema), Arc::new(properties)).map(Box::new);
        self.file = self.waiting.take().map(open).transpose()?;
        Ok(())
    }

    pub fn write(&mut self, fields: &[Field]) -> io::Result<()> {
        let mut group = self.file.as_mut().ok_or_else(no_schema)?.next_row_group()?;
        for field in fields {
            let mut column = group.next_column()?.ok_or_else(no_schema)?;
            write_column(&mut column, field)?;
            column.close()?;
        }
        group.close()?;
        Ok(())
    }

    pub fn finish(self) -> io::Result<W> {
        Ok(self.file.ok_or_else(no_schema)?.into_inner()?)
    }
}

fn no_schema() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, "a Parquet file needs a first chunk that names all its columns")
}

fn schema(name: &str, field: &Field) -> Result<Type> {
    let (physical, logical, repetition) = match field {
        Field::Numbers(_) => (Physical::DOUBLE, None, Repetition::REQUIRED),
        Field::Probabilities(_) => (Physical::FLOAT, None, Repetition::REQUIRED),
        Field::Labels { .. } => (Physical::BYTE_ARRAY, Some(LogicalType::String), Repetition::REQUIRED),
        Field::Kept(_) => (Physical::BYTE_ARRAY, Some(LogicalType::String), Repetition::OPTIONAL),
    };
    Type::primitive_type_builder(name, physical).with_logical_type(logical).with_repetition(repetition).build()
}

fn write_column(column: &mut SerializedColumnWriter, field: &Field) -> Result<usize> {
    match field {
        Field::Numbers(values) => column.typed::<DoubleType>().write_batch(values, None, None),
        Field::Probabilities(values) => column.typed::<FloatType>().write_batch(values, None, None),
        Field::Labels { names, codes } => {
            let names: Vec<ByteArray> = names.iter().map(|name| name.as_str().into()).collect();
            let labels: Vec<_> = codes.iter().map(|&code| names[code].clone()).collect();
            column.typed::<ByteArrayType>().write_batch(&labels, None, None)
        }
        Field::Kept(kept) => {
            let levels: Vec<i16> = kept.cells().map(|cell| (cell != Cell::Empty).into()).collect();
            let filled = kept.cells().filter(|cell| *cell != Cell::Empty);
            let texts: Vec<ByteArray> = filled.map(|cell| cell.to_string().into_bytes().into()).collect();
            column.typed::<ByteArrayType>().write_batch(&texts, Some(&levels), None)
        }
    }
}
