//! Which rows are scored, how rows are weighted, and what `train` says about both.

use crate::folder::{Folder, QUICK, assert_says, csv, noise};

const SMALL: &str = "--hidden 16 --epochs 60";

fn line_of_numbers(row: usize) -> String {
    format!("{},{},{}", noise(row, 0), noise(row, 1), noise(row, 0) + noise(row, 1))
}

#[test]
fn each_kind_of_validation_scores_its_own_rows() {
    let folder = Folder::with("t.csv", csv("a,b,y", 200, line_of_numbers));
    folder.write("v.csv", csv("a,b,y", 30, |row| line_of_numbers(row + 200)));
    let kinds = [
        ("", "out_of_fold", 200),
        ("--members 2", "out_of_fold", 80),
        ("--members 7", "out_of_fold", 200),
        ("--members 1", "held_out", 40),
        ("--validation 0.25", "held_out", 50),
        ("--time a", "latest", 40),
        ("--validation 0", "training", 200),
        ("--recipe plain", "training", 200),
        ("--validation v.csv", "validation_set", 30),
    ];
    for (flags, kind, rows) in kinds {
        let report = folder.json(&format!("train t.csv --target y -o m {QUICK} {flags}"));
        assert_eq!((report["scored_on"].as_str(), report["scored_rows"].as_u64()), (Some(kind), Some(rows)), "{flags}");
    }
    let rmse = |scores: &serde_json::Value| scores["regression"][0]["rmse"].as_f64().unwrap();
    let (trained, evaluated) = (folder.json("show m"), folder.json("evaluate m v.csv"));
    assert!((rmse(&trained["summary"]["scores"]) - rmse(&evaluated)).abs() < 1e-9);
}

#[test]
fn the_baselines_are_a_linear_model_and_the_mean() {
    let folder = Folder::with("t.csv", csv("a,b,y", 500, line_of_numbers));
    let report = folder.json(&format!("train t.csv --target y -o m {QUICK}"));
    let r2 = |name: &str| report[name]["regression"][0]["r2"].as_f64().unwrap();
    assert!(r2("linear") > 0.999 && r2("constant").abs() < 1e-6, "{report}");
}

#[test]
fn groups_keep_a_patients_rows_from_flattering_the_score() {
    // A patient's outcome is noise, so it can be known only by recognising the patient.
    let line = |row: usize| format!("p{0},k{0},{1},{2}", row % 60, noise(row, 1), noise(row % 60, 2));
    let folder = Folder::with("t.csv", csv("patient,ward,dose,y", 600, line));
    let r2 = |flags: &str| {
        let report = folder.json(&format!("train t.csv --target y -o m {SMALL} {flags}"));
        report["scores"]["regression"][0]["r2"].as_f64().unwrap()
    };
    assert!(r2("--ignore patient") > 0.8 && r2("--group patient") < 0.2);
}

#[test]
fn time_validates_on_the_latest_rows() {
    // The rows are out of order, and the target changes its sign in the last fifth of the days.
    let day = |row: usize| row * 37 % 200;
    let line =
        |row| format!("{},{},{}", day(row), noise(row, 0), noise(row, 0) * if day(row) < 160 { 1.0 } else { -1.0 });
    let folder = Folder::with("t.csv", csv("day,x,y", 200, line));
    let report = folder.json(&format!("train t.csv --target y -o m {SMALL} --time day --ignore day"));
    assert!(report["scores"]["regression"][0]["r2"].as_f64() < Some(-2.0), "{report}");
}

#[test]
fn weights_of_rows_and_of_classes_move_the_probabilities() {
    // The feature says nothing, so the best guess is each class's share of the weight.
    let line = |row: usize| format!("{},{}", row / 10 % 2, if row.is_multiple_of(10) { "27,rare" } else { "1,usual" });
    let folder = Folder::with("t.csv", csv("x,w,y", 1000, line));
    let shares = [
        ("--ignore w", 0.1),
        ("--weight w", 0.75),
        ("--ignore w --class-weight balanced", 0.5),
        ("--weight w --class-weight balanced", 0.5),
    ];
    for (flags, share) in shares {
        folder.run(&format!("train t.csv --target y -o m {SMALL} {flags}"));
        let chance = folder.run("predict m t.csv --probabilities").numbers("p_rare")[0];
        assert!((chance - share).abs() < 0.07, "{flags}: {chance}");
    }
    assert_says(&folder.run("evaluate m t.csv").out, &["weighted"]);
    let error = folder.fail(1, "train t.csv --target w --task regression -o m --class-weight balanced");
    assert_says(&error, &["--class-weight", "classification"]);
}

#[test]
fn weight_on_a_few_rows_or_a_few_groups_still_trains() {
    let line = |row: usize| format!("{},g{},{}", u8::from(row == 3), row % 2, line_of_numbers(row));
    let folder = Folder::with("t.csv", csv("w,g,a,b,y", 50, line));
    assert_says(&folder.run(&format!("train t.csv --target y -o m {QUICK} --weight w")).err, &["could not validate"]);
    assert_eq!(folder.json(&format!("train t.csv --target y -o m {QUICK} --group g"))["scored_rows"], 50);
}

#[test]
fn a_class_of_one_row_trains_and_is_named() {
    let line = |row: usize| format!("{},{}", noise(row, 0), if row == 9 { "lone" } else { ["a", "b"][row % 2] });
    let folder = Folder::with("t.csv", csv("x,y", 60, line));
    let trained = folder.run(&format!("train t.csv --target y -o m {QUICK}"));
    assert_says(&trained.err, &["could not validate the class \"lone\""]);
    assert_says(&trained.out, &["59 rows"]);
}

#[test]
fn only_columns_that_give_the_target_away_are_named() {
    let line = |row| {
        let (y, blur) = (noise(row, 0), noise(row, 1));
        let (class, gap) = if y > 0.7 { ("yes", "") } else { ("no", "1") };
        format!("{},{},{class}-{},{gap},{blur},{class},{y}", (3.0 * y).exp(), y + 0.3 * blur, row % 3)
    };
    let folder = Folder::with("t.csv", csv("double,close,code,gap,unrelated,class,y", 400, line));
    for (flags, expected) in [("y --ignore class", &["double"][..]), ("class --ignore y", &["double", "code", "gap"])] {
        let said = folder.run(&format!("train t.csv -o m {QUICK} --target {flags}")).err;
        let notes = said.lines().filter(|line| line.contains("gives the target away"));
        assert_eq!(notes.map(|note| note.split('"').nth(1).unwrap()).collect::<Vec<_>>(), expected);
    }
}
