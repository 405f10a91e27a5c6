//! The input is a text file, after one byte of options: finding its header and footer, and splitting its rows.

#![no_main]

use std::io::Cursor;

use lightmlp_io::{ReadOptions, TableReader};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&choice, file)) = bytes.split_first() else { return };
    let options = ReadOptions {
        separator: Some(b",;\t|"[usize::from(choice & 3)]),
        no_header: choice & 4 != 0,
        expected: Vec::from_iter((choice & 8 != 0).then(|| "y".to_owned())),
        ..ReadOptions::default()
    };
    let reader = TableReader::from_reader("input", Cursor::new(file.to_vec()), &options);
    if let Ok((table, _)) = reader.and_then(TableReader::read_all) {
        let (names, lines) = (table.names(), &table.origin().lines);
        assert!(names.iter().enumerate().all(|(column, name)| names.find(name) == Some(column)));
        assert!((1..table.rows()).all(|row| lines.of(row - 1) < lines.of(row)));
    }
});
