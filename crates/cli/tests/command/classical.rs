//! `--model perceptron` and `--model linear`.

use crate::folder::{Folder, PENGUINS, assert_says, csv};

#[test]
fn a_perceptron_learns_and_but_not_xor() {
    let folder = Folder::with("and.csv", "a,b,y\n0,0,no\n0,1,no\n1,0,no\n1,1,yes\n");
    folder.run("train and.csv --target y -o m --model perceptron");
    assert_eq!(folder.run("predict m and.csv").column("prediction"), ["no", "no", "no", "yes"]);
    assert_says(&folder.fail(1, "predict m and.csv --probabilities"), &["perceptron"]);

    folder.run("data xor -o xor.csv");
    let report = folder.json("train xor.csv --target label -o m --model perceptron --epochs 17");
    assert!(report["scores"]["classification"]["accuracy"].as_f64() <= Some(0.75));
    assert_says(&folder.run("show m").out, &["had not separated the classes after 17 epochs"]);
}

#[test]
fn both_take_categories_gaps_and_three_classes() {
    let folder = Folder::with("t.csv", PENGUINS);
    for model in ["perceptron", "linear"] {
        let report = folder.json(&format!("train t.csv --target species -o m --model {model}"));
        assert_eq!(report["scored_on"], "out_of_fold");
        assert!(report["scores"]["classification"]["log_loss"].is_null());
        assert!(folder.json("evaluate m t.csv")["classification"]["accuracy"].as_f64() > Some(0.97));
    }
    assert_says(&folder.fail(1, "train t.csv --target body_mass_g -o m --model perceptron"), &["--model linear"]);
}

#[test]
fn a_basis_lets_a_linear_model_bend() {
    let line = |row| format!("{},{}", row as f64 / 20.0, (row as f64 / 20.0 - 2.5).powi(2));
    let folder = Folder::with("t.csv", csv("x,y", 101, line));
    let r2 = |flags: &str| {
        folder.run(&format!("train t.csv --target y -o m --model linear {flags}"));
        folder.json("evaluate m t.csv")["regression"][0]["r2"].as_f64().unwrap()
    };
    assert!(r2("") < 0.01 && r2("--basis polynomial:1") < 0.01 && r2("--basis polynomial --ridge 1e6") < 0.01);
    assert!(r2("--basis polynomial") > 0.999_999 && r2("--basis gaussian") > 0.99 && r2("--basis sigmoid:8") > 0.99);
    assert_says(&folder.fail(1, "train t.csv --target y -o m --model linear --basis polynomial:99999"), &["limit"]);
}
