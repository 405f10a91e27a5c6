//! Files of many blocks, read whole and in chunks.

use std::fmt::Write;

use lightmlp::table::Table;
use lightmlp_io::ReadOptions;

use crate::tables::{open, refusal, rows};

const ROWS: usize = 100_000;

/// About 5 MB. Most line breaks are inside quotes, so most blocks are cut in the middle of a row.
fn file(line_break: &str) -> String {
    let mut text = "n,text\n".to_owned();
    (0..ROWS)
        .for_each(|n| writeln!(text, "{n},\"one,\n\"\"{}\"\"\nthree, and a few words to fill it up\"", n % 7).unwrap());
    text.replace('\n', line_break)
}

#[test]
fn blocks_threads_and_chunks_make_no_difference() {
    for (line_break, threads) in [("\n", 1), ("\r\n", 2), ("\r", 3)] {
        let text = file(line_break) + "4999950000,Total";
        let options = ReadOptions { threads, ..ReadOptions::default() };
        let expected = (0..ROWS).map(|n| format!("{n}|one,\n\"{}\"\nthree, and a few words to fill it up", n % 7));
        let expected: Vec<String> = expected.map(|row| row.replace('\n', line_break)).collect();

        let (whole, notes) = open(&text, &options).unwrap().read_all().unwrap();
        assert!(rows(&whole) == expected);
        assert_eq!(whole.place(ROWS - 1), format!("t, line {}", 3 * ROWS - 1));

        let mut reader = open(&text, &options).unwrap();
        let chunks: Vec<Table> = reader.by_ref().map(Result::unwrap).collect();
        assert!(chunks.len() > 1);
        assert!(chunks.iter().flat_map(rows).eq(expected));
        assert_eq!(chunks[1].place(0), format!("t, line {}", 2 + 3 * chunks[0].rows()));
        assert_eq!(reader.notes(), notes);
    }
}

#[test]
fn a_late_fault_has_its_line() {
    assert!(refusal(file("\n") + "1,2,3\n").starts_with(&format!("t, line {}: there are 3 cells", 3 * ROWS + 2)));
    let mixed = [b"n,text\n1,caf\xc3\xa9\n", &file("\n").as_bytes()[7..], b"2,caf\xe9\n"].concat();
    assert!(refusal(mixed).starts_with(&format!("t, line {}: the bytes are not valid UTF-8", 3 * ROWS + 3)));
}

#[test]
fn the_first_accent_may_come_late() {
    let bytes = [file("\n").as_bytes(), b"7,caf\xe9 cr\xe8me\n"].concat();
    let (table, _) = open(bytes, &ReadOptions::default()).unwrap().read_all().unwrap();
    assert_eq!(table.columns()[1].cell(ROWS).to_string(), "café crème");
}

#[test]
fn a_chunk_waits_for_the_row_that_settles_the_dates() {
    let text = format!("day,note\n{}25/04/2025,x\n", format!("03/04/2025,{}\n", "x".repeat(100)).repeat(ROWS / 2));
    let first = open(text, &ReadOptions::default()).unwrap().next().unwrap().unwrap();
    assert_eq!(first.dates(0, None).get(0), Ok(1_743_638_400.0));
}
