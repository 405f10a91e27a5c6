//! Each line of the input is a cell of one column.

#![no_main]

use lightmlp::encoder::{Roles, Scaling, prepare};
use lightmlp::table::{Column, Mark, Table, Values, number};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let cells: Vec<&str> = text.split('\n').collect();
    let column = Column::from_texts(&cells);

    // The fast path for plain numbers agrees with the general one, and both with the standard library.
    for mark in Mark::BOTH {
        let values = Values::numbers(&column, Some(mark));
        for (row, cell) in cells.iter().enumerate() {
            if let Some(value) = number::parse(cell, mark).filter(|value| value.is_finite()) {
                assert_eq!(values.get(row), Ok(value), "{cell:?}");
                assert!(mark == Mark::Comma || cell.parse().ok().is_none_or(|plain: f64| plain == value), "{cell:?}");
            }
        }
    }

    // As a feature or as the target, the column is refused or gives finite numbers, with nothing unseen.
    let other = Column::from_numbers((0..cells.len()).map(|row| (row % 3) as f64));
    let table = Table::new([("cells", column), ("other", other)]).unwrap();
    for (target, scaling) in [("cells", Scaling::Standard), ("other", Scaling::Standard), ("other", Scaling::Robust)] {
        if let Ok(prepared) = prepare(&table, &Roles::target(target), scaling, 1) {
            assert!(prepared.x.iter().chain(&prepared.answers.y).all(|value| value.is_finite()));
            assert!(prepared.answers.unknown.is_empty());
            assert!(prepared.encoder.encode_rows(&table, &prepared.answers.rows, 1).unwrap().unseen.is_empty());
        }
    }
});
