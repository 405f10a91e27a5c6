//! Any table, saved in any form, gives the encoder and the matrix that it gives from memory.

use std::io::{Cursor, Write};

use lightmlp::encoder::{Kind, Roles, Scaling, prepare};
use lightmlp::table::{Cell, Column, DateOrder, Mark, Table};
use lightmlp_io::{Field, OutputFormat, ReadOptions, TableWriter};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::tables::open;

#[derive(Clone, Debug)]
struct Row {
    number: Option<f64>,
    /// Day and month, in 2025.
    date: Option<(i64, i64)>,
    level: &'static str,
    target: f64,
}

#[derive(Clone, Copy, Debug)]
enum Form {
    Text { separator: u8, line_break: &'static str, quotes_all: bool, bytes: Bytes, is_zipped: bool },
    Workbook,
    Parquet,
}

#[derive(Clone, Copy, Debug)]
enum Bytes {
    Utf8,
    MarkedUtf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

const NAMES: [&str; 4] = ["durée", "day", "level", "y"];
const LEVELS: [&str; 8] = ["", "café crème", "a,b", "c;d", "say \"no\"", "two\nlines", "x|y", "<&>"];

fn any_rows() -> impl Strategy<Value = Vec<Row>> {
    let rounded = (-2_000_000..2_000_000, 0..5).prop_map(|(digits, places)| f64::from(digits) / 10f64.powi(places));
    let number = prop_oneof![4 => rounded, 1 => -1e-8..1e-8, 1 => -1e25..1e25f64];
    let row = (
        prop::option::weighted(0.9, number),
        prop::option::weighted(0.9, (1..29i64, 1..3i64)),
        select(&LEVELS[..]),
        -9.0..9.0,
    );
    vec(row.prop_map(|(number, date, level, target)| Row { number, date, level, target }), 8..40)
}

fn any_form() -> impl Strategy<Value = Form> {
    let bytes = vec![Bytes::Utf8, Bytes::MarkedUtf8, Bytes::Utf16Le, Bytes::Utf16Be, Bytes::Windows1252];
    let text = (select(&b",;\t|"[..]), select(vec!["\n", "\r\n", "\r"]), any::<bool>(), select(bytes), any::<bool>());
    let text = text.prop_map(|(separator, line_break, quotes_all, bytes, is_zipped)| Form::Text {
        separator,
        line_break,
        quotes_all,
        bytes,
        is_zipped,
    });
    prop_oneof![6 => text, 1 => Just(Form::Workbook), 1 => Just(Form::Parquet)]
}

fn in_memory(rows: &[Row]) -> Table {
    let moment = |(day, month): (i64, i64)| (20_088 + 31 * (month - 1) + day) * 86_400_000;
    let columns = [
        Column::from_numbers(rows.iter().map(|row| row.number.unwrap_or(f64::NAN))),
        Column::from_times(rows.iter().map(|row| row.date.map(moment))),
        Column::from_texts(rows.iter().map(|row| row.level)),
        Column::from_numbers(rows.iter().map(|row| row.target)),
    ];
    Table::new(NAMES.into_iter().zip(columns)).unwrap()
}

fn typed(rows: &[Row], mark: Mark, order: Option<DateOrder>) -> Vec<[String; 4]> {
    let number = |value| Cell::Number(value).to_string().replace('.', &mark.char().to_string());
    let date = |(day, month)| match order {
        None => format!("2025-{month:02}-{day:02}"),
        Some(DateOrder::DayFirst) => format!("{day:02}/{month:02}/2025"),
        Some(DateOrder::MonthFirst) => format!("{month}/{day}/25"),
    };
    let cells = |row: &Row| {
        [
            row.number.map_or("NA".into(), number),
            row.date.map(date).unwrap_or_default(),
            row.level.into(),
            number(row.target),
        ]
    };
    std::iter::once(NAMES.map(String::from)).chain(rows.iter().map(cells)).collect()
}

fn save(rows: &[[String; 4]], form: Form) -> Vec<u8> {
    let Form::Text { separator, line_break, quotes_all, bytes, is_zipped } = form else {
        return if matches!(form, Form::Workbook) { workbook(rows) } else { parquet(rows) };
    };
    let separator = char::from(separator);
    let quote = |cell: &String| match quotes_all || cell.contains([separator, '"', '\n']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    };
    let text: String =
        rows.iter().map(|row| row.each_ref().map(quote).join(&separator.to_string()) + line_break).collect();
    let marked = format!("\u{feff}{text}");
    let bytes = match bytes {
        Bytes::Utf8 => text.into_bytes(),
        Bytes::MarkedUtf8 => marked.into_bytes(),
        Bytes::Utf16Le => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        Bytes::Utf16Be => marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        Bytes::Windows1252 => encoding_rs::WINDOWS_1252.encode(&text).0.into_owned(),
    };
    if !is_zipped {
        return bytes;
    }
    let mut zipped = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    zipped.write_all(&bytes).unwrap();
    zipped.finish().unwrap()
}

fn parquet(rows: &[[String; 4]]) -> Vec<u8> {
    let mut columns: [Column; 4] = Default::default();
    for row in &rows[1..] {
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.push_verbatim(cell));
    }
    let mut writer = TableWriter::new(Vec::new(), OutputFormat::Parquet);
    writer.write(&[0, 1, 2, 3].map(|column| (NAMES[column], Field::Kept(&columns[column])))).unwrap();
    writer.finish().unwrap()
}

/// The fixture, with these rows in place of its first sheet's.
fn workbook(rows: &[[String; 4]]) -> Vec<u8> {
    const SHEET: &str = "xl/worksheets/sheet1.xml";
    let cell = |text: &String| match text.parse::<f64>() {
        Ok(_) => format!("<c><v>{text}</v></c>"),
        Err(_) => format!("<c t=\"inlineStr\"><is><t>{}</t></is></c>", text.replace('&', "&amp;").replace('<', "&lt;")),
    };
    let data: String = rows.iter().map(|row| format!("<row>{}</row>", row.each_ref().map(cell).concat())).collect();
    let mut old = zip::ZipArchive::new(Cursor::new(include_bytes!("../fixtures/book.xlsx"))).unwrap();
    let mut new = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let sheet = old.index_for_name(SHEET);
    (0..old.len())
        .filter(|&part| Some(part) != sheet)
        .for_each(|part| new.raw_copy_file(old.by_index(part).unwrap()).unwrap());
    new.start_file(SHEET, zip::write::SimpleFileOptions::default()).unwrap();
    write!(new, "<worksheet><sheetData>{data}</sheetData></worksheet>").unwrap();
    new.finish().unwrap().into_inner()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 300, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn every_form_gives_the_same_matrix(
        mut rows in any_rows(),
        form in any_form(),
        mark in select(&Mark::BOTH[..]),
        order in prop::option::of(select(&DateOrder::BOTH[..])),
    ) {
        // One row keeps the file from being truly ambiguous, and the target from being constant.
        (rows[7].date, rows[7].target) = (Some((25, 1)), 9.5);
        let fit = |table: &Table| prepare(table, &Roles::target("y"), Scaling::Robust, 1).unwrap();
        let expected = fit(&in_memory(&rows));
        let (table, _) = open(save(&typed(&rows, mark, order), form), &ReadOptions::default()).unwrap().read_all().unwrap();
        let mut found = fit(&table);
        for feature in &mut found.encoder.features {
            if let Kind::Date { order: learned, .. } = &mut feature.kind {
                prop_assert_eq!(learned.take(), order);
            }
        }
        prop_assert_eq!(&found.encoder, &expected.encoder);
        prop_assert_eq!(found.target, expected.target);
        prop_assert_eq!(found.x, expected.x);
    }
}
