//! Spellings of numbers and dates, and cells coming back as typed.

use lightmlp::table::DateOrder::{DayFirst, MonthFirst};
use lightmlp::table::Mark::{Comma, Dot};
use lightmlp::table::{Column, Fault, Mark, Table, Values, date, number};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

#[test]
fn numbers_are_read_in_every_spelling() {
    let cases = [
        ("1,5", Comma, 1.5),
        ("1.234,5", Comma, 1234.5),
        ("1.234", Comma, 1234.0),
        ("1,234", Dot, 1234.0),
        ("12,34,567.5", Dot, 1_234_567.5),
        ("1 234", Dot, 1234.0),
        ("1\u{202f}234,5 €", Comma, 1234.5),
        ("1'234.5", Dot, 1234.5),
        ("7%", Dot, 0.07),
        ("-12,5 %", Comma, -0.125),
        ("$5", Dot, 5.0),
        ("-$5", Dot, -5.0),
        ("($1,200.50)", Dot, -1200.5),
        ("3-", Dot, -3.0),
        ("−2", Dot, -2.0),
        ("+.5", Dot, 0.5),
        ("007", Dot, 7.0),
        ("－１２．５", Dot, -12.5),
        ("1E3", Dot, 1000.0),
        ("1,5e−3", Comma, 0.0015),
    ];
    for (text, mark, value) in cases {
        assert_eq!(number::parse(text, mark), Some(value), "{text}");
    }
    for text in
        ["", "12o", "1,23,4", "1 2", "--1", "$5%", "1e", "e5", ".", "$", "(-3)", "1.2.3", "0x10", "2025-03", "3+"]
    {
        assert_eq!(Mark::BOTH.map(|mark| number::parse(text, mark)), [None; 2], "{text}");
    }
}

#[test]
fn dates_are_read_in_every_spelling() {
    // `date -ud 2025-03-04 +%s`
    const DAY: f64 = 1_741_046_400.0;
    let days = [
        "2025-03-04",
        "2025/3/4",
        "04/03/2025",
        "4/3/25",
        "04.03.25",
        "4 March 2025",
        "04-Mar-25",
        "Tue, Mar 4th, 2025",
    ];
    for text in days {
        assert_eq!(date::parse(text, DayFirst), Some(DAY), "{text}");
    }
    for text in [
        "2025-03-04T14:30",
        "3/4/2025 2:30:00 PM",
        "04.03.2025, 14:30",
        "2025-03-04 15:30:00.000+01:00",
        "2025-03-04T14:30:00Z",
    ] {
        assert_eq!(date::parse(text, MonthFirst), Some(DAY + 52_200.0), "{text}");
    }
    assert_eq!(date::parse("2025-03", DayFirst), Some(DAY - 3.0 * 86_400.0));
    assert_eq!(date::parse("12:00:01.5 am", DayFirst), Some(1.5));
    for text in
        ["2025-02-30", "13/13/2025", "1.2.10", "1-2-3", "March", "2025", "10:7", "2025-03-04 25:00", "555-12-1234"]
    {
        assert_eq!([DayFirst, MonthFirst].map(|order| date::parse(text, order)), [None; 2], "{text}");
    }
}

#[test]
fn one_cell_settles_the_notation_of_a_whole_table() {
    let table = |first: &str, second: &str| {
        Table::new([("a", first), ("b", second)].map(|(n, cell)| (n, Column::from_texts([cell])))).unwrap()
    };
    assert_eq!(table("1,234", "7").numbers(0).get(0), Ok(1234.0));
    assert_eq!(table("1,234", "0,5").numbers(0).get(0), Ok(1.234));
    assert_eq!(table("03/04/2025", "7").dates(0, None).get(0), Err(Fault::AmbiguousOrder));
    assert_eq!(table("03/04/2025", "03/25/2025").dates(0, None).get(0), Ok(1_741_046_400.0));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn short_cells_come_back_as_typed(text in "[-+0-9.,eE]{0,6}|-?[1-9][0-9]{0,5}[.,][0-9]{1,7}|-?[0-9]{1,25}") {
        prop_assert_eq!(Column::from_texts([&text]).cell(0).to_string(), text);
    }

    #[test]
    fn long_decimals_are_correctly_rounded(digits: u64, places in 1..21usize, odd in 1u64 << 52..1 << 53, tail in "0|5|49|50|51") {
        let random = format!("{:021}", digits >> (digits % 16));
        let (whole, fraction) = random.split_at(21 - places);
        // The second lies on or beside a tie between two doubles.
        for text in [format!("{}.{fraction}", whole.parse::<u64>().unwrap()), format!("-{odd}.{tail}")] {
            prop_assert_eq!(Values::numbers(&Column::from_texts([&text]), Some(Dot)).get(0), Ok(text.parse().unwrap()));
        }
    }

    #[test]
    fn packing_a_cell_does_not_change_its_value(text in "[-+]?[0-9]{0,9}[.,]?[0-9]{0,12}(e-?[0-9]{1,2})?") {
        for mark in Mark::BOTH {
            if let Some(value) = number::parse(&text, mark) {
                prop_assert_eq!(Values::numbers(&Column::from_texts([&text]), Some(mark)).get(0), Ok(value));
            }
        }
        if let Ok(value) = text.parse::<f64>() {
            prop_assert_eq!(number::parse(&text, Dot), Some(value));
        }
    }
}
