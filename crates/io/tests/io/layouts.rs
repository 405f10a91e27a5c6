//! Which rows of a file are its header, its data, or neither.

use lightmlp_io::ReadOptions;

use crate::tables::{read, read_with, refusal};

const CLEAN: &str = "name|mass|size / a|1.5|10 / b|2.5|30 / c|4|20";
const DATA: &str = "a,1.5,10\nb,2.5,30\nc,4,20\n";

#[test]
fn rows_round_the_data_are_left_out_and_noted() {
    let cases = [
        ("Report\nname,mass,size\n", "", "1 title row above the header (line 1)"),
        ("Report,,\nMade 2025-01-02,,\n,,\nname,mass,size\n", "", "2 title rows"),
        ("Report, second quarter\n\nname,mass,size\n", "", "1 title row"),
        ("Author,Ann,\nDate,2025-01-02,\n\nname,mass,size\n", "", "2 title rows"),
        ("# made by a scale, a ruler, and a clerk\nname,mass,size\n", "", "1 title row"),
        (",Measured,\nname,mass,size\n", "", "1 title row"),
        ("name,mass,size\n,kg,cm\n", "", "1 units row below the header (line 2)"),
        ("Report\nname,mass,size\n-,[stone],\n", "", "1 units row"),
        ("\n\nname,mass,size\n", ",,\n\n", "2 blank rows (the first is line 7)"),
        ("name,mass,size\n", "name,mass,size\n", "1 repeated header row (line 5)"),
        ("name,mass,size\n", "Total,8,60\n", "1 total row (line 5)"),
        ("name,mass,size\n", "Grand total:,8.0,\nAverage,2.667,20\n\nSource: us\n", "2 total rows"),
        ("name,mass,size\n", "\nFigures are rounded\n", "1 remark below the table (line 6)"),
    ];
    for (above, below, note) in cases {
        let (table, notes) = read(format!("{above}{DATA}{below}"));
        assert_eq!(table, CLEAN, "{above:?} {below:?}");
        assert!(notes.contains(note), "{notes}");
    }
}

#[test]
fn a_total_without_a_label_must_add_up_in_every_column() {
    let data = "x,y\n1,10\n2,30\n3,20\n4,50\n5,40\n";
    assert!(read(format!("{data}15,150\n")).0.ends_with("5|40"));
    assert!(read(format!("{data}15,151\n")).0.ends_with("15|151"));
}

#[test]
fn odd_but_real_rows_are_kept() {
    let cases = [
        "x,y,z\n0,0,0\n0,1,1\n1,0,1\n1,1,0",
        "firm,sales\nShell,5\nBP,7\nTotal,9",
        "colour,shape\nred,round\nblue,square\nred,square",
        "colour,label\nred,label\nblue,other",
        "label\nlabel\nother",
        "a,b,c,d\nx,,,\ny,1,2,3\nz,4,5,6\nw,,,",
        "name,mass,size\na,12o,10\nb,2,30\nc,4,20\nd,5,20",
        "name,mass,size\na,NA,?\nb,2,30\nc,4,20",
        "grade,x,y\ngood,1,4\nbad,3,8\npoor,2,6\naverage,2,9",
        "country,2019,2020\nPeru,5,7.5\nChad,6,8",
        "0,1,2\n0.5,1.5,7\n2.5,3.5,1",
        "0,1,target\n0.5,1.5,a\n2.5,3.5,b",
        "a,b\n1,2",
        "a,b\nx,y",
        "a,b",
    ];
    for text in cases {
        assert_eq!(read(text), (text.replace(',', "|").replace('\n', " / "), String::new()));
    }
}

#[test]
fn a_file_may_have_no_header() {
    for text in ["a,1.5,10\nb,2.5,30\nc,4,20", "0,0,0\n0,1,1\n1,0,1", "1,2,3\n4,5,6", "a,x,p\nb,x,q\na,y,p", "5,?,7"] {
        let (table, notes) = read(text);
        assert_eq!(table, format!("column_1|column_2|column_3 / {}", text.replace(',', "|").replace('\n', " / ")));
        assert!(notes.contains("no header"));
    }
    let options = ReadOptions { no_header: true, ..ReadOptions::default() };
    assert_eq!(read_with("a,x\nb,y", &options).0, "column_1|column_2 / a|x / b|y");
}

#[test]
fn expected_names_tell_a_header_from_data() {
    let options = ReadOptions { expected: vec!["kind".to_owned()], ..ReadOptions::default() };
    assert_eq!(read_with("3,8,kind\n1,2,a\n5,3,b", &options).0, "3|8|kind / 1|2|a / 5|3|b");
}

#[test]
fn names_are_made_distinct() {
    assert_eq!(read(", x ,y,y,y.1,\n1,2,3,4,5,\n").0, "Unnamed: 0|x|y|y.2|y.1 / 1|2|3|4|5");
}

#[test]
fn short_rows_are_filled_and_long_ones_refused() {
    assert_eq!(
        read("a,b\n1,2\n3\n5,6,,\n"),
        ("a|b / 1|2 / 3| / 5|6".into(), "filled 1 short row with gaps (line 3)".into())
    );
    assert!(refusal("a,b\n1,2\n\"x\ny\",3\n3,4,5\n").starts_with("t, line 5: there are 3 cells, but the header has 2"));
}

#[test]
fn a_single_column_keeps_its_gaps() {
    assert_eq!(read("x\n\"\"\n1\n\"\"\n").0, "x /  / 1 / ");
}

#[test]
fn broken_files_are_refused_with_the_cause() {
    let cases: [(&[u8], &str); 7] = [
        (b"", "empty"),
        (b"\n ,\n", "empty"),
        (b"a,b\n1,2\n\"3,4\n5,6\n", "line 3: a quote opens"),
        (b"a\0,\0b\0", "UTF-16"),
        (b"\xd0\xcf\x11\xe0\xa1", ".xls"),
        (b"PK\x03\x04 and no more", "workbook"),
        (b"PAR1\x15 and no more", "Parquet"),
    ];
    for (bytes, cause) in cases {
        assert!(refusal(bytes).contains(cause), "{}", refusal(bytes));
    }
}

#[test]
fn files_past_a_limit_are_refused() {
    assert!(refusal("x,".repeat(100_001)).contains("100002 columns"));
    assert!(refusal(format!("a,b\n1,\"{}", "x\n".repeat(1 << 20))).contains("line 2: a cell is longer"));
    assert!(refusal("x".repeat(17 << 20)).contains("line 1: the row is longer"));
    let header: String = (0..5000).map(|column| format!("c{column},")).collect();
    let full = "1.5,".repeat(5000);
    assert!(refusal(format!("{header}\n{full}\n{}", "1\n".repeat(100_000))).contains("far fewer cells"));
}
