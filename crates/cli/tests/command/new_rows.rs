//! What is in the cells of a table to predict from.

use crate::folder::{Folder, QUICK, assert_says, csv, noise};

const CODES: [&str; 3] = ["7", "08", "x9"];

fn cells(row: usize) -> [String; 4] {
    let day = format!("{:02}/{:02}/2025", 1 + (row + 2) % 28, 1 + (row + 3) % 12);
    [format!("{:.3}", 1.0 + noise(row, 0)), CODES[row % 3].to_owned(), day, noise(row, 1).to_string()]
}

/// A model, and its predictions for its own rows.
fn trained() -> (Folder, Vec<f64>) {
    let folder = Folder::with("t.csv", csv("body_mass,code,day,y", 60, |row| cells(row).join(",")));
    folder.run(&format!("train t.csv --target y -o m {QUICK}"));
    let predictions = folder.run("predict m t.csv").numbers("prediction");
    assert!(predictions[0] != predictions[1]);
    (folder, predictions)
}

#[test]
fn columns_are_matched_by_name() {
    let (folder, expected) = trained();
    let row = |row| {
        let [mass, code, day, _] = cells(row);
        format!("{day},12o,{code},oops,{mass}")
    };
    folder.write("new.csv", csv("Day,extra, CODE ,y,body_mass", 60, row));
    assert_eq!(folder.run("predict m new.csv").numbers("prediction"), expected);
}

#[test]
fn an_absent_column_is_named_with_the_nearest_name() {
    let (folder, _) = trained();
    folder.write("new.csv", csv("bodymass_g,code,day,y", 5, |row| cells(row).join(",")));
    assert_says(&folder.fail(1, "predict m new.csv"), &["no column \"body_mass\"", "nearest name is \"bodymass_g\""]);
}

#[test]
fn unseen_levels_and_gaps_are_predicted_and_counted() {
    let (folder, _) = trained();
    folder.write("new.csv", "body_mass,code,day\n,new,2025-01-01\nNA,newer,2025-01-02\n?,7,\n");
    let printed = folder.run("predict m new.csv");
    assert_eq!(printed.numbers("prediction").iter().filter(|value| value.is_finite()).count(), 3);
    assert_says(&printed.err, &["\"body_mass\" has 3 gaps", "\"code\" has 2 cells with a level", "\"day\" has 1 gap"]);
}

#[test]
fn one_row_alone_is_read_as_in_a_full_file() {
    let (folder, expected) = trained();
    // Alone, these rows have codes that are all digits, and an ambiguous date and number.
    for (row, separator, mark) in [(0, ",", "."), (1, ";", "."), (1, "\t", ",")] {
        let line = cells(row)[..3].join(separator).replace('.', mark);
        folder.write("one.csv", format!("body_mass{separator}code{separator}day\n{line}\n"));
        assert_eq!(folder.run("predict m one.csv").numbers("prediction"), [expected[row]]);
    }
    folder.write("empty.csv", "body_mass,code,day\n1.5,,\n");
    folder.write("full.csv", "body_mass,code,day\n1.5,,\n1.25,x9,25/03/2025\n");
    let first = |file| folder.run(&format!("predict m {file}")).numbers("prediction")[0];
    assert_eq!(first("empty.csv"), first("full.csv"));
}

#[test]
fn a_word_where_the_model_has_numbers_is_an_error() {
    let (folder, _) = trained();
    folder.write("new.csv", "body_mass,code,day\n12o,7,2025-01-01\n");
    assert_says(&folder.fail(1, "predict m new.csv"), &["new.csv, line 2, column \"body_mass\": \"12o\""]);
}

#[test]
fn formulas_are_text_in_csv_and_unchanged_in_parquet() {
    const KEPT: [&str; 6] = ["=1+1", "@a", "+", "-", "-2.50", "<script>"];
    let row = |row: usize| format!("{},{},{}", row % 2, KEPT[row % 6], ["=SUM(A1)", "-1+1"][row % 2]);
    let folder = Folder::with("t.csv", csv("x,note,y", 60, row));
    folder.run("train t.csv --target y --ignore note -o m --hidden 8");
    let printed = folder.run("predict m t.csv --keep note");
    assert_eq!(printed.column("prediction")[..2], ["'=SUM(A1)", "'-1+1"]);
    assert_eq!(printed.column("note")[..6], ["'=1+1", "'@a", "+", "-", "-2.50", "<script>"]);

    folder.run("predict m t.csv --keep note -o out.parquet");
    let (table, _) = lightmlp_io::read_table(folder.path("out.parquet"), &Default::default()).unwrap();
    assert_eq!(
        table.columns().iter().map(|column| column.cell(0).to_string()).collect::<Vec<_>>(),
        ["=SUM(A1)", "=1+1"]
    );
}
