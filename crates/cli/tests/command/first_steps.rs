//! What a newcomer does first, with no flags to speak of.

use std::fs::File;

use crate::folder::{Folder, PENGUINS, Printed, QUICK, assert_says, csv, noise};

#[test]
fn penguins_train_predict_evaluate_and_show() {
    let folder = Folder::with("penguins.csv", PENGUINS);
    let trained = folder.run("train penguins.csv --target species -o m.safetensors");
    assert_says(&trained.err, &["344 rows", "classification", "category, 3 levels", "number, with gaps", "--task"]);
    assert_says(&trained.out, &["out-of-fold", "this model", "linear model", "constant guess"]);
    assert_eq!(folder.files(), ["m.safetensors", "penguins.csv"]);

    let predicted = folder.run("predict m.safetensors penguins.csv --probabilities --keep species");
    assert!(predicted.out.starts_with("prediction,p_Adelie,p_Chinstrap,p_Gentoo,species\n"));
    let (ours, truth) = (predicted.column("prediction"), predicted.column("species"));
    let right = ours.iter().zip(&truth).filter(|(a, b)| a == b).count();
    assert!(right >= 340 && truth.len() == 344);
    let chance = |(row, label)| predicted.numbers(&format!("p_{label}"))[row];
    let log_loss = -truth.iter().enumerate().map(chance).map(f64::ln).sum::<f64>() / 344.0;

    let scores = &folder.json("evaluate m.safetensors penguins.csv")["classification"];
    assert_eq!(scores["accuracy"], right as f64 / 344.0);
    assert!((scores["log_loss"].as_f64().unwrap() - log_loss).abs() < 1e-6);
    assert_says(&folder.run("evaluate m.safetensors penguins.csv").out, &["ROC AUC", "Confusion matrix", "Gentoo"]);
    let members = folder.json("show m.safetensors")["predictor"]["mlp"]["members"].as_array().unwrap().len();
    let networks = format!("\n{members} networks");
    assert_says(&folder.run("show m.safetensors").out, &["bill_depth_mm", &networks, "seed", &trained.out]);
}

#[test]
fn the_four_rows_of_xor_train_from_standard_input() {
    let folder = Folder::new();
    folder.write("xor.csv", folder.run("data xor").out);
    let mut train = folder.command("train - --target label -o m");
    let trained = Printed::expecting(0, train.stdin(File::open(folder.path("xor.csv")).unwrap()).output().unwrap());
    assert_says(&trained.err, &["could not validate"]);
    assert_says(&trained.out, &["on the training rows"]);
    assert_eq!(folder.run("predict m xor.csv").column("prediction"), ["0", "1", "1", "0"]);
}

#[test]
fn one_seed_gives_one_file_on_any_number_of_threads() {
    let line = |row| format!("{},{},g{},{}", noise(row, 0), noise(row, 1), row % 50, noise(row, 0) * noise(row, 1));
    let folder = Folder::with("t.csv", csv("a,b,c,y", 3000, line));
    for flags in ["--epochs 3", "--recipe plain --hidden 256,256 --epochs 2"] {
        let train = |more: &str| {
            folder.run(&format!("train t.csv --target y -o m {flags} {more}"));
            (folder.read("m"), folder.run(&format!("predict m t.csv {}", &more[..11])).out)
        };
        let alone = train("--threads 1");
        assert!(alone == train("--threads 2") && alone == train("--threads 3"));
        assert!(alone != train("--threads 1 --seed 1"));
    }
}

#[test]
fn a_wrong_call_exits_with_2_and_a_failure_with_1() {
    let folder = Folder::with("t.csv", PENGUINS);
    assert_says(&folder.fail(2, "train t.csv -o m"), &["--target"]);
    assert_says(&folder.fail(2, "data squares"), &["moons"]);
    assert_says(&folder.fail(1, "train absent.csv --target y -o m"), &["absent.csv"]);
    assert_says(&folder.fail(1, &format!("train t.csv --target specie -o m {QUICK}")), &["specie", "\"species\""]);
    assert_says(&folder.run("--version").out, &["lightmlp"]);
}

#[test]
fn train_says_when_a_straight_line_replaces_the_networks() {
    let line = |row| format!("{},{}", noise(row, 0), noise(row, 0) + 0.01 * noise(row, 1));
    let trained = Folder::with("t.csv", csv("x,y", 100, line)).run("train t.csv --target y -o m --effort quick");
    assert_says(&trained.err, &["the model is a straight line"]);
}
