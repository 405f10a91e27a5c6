//! Workbooks and Parquet files from other programs (see `fixtures/make_tables.py`), and the files that we write.

use lightmlp::table::Column;
use lightmlp_io::{Field, OutputFormat, ReadOptions, TableReader, TableWriter};

use crate::tables::{open, read, read_with, refusal};

const BOOK: &[u8] = include_bytes!("../fixtures/book.xlsx");
const TYPES: &[u8] = include_bytes!("../fixtures/types.parquet");

#[test]
fn parquet_types_and_codecs_are_read() {
    let (table, notes) = read(TYPES);
    let expected = [
        "flag|small|huge|half|single|price|day|moment|level",
        "true|-3|18446744073709551615|1.5|0.1|-12.34|2025-03-04|2025-03-04 14:30:15.25|=a",
        "||||||||",
        "false|7|1|-2|2|0.07|1969-12-31|2025-03-04 14:30:15.25|é",
    ];
    assert_eq!(table, expected.join(" / "));
    assert_eq!(notes, "left out \"tags\": its cells are lists or records");
}

#[test]
fn a_sheet_is_read_like_a_text_file() {
    let (table, notes) = read(BOOK);
    let expected = [
        "shop|day|opens|share|open",
        "north|2025-03-04|08:30:00|0.25|TRUE",
        "south|2025-03-04 14:30:15.250|09:00:00|0.5|FALSE",
        "west|||#N/A|",
    ];
    assert_eq!(table, expected.join(" / "));
    assert!(
        notes.contains("sheet \"Sales\"") && notes.contains("title row") && notes.contains("total row (row 7)"),
        "{notes}"
    );
}

#[test]
fn a_sheet_is_chosen_by_its_name_or_its_columns() {
    let sheet = |name: &str| ReadOptions { sheet: Some(name.to_owned()), ..ReadOptions::default() };
    assert_eq!(read_with(BOOK, &sheet("other")).0, "x|y / 1|2.5");
    let expecting = ReadOptions { expected: vec!["y".to_owned()], ..ReadOptions::default() };
    assert_eq!(read_with(BOOK, &expecting).0, "x|y / 1|2.5");
    assert!(open(BOOK, &sheet("Costs")).err().unwrap().to_string().contains(r#"["Empty", "Sales", "Other"]"#));
}

#[test]
fn a_zip_archive_that_is_no_workbook_is_named_as_such() {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    archive.start_file("sales.csv", zip::write::SimpleFileOptions::default()).unwrap();
    assert!(refusal(archive.finish().unwrap().into_inner()).contains("Unpack it"));
}

#[test]
fn damaged_files_are_errors_and_never_panics() {
    let read = |bytes: &[u8]| open(bytes, &ReadOptions::default()).and_then(TableReader::read_all);
    for (file, stride) in [(TYPES, 1), (BOOK, 13)] {
        assert!(read(&file[..file.len() / 2]).is_err());
        let refused = (0..file.len()).step_by(stride).filter(|&at| {
            let mut damaged = file.to_vec();
            damaged[at] ^= 0x55;
            read(&damaged).is_err()
        });
        assert!(refused.count() > 50);
    }
}

fn written(format: OutputFormat) -> Vec<u8> {
    let names = ["=SUM(A1)", "-", "-5"].map(String::from);
    let kept = Column::from_texts(["@x, \"y\"", "", "-2+3"]);
    let chunk = [
        ("prediction", Field::Labels { names: &names, codes: &[0, 1, 2] }),
        ("prediction", Field::Numbers(&[4_000_000_000.123_456, 1.234_567_89e-7, -2.0])),
        ("p_a", Field::Probabilities(&[0.25, 1e-30, 0.1])),
        ("+kept", Field::Kept(&kept)),
    ];
    let mut writer = TableWriter::new(Vec::new(), format);
    writer.write(&chunk).unwrap();
    writer.write(&chunk).unwrap();
    writer.finish().unwrap()
}

#[test]
fn csv_has_every_digit_and_no_formula() {
    let rows = "'=SUM(A1),4000000000.123456,0.25,\"'@x, \"\"y\"\"\"\n-,1.23456789e-7,1e-30,\n-5,-2,0.1,'-2+3\n";
    let expected = format!("prediction,prediction.1,p_a,'+kept\n{rows}{rows}");
    assert_eq!(String::from_utf8(written(OutputFormat::Csv)).unwrap(), expected);
}

#[test]
fn parquet_holds_cells_unchanged() {
    let rows = "=SUM(A1)|4000000000.123456|0.25|@x, \"y\" / -|1.23456789e-7|1e-30| / -5|-2|0.1|-2+3";
    assert_eq!(read(written(OutputFormat::Parquet)).0, format!("prediction|prediction.1|p_a|+kept / {rows} / {rows}"));
}
