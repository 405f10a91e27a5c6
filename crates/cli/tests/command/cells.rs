//! What is in the cells of a training table.

use crate::folder::{Folder, QUICK, assert_says, csv, noise};

const ROWS: usize = 200;
/// Enough to learn a straight line.
const LEARN: &str = "--hidden 16 --epochs 60 --batch-size 16 --members 1";

/// A table of `x` and `y`, each made from the same number between 0 and 1.
fn line(x: impl Fn(usize, f64) -> String, y: impl Fn(usize, f64) -> String) -> Folder {
    Folder::with("t.csv", csv("x,y", ROWS, |row| format!("{},{}", x(row, noise(row, 0)), y(row, noise(row, 0)))))
}

fn plain(_: usize, value: f64) -> String {
    value.to_string()
}

/// `cell` in one row, on line 9.
fn plain_but(cell: &str) -> impl Fn(usize, f64) -> String {
    move |row, value| if row == 7 { cell.to_owned() } else { plain(row, value) }
}

fn train(folder: &Folder, flags: &str) -> String {
    folder.run(&format!("train t.csv --target y -o m {flags}")).err
}

fn refusal(folder: &Folder, flags: &str) -> String {
    let message = folder.fail(1, &format!("train t.csv --target y -o m {QUICK} {flags}"));
    assert_eq!(folder.files(), ["t.csv"]);
    message
}

/// Under each recipe, R² of the written predictions once `undo` has brought them back to between 0 and 1.
fn r_squared(folder: &Folder, undo: impl Fn(f64) -> f64) -> [f64; 2] {
    ["auto", "plain --learning-rate 0.01"].map(|recipe| {
        train(folder, &format!("{LEARN} --recipe {recipe}"));
        let predictions = folder.run("predict m t.csv").numbers("prediction");
        let errors = (0..ROWS).filter(|&row| row != 7).map(|row| (undo(predictions[row]) - noise(row, 0)).powi(2));
        1.0 - 12.0 * errors.sum::<f64>() / ROWS as f64
    })
}

#[track_caller]
fn assert_learned(scores: [f64; 2]) {
    assert!(scores.iter().all(|&score| score > 0.99), "{scores:?}");
}

#[test]
fn a_feature_near_1_7e12_is_learned() {
    assert_learned(r_squared(&line(|_, x| format!("{:.1}", 1.7e12 + 50.0 * x), plain), |y| y));
}

#[test]
fn a_tiny_or_a_far_target_is_learned_and_written_with_enough_digits() {
    assert_learned(r_squared(&line(plain, |_, y| format!("{:e}", 1e-7 * y)), |y| y * 1e7));
    assert_learned(r_squared(&line(plain, |_, y| (4e9 + y).to_string()), |y| y - 4e9));
}

#[test]
fn one_cell_of_minus_9999999_does_not_spoil_the_other_rows() {
    assert_learned(r_squared(&line(plain_but("-9999999"), plain), |y| y));
    assert_learned(r_squared(&line(plain, plain_but("-9999999")), |y| y));
}

#[test]
fn a_constant_column_has_no_effect_when_it_changes() {
    let table = |cells: &str| csv("x,n,w,y", 40, |row| format!("{},{cells},{}", noise(row, 0), noise(row, 1)));
    let folder = Folder::with("t.csv", table("5,same"));
    folder.write("later.csv", table("900,other"));
    assert_says(&train(&folder, QUICK), &["\"n\": it is constant", "\"w\": it is constant"]);
    assert_eq!(folder.run("predict m later.csv").out, folder.run("predict m t.csv").out);
}

#[test]
fn ids_are_left_out_and_named_unless_asked_for() {
    let row = |row| format!("{row},{},p{row},{},{row},2025-01-{:02},{}", 100 + row, 1990 + row, row + 1, noise(row, 0));
    let folder = Folder::with("t.csv", csv(",customer_id,name,year,x,day,y", 30, row));
    let features = |flags: &str| {
        let summary = folder.json(&format!("train t.csv --target y -o m {QUICK} {flags}"));
        Vec::from_iter(summary["features"].as_array().unwrap().iter().map(|f| f["name"].as_str().unwrap().to_owned()))
    };
    assert_eq!(features(""), ["year", "x", "day"]);
    assert_eq!(features("--use name,customer_id"), ["customer_id", "name", "year", "x", "day"]);
    assert_says(&train(&folder, QUICK), &["left out \"Unnamed: 0\"", "left out \"customer_id\"", "left out \"name\""]);
}

#[test]
fn thousands_of_levels_are_used() {
    let folder = Folder::with("t.csv", csv("shop,y", 15_000, |row| format!("s{},{}", row / 5, row / 5 % 2)));
    assert_says(&train(&folder, "--hidden 8 --epochs 6 --validation 0 --members 1"), &["3000 levels"]);
    assert!(folder.json("evaluate m t.csv").to_string().contains("\"accuracy\":1.0"));
}

