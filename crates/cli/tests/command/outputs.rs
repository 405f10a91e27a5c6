//! What `predict` and `evaluate` write.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::Stdio;
use std::thread;

use crate::folder::{Folder, PENGUINS, Printed, QUICK, assert_says, csv, noise};

fn moons() -> Folder {
    let folder = Folder::new();
    folder.run("data moons -o t.csv");
    folder.run("train t.csv --target label -o m --hidden 8 --epochs 20");
    folder
}

#[test]
fn the_threshold_decides_the_second_class() {
    let folder = moons();
    let predicted = folder.run("predict m t.csv --probabilities --threshold 0.3");
    let chances = predicted.numbers("p_1");
    assert!(chances.iter().any(|chance| (0.3..0.5).contains(chance)));
    let expected: Vec<_> = chances.iter().map(|&chance| if chance >= 0.3 { "1" } else { "0" }).collect();
    assert_eq!(predicted.column("prediction"), expected);

    folder.fail(2, "predict m t.csv --threshold 30");
    folder.write("p.csv", PENGUINS);
    folder.run(&format!("train p.csv --target species -o three {QUICK}"));
    assert_says(&folder.fail(1, "predict three p.csv --threshold 0.3"), &["two classes"]);
    folder.run(&format!("train p.csv --target body_mass_g -o mass {QUICK}"));
    assert_says(&folder.fail(1, "predict mass p.csv --probabilities"), &["predicts numbers"]);
}

#[test]
fn kept_columns_follow_as_typed_and_never_take_the_predictions_name() {
    let folder = moons();
    folder.write("new.csv", "id,x2,x1,prediction\n007,0.50,1e0,old\n");
    let label = folder.run("predict m new.csv").column("prediction")[0].to_owned();
    assert_eq!(folder.run("predict m new.csv --keep x1,id").out, format!("prediction,x1,id\n{label},1e0,007\n"));
    folder.run("predict m new.csv --keep all -o out.csv");
    let all = format!("prediction,id,x2,x1,prediction.1\n{label},007,0.50,1e0,old\n");
    assert_eq!(folder.read("out.csv"), all.as_bytes());
    assert_says(&folder.fail(1, "predict m new.csv --keep idd"), &["\"idd\"", "\"id\""]);
}

#[test]
fn several_targets_each_get_a_column_and_scores() {
    let line = |row| format!("{},{},{}", noise(row, 0), 1e6 * noise(row, 0), -noise(row, 0));
    let folder = Folder::with("t.csv", csv("x,big,\"small, negative\"", 200, line));
    let mut train = folder.command("train t.csv -o m --hidden 16 --members 1 --target big --target");
    assert_says(
        &Printed::expecting(0, train.arg("small, negative").output().unwrap()).out,
        &["big", "small, negative"],
    );
    assert!(folder.run("predict m t.csv").out.starts_with("prediction_big,\"prediction_small, negative\"\n"));
    let scores = &folder.json("evaluate m t.csv")["regression"];
    assert!(scores[0]["r2"].as_f64() > Some(0.99) && scores[1]["r2"].as_f64() > Some(0.99), "{scores}");
}

#[test]
fn evaluate_counts_a_new_label_as_wrong_and_leaves_out_a_missing_one() {
    let folder = moons();
    folder.write("rows.csv", "x1,x2\n0,1\n");
    let label = folder.run("predict m rows.csv").column("prediction")[0].to_owned();
    folder.write("rows.csv", format!("x1,x2,label\n0,1,{label}\n0,1,7\n0,1,\n"));
    let report = folder.json("evaluate m rows.csv");
    assert_eq!([&report["rows"], &report["unknown_labels"], &report["rows_without_target"]], [2, 1, 1]);
    assert_eq!(report["classification"]["accuracy"], 0.5);
}

#[test]
fn predictions_come_while_the_input_is_still_open_and_a_closed_pipe_is_quiet() {
    let folder = moons();
    let mut command = folder.command("predict m - --threads 1");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let feeder = thread::spawn(move || {
        let megabyte = "0.123456789012,0.98765432109876\n".repeat(1 << 15);
        input.write_all(b"x1,x2\n").unwrap();
        (0..200).all(|_| input.write_all(megabyte.as_bytes()).is_ok())
    });
    assert_eq!(BufReader::new(output).lines().take(3).count(), 3);

    let mut said = String::new();
    child.stderr.take().unwrap().read_to_string(&mut said).unwrap();
    assert_eq!((child.wait().unwrap().code(), said.as_str()), (Some(0), ""));
    assert!(!feeder.join().unwrap(), "it read all 200 MB before it wrote a row");
}