#[test]
fn labels_come_back_as_typed() {
    const LABELS: [&str; 7] = ["None", "NA", "01", "1.0", "1", "true", ""];
    let folder = Folder::with("t.csv", csv("x,y", 140, |row| format!("k{},{}", row % 7, LABELS[row % 7])));
    assert_says(&train(&folder, LEARN), &["left out 20 rows with no target"]);
    assert_eq!(folder.run("predict m t.csv").column("prediction")[..6], LABELS[..6]);
}

#[test]
fn rows_without_a_target_are_left_out_and_counted() {
    let gaps = |row: usize, y: String| ["", "NA", "?"].get(row).map_or(y, |gap| gap.to_string());
    for folder in
        [line(plain, |row, y| gaps(row, y.to_string())), line(plain, |row, y| gaps(row, y.round().to_string()))]
    {
        assert_says(&train(&folder, QUICK), &["left out 3 rows with no target"]);
    }
}

#[test]
fn gaps_among_numbers_are_a_feature() {
    const GAPS: [&str; 6] = ["", "NA", "N/A", "NaN", "null", "?"];
    let x = |row: usize, x: f64| if row.is_multiple_of(2) { GAPS[row / 2 % 6].to_owned() } else { x.to_string() };
    let folder = line(x, |row, _| ["gap", "there"][row % 2].to_owned());
    assert_says(&train(&folder, LEARN), &["number, with gaps"]);
    assert_eq!(folder.run("predict m t.csv").column("prediction"), ["gap", "there"].repeat(ROWS / 2));
}

#[test]
fn a_typo_or_an_infinity_is_an_error_with_its_line_and_column() {
    for (cell, cause) in
        [("12o", "not a number"), ("inf", "infinite"), ("-Infinity", "infinite"), ("1e999", "infinite")]
    {
        assert_says(&refusal(&line(plain_but(cell), plain), ""), &["t.csv, line 9, column \"x\"", cell, cause]);
        assert_says(&refusal(&line(plain, plain_but(cell)), ""), &["t.csv, line 9, column \"y\"", cell, cause]);
    }
}

#[test]
fn bad_weights_are_an_error_with_their_line_and_column() {
    let table = |odd: &str, usual: &str| {
        Folder::with(
            "t.csv",
            csv("x,w,y", 20, |row| format!("{row},{},{}", if row == 7 { odd } else { usual }, row % 2)),
        )
    };
    for (cell, cause) in [("-1", "negative"), ("", "missing"), ("NA", "missing"), ("inf", "infinite"), ("a", "number")]
    {
        assert_says(&refusal(&table(cell, "2"), "--weight w"), &["line 9, column \"w\"", cause]);
    }
    assert_says(&refusal(&table("0", "0"), "--weight w"), &["line 2, column \"w\"", "zero"]);
}

#[test]
fn a_table_with_nothing_to_learn_is_an_error_that_says_so() {
    let cases = [
        ("x,y\n1,a\n2,a\n", "only one class"),
        ("x,y\n1,2.5\n2,2.5\n", "is constant"),
        ("x,y\n", "has no rows"),
        ("x,y\n1,\n2,\n", "no rows have a value"),
        ("", "empty"),
        ("y\na\nb\n", "no features"),
        ("x,y\n1,a\n1,b\n", "no features"),
    ];
    for (table, cause) in cases {
        assert_says(&refusal(&Folder::with("t.csv", table), ""), &[cause]);
    }
}

#[test]
fn a_unit_in_the_cells_leaves_a_column_numeric_and_another_unit_is_an_error() {
    let folder = line(|_, x| format!("{x} mm"), |_, y| format!("{y}kg"));
    assert_learned(r_squared(&folder, |y| y));
    assert_says(&train(&folder, QUICK), &["number in mm", "regression"]);
    folder.write("new.csv", "x\n0.5 mm\n0.5\n");
    let predictions = folder.run("predict m new.csv").numbers("prediction");
    assert_eq!(predictions[0], predictions[1]);
    folder.write("new.csv", "x\n0.5 cm\n");
    assert_says(&folder.fail(1, "predict m new.csv"), &["line 2, column \"x\": \"0.5 cm\""]);

    let mixed = line(|row, x| format!("{x} {}", if row == 7 { "cm" } else { "mm" }), plain);
    assert_says(&refusal(&mixed, ""), &["line 9, column \"x\""]);
    let terms = line(|row, _| format!("{} months", [36, 60][row % 2]), plain);
    assert_says(&train(&terms, QUICK), &["category, 2 levels"]);
}
